"""The hooks that write a run's models and checkpoints, and that stop it on a NaN."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

import numpy as np

from baselines_compat.checkpoints.log_copies import LogCopy
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.checkpoints.run_folder import RunFolder
from baselines_compat.checkpoints.store import Checkpoint, Checkpoints, Snapshot, writing
from baselines_compat.logs import rebuilding
from baselines_compat.networks.weights import weights_of
from baselines_compat.parallel.exits import FAILED, Exit, together
from baselines_compat.support.notices import say_once
from baselines_compat.training.checkpointer import Checkpointer
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.progress_log import ProgressLog
from baselines_compat.training.signals import Signals
from baselines_compat.training.snapshot import restore_snapshot, take_snapshot
from baselines_compat.training.trainer import Trainer

Weights = dict[str, np.ndarray]
# By whether only an episode depends on what is lost.
_OUTCOMES = {
    True: "A resume plays the episode again, and starts a new one if that goes another way.",
    False: "A resume is refused unless --accept-losses is given.",
}


def _stop_for_nan(names: Iterable[str], steps: int) -> NoReturn:
    raise Exit(
        f"{' and '.join(names)} turned NaN or infinite after {steps:,} steps. The last checkpoint is kept. "
        "Check the env's rewards and observations, or lower the learning rate.",
        FAILED,
    )


def require_finite(weights: Weights, steps: int) -> None:
    if not all(math.isfinite(array.sum()) for array in weights.values()):
        _stop_for_nan(["the weights"], steps)


class StopOnNaN(Hook):
    def on_iteration(self, report: Report) -> None:
        # The explained variance is rightly NaN where all returns are equal.
        losses = {name: value for name, value in report.metrics.items() if name != "explained_variance"}
        if broken := [name for name, value in losses.items() if not math.isfinite(value)]:
            _stop_for_nan(broken[:2], report.progress.steps)


class KeepModels(Hook):
    """Keeps a model every so many steps."""

    def __init__(self, trainer: Trainer, folder: RunFolder, model: Callable[[Weights], ModelFile], every: int) -> None:
        self._algorithm = trainer.algorithm
        self._folder = folder
        self._model = model
        self._every = every

    def on_iteration(self, report: Report) -> None:
        if report.crossed(self._every):
            weights = weights_of(self._algorithm.network)
            require_finite(weights, report.progress.steps)
            with writing(self._algorithm.world):
                if self._algorithm.world.rank == 0:
                    self._model(weights).save(self._folder.where_now().model_at(report.progress.steps))


class RunCheckpointer(Checkpointer):
    """Saves the model beside each checkpoint, and the logs' rows in it."""

    def __init__(
        self,
        trainer: Trainer,
        folder: RunFolder,
        checkpoints: Checkpoints,
        log: ProgressLog,
        model: Callable[[Weights], ModelFile],
        signals: Signals,
        seconds: float,
        steps: float = math.inf,
    ) -> None:
        super().__init__(trainer, folder.watch, signals, seconds, steps)
        self._folder = folder
        self._checkpoints = checkpoints
        self._log = log
        self._named: set[LostState] = set()
        self._model = model
        self._copies = [LogCopy(folder.monitor(index).name) for index in trainer.algorithm.streams.envs]
        if self._world.rank == 0:
            self._copies.append(LogCopy(folder.progress.name))

    def resume(self, checkpoint: Checkpoint) -> list[int]:
        """Restore the trainer. Returns the envs, on any rank, whose episodes could not be continued."""
        with together(self._world):
            self._checkpoints.restore_replay(self._trainer.algorithm.rings())
            lost = restore_snapshot(self._trainer, checkpoint.snapshot)
            self._folder.watch.require_own()
            if self._world.rank == 0 and not self._folder.has_whole_model():
                self._model(checkpoint.snapshot.shared["network"]).save(self._folder.model)
                say_once(rebuilding.notice(self._folder.model, None))
        self.saved_steps = checkpoint.snapshot.steps
        # A run that goes on with fewer envs keeps the monitor files of the others.
        written = {name for own in self._world.allgather([copy.name for copy in self._copies]) for name in own}
        self._copies += [LogCopy(name, content) for name, content in checkpoint.logs.items() if name not in written]
        return [index for own in self._world.allgather(lost) for index in own]

    def check_losses(self, is_accepted: bool) -> None:
        """After `resume`. What has only ended an episode needs no consent."""
        losses = self._from_all_ranks(self._trainer.collector.env.env_method("losses"))
        self._named.update(losses)
        needed = "; ".join(loss.description for loss in losses if not loss.ends_episode)
        # Nothing has happened yet at the first step, so nothing is lost there.
        if not (needed and self.saved_steps):
            return
        if not is_accepted:
            raise Exit(
                f"The checkpoint in {self._folder.path} lacks {needed}, so the run would differ from an undisturbed "
                "one. To go on all the same, give --accept-losses."
            )
        if self._world.rank == 0:
            say_once(f"The result may differ from an undisturbed run's. Not restored: {needed}.")

    def _from_all_ranks(self, by_env: list[list[LostState]]) -> list[LostState]:
        return list(dict.fromkeys(loss for rank in self._world.allgather(by_env) for own in rank for loss in own))

    def _name_losses(self) -> None:
        losses = self._from_all_ranks([saved["env"]["losses"] for saved in self._snapshot.envs.values()])
        new = [loss for loss in losses if loss not in self._named]
        self._named.update(new)
        for ends_episode, outcome in _OUTCOMES.items() if self._world.rank == 0 else ():
            if lost := "; ".join(loss.description for loss in new if loss.ends_episode == ends_episode):
                say_once(
                    f"A checkpoint cannot hold {lost}. {outcome} To mend that, give the env or wrapper that holds it "
                    "a state_dict() that returns plain data, and a load_state_dict(state)."
                )

    def _take_snapshot(self) -> Snapshot:
        snapshot = take_snapshot(self._trainer)
        require_finite(snapshot.shared["network"], snapshot.steps)
        changes = self._trainer.collector.env.env_method("log_changes")
        if self._log.file is not None:
            changes.append(self._log.file.changes())
        for copy, (start, content) in zip(self._copies, changes, strict=False):
            copy.update(start, content)
        # Only rank 0 writes what is shared, so the others need not hold a copy.
        shared = snapshot.shared if self._world.rank == 0 else {"progress": snapshot.shared["progress"]}
        return Snapshot(shared, snapshot.envs)

    def _write_snapshot(self) -> None:
        settings = None
        with writing(self._world):
            if self._world.rank == 0:
                model = self._model(self._snapshot.shared["network"])
                model.save(self._folder.model)
                settings = model.settings
        self._checkpoints.save(self._snapshot, self._trainer.algorithm.rings(), self._copies, settings)
        self._name_losses()

    def _move_to(self, folder: Path) -> None:
        self._folder.move_to(folder)
        self._checkpoints.move_to(self._folder.checkpoints)
        with together(self._world):
            folder.mkdir(parents=True, exist_ok=True)
            if self._world.rank == 0:
                self._folder.describe(self._model({}).settings)
            for copy in self._copies:
                if not (folder / copy.name).exists():
                    (folder / copy.name).write_bytes(copy.content)
