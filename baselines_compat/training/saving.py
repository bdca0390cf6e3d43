"""The hooks that write a run's models and checkpoints, and that stop it on a NaN."""

import math
from collections.abc import Callable, Iterable
from typing import NoReturn

import numpy as np

from baselines_compat import files
from baselines_compat.networks.model_file import ModelFile, weights_of
from baselines_compat.training.checkpointer import Checkpointer
from baselines_compat.training.checkpoints import Checkpoint, Checkpoints
from baselines_compat.training.folder import RunFolder
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.signals import Signals
from baselines_compat.training.snapshot import Snapshot, restore_snapshot, take_snapshot
from baselines_compat.training.stopping import FAILED, Exit, together
from baselines_compat.training.trainer import Trainer

Weights = dict[str, np.ndarray]


def _refuse_nan(names: Iterable[str], steps: int) -> NoReturn:
    raise Exit(
        f"{' and '.join(names)} turned NaN or infinite after {steps:,} steps. The last checkpoint is kept. "
        "Check the env's rewards and observations, or lower the learning rate.",
        FAILED,
    )


def require_finite(weights: Weights, steps: int) -> None:
    if not all(math.isfinite(array.sum()) for array in weights.values()):
        _refuse_nan(["the weights"], steps)


class StopOnNaN(Hook):
    def on_iteration(self, report: Report) -> None:
        # The explained variance is rightly NaN where all returns are equal.
        losses = {name: value for name, value in report.metrics.items() if name != "explained_variance"}
        if broken := [name for name, value in losses.items() if not math.isfinite(value)]:
            _refuse_nan(broken[:2], report.progress.steps)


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
            with together(self._algorithm.world):
                if self._algorithm.world.rank == 0:
                    self._model(weights).save(self._folder.model_at(report.progress.steps))


class RunCheckpointer(Checkpointer):
    """Saves the model beside each checkpoint."""

    def __init__(
        self,
        trainer: Trainer,
        folder: RunFolder,
        checkpoints: Checkpoints,
        model: Callable[[Weights], ModelFile],
        signals: Signals,
        seconds: float,
        steps: float = math.inf,
    ) -> None:
        super().__init__(trainer, signals, seconds, steps)
        self._folder = folder
        self._checkpoints = checkpoints
        self._model = model
        self._logs = [folder.monitor(index) for index in trainer.algorithm.streams.envs]
        if self._world.rank == 0:
            self._logs.append(folder.progress)
        self._earlier_logs: dict[str, int] = {}

    def resume(self, checkpoint: Checkpoint) -> list[int]:
        """Restore the trainer. Returns the envs, on any rank, whose episodes could not be continued."""
        with together(self._world):
            self._checkpoints.restore_replay(self._trainer.algorithm.rings())
            lost = restore_snapshot(self._trainer, checkpoint.snapshot)
        self.saved_steps = checkpoint.snapshot.steps
        if self._world.rank == 0:
            # A run that goes on with fewer envs keeps the monitor files of the others.
            present = {path.name for path in self._folder.logs()}
            self._earlier_logs = {name: lines for name, lines in checkpoint.log_lines.items() if name in present}
        return [index for own in self._world.allgather(lost) for index in own]

    def _take_snapshot(self) -> None:
        snapshot = take_snapshot(self._trainer)
        require_finite(snapshot.shared["network"], snapshot.steps)
        # Only rank 0 writes what is shared, so the others need not hold a copy.
        shared = snapshot.shared if self._world.rank == 0 else {"progress": snapshot.shared["progress"]}
        self._snapshot = Snapshot(shared, snapshot.envs)
        self._log_bytes = {log: log.stat().st_size for log in self._logs}

    def _write_snapshot(self) -> None:
        with together(self._world):
            for log in self._logs:
                # A checkpoint must not count rows that a crash can still take away.
                files.sync(log)
            log_lines = {log.name: files.count_lines(log, size) for log, size in self._log_bytes.items()}
            if self._world.rank == 0:
                self._model(self._snapshot.shared["network"]).save(self._folder.model)
        self._checkpoints.save(self._snapshot, self._trainer.algorithm.rings(), self._earlier_logs | log_lines)
