"""The hook that restores and saves one call of `learn`."""

import dataclasses
import functools
import math
import os
import signal
import time
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints.objects.graph import Loss
from baselines_compat.checkpoints.objects.restarts import Weight
from baselines_compat.checkpoints.objects.tracker import State, Tracker
from baselines_compat.checkpoints.objects.walk import TRAINING_ENV
from baselines_compat.checkpoints.replay_chunks import UNSAVED_BYTES
from baselines_compat.checkpoints.rescue import STEPS_PER_WATCH
from baselines_compat.checkpoints.snapshot import Snapshot, capture_parts, restore_parts
from baselines_compat.checkpoints.store import Checkpoint, Checkpoints
from baselines_compat.legacy.common.buffers import RingStorage
from baselines_compat.legacy.resume import dated_folders, settings
from baselines_compat.legacy.resume.folder import FLAG, Notes
from baselines_compat.legacy.resume.session import Session
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.logs import logger
from baselines_compat.support.notices import say_once
from baselines_compat.training.checkpointer import Checkpointer
from baselines_compat.training.hooks import Report
from baselines_compat.training.saving import require_finite
from baselines_compat.training.stopping import Exit, Stop, together
from baselines_compat.training.trainer import Trainer

# An iteration is long, and worth a snapshot, if it takes this many seconds and this many times what a snapshot does.
_LONG_SECONDS = 0.3
_LONG_RATIO = 30
_SLOW_SECONDS = 5
_MOST_NAMED = 8


class ScriptCheckpointer(Checkpointer):
    """It restores once the call's start-up is over, so the script first does all that it did the first time."""

    def __init__(self, trainer: Trainer, call: LearnCall, session: Session, folder: Path, name: str) -> None:
        self._call = call
        self._model: Any = call.model
        self._session = session
        self._folder = folder
        self._name = name
        self._storage = self._ring_storage()
        self._rings = trainer.algorithm.rings() if self._storage is None else [self._storage.ring]
        self._edits = 0 if self._storage is None else self._storage.edits
        steps = min((UNSAVED_BYTES / ring.row_bytes(stack=1) for ring in self._rings), default=math.inf)
        super().__init__(trainer, self._session.signals, self._session.seconds, steps)
        # Each rank's objects take the place that an env has in a launcher's checkpoint.
        self._rank = self._world.rank
        own = range(self._rank, self._rank + 1)
        self._checkpoints = Checkpoints(folder, own, self._world, FLAG, rings_per_env=len(self._rings))
        self._has_ended = self._end_is_saved = False
        self._has_trained = False
        self._named: set[str] = set()

    def _ring_storage(self) -> RingStorage | None:
        buffer = getattr(self._model, "replay_buffer", None)
        storage = getattr(getattr(buffer, "replay_buffer", buffer), "_storage", None)
        return storage if isinstance(storage, RingStorage) else None

    def on_start(self) -> None:
        session, trainer, model, call = self._session, self._trainer, self._model, self._call
        self._start = settings.of(call, session)
        roots = {
            TRAINING_ENV: model.env,
            "callback": call.callback,
            "model": model,
            "call": call,
            "hook": trainer.hooks[0],
            "collector": trainer.collector,
            "replay": getattr(trainer.algorithm, "replay", None),
            "logger": logger.Logger.CURRENT,
        }
        self._tracker = Tracker(roots, ignored=[model.network])
        checkpoint, warnings = self._checkpoints.load()
        for warning in warnings:
            self._session.say(warning)
        if checkpoint is not None:
            self._check_continues(checkpoint.snapshot)
            self._resume(checkpoint)
        with together(self._world):
            self._notes = Notes(self._tracker.logs(), call.board_number, self._start["weights"])
            session.folder.write_notes(self._folder, self._notes)
        if checkpoint is not None:
            session.found_logs.compare(self._notes.logs)
        if self._end_is_saved:
            raise Stop
        self._has_trained = True
        session.found_logs.let_go()
        self._forget_later_charts(is_resumed=checkpoint is not None)
        super().on_start()
        self._iteration_began = time.monotonic()

    def _forget_later_charts(self, is_resumed: bool) -> None:
        """TensorBoard's files are too large to save, but it can be told to drop what is about to come again."""
        if self._call.writer is not None:
            self._call.writer.forget_from(self._model.num_timesteps + 1)
        for output in logger.Logger.CURRENT.output_formats if is_resumed else ():
            if hasattr(output, "forget_from"):
                output.forget_from(output.step)

    def _check_continues(self, snapshot: Snapshot) -> None:
        saved = snapshot.envs[self._rank]
        self._refuse_another_call(saved["start"])
        differences = self._tracker.compare(saved["objects"])
        if not (snapshot.steps or snapshot.shared["ended"]):
            # Before the first step, an env's unseeded state looks like a constant.
            differences = [difference for difference in differences if difference.weight is Weight.SETTING]
        verdict = settings.judge(saved["start"], self._start, differences)
        own_folders = self._judge_dated_folders(saved["objects"], verdict)
        if refused := self._from_all_ranks(verdict.refused):
            raise Exit(
                f"{self._name} cannot go on from {self._folder}, since its settings have changed: "
                f"{_listed(refused)}. Change them back, or use a new {FLAG}."
            )
        if verdict.is_edited:
            self._session.say("The script has been edited since its checkpoint. What had been learnt is kept.")
        if noted := self._from_all_ranks(verdict.noted):
            self._tell(f"{self._name} goes on with other values, so its result may differ: {_listed(noted)}.")
        with together(self._world):
            for old, new in own_folders:
                dated_folders.carry_over(old, new)

    def _judge_dated_folders(self, objects: State, verdict: settings.Verdict) -> list[tuple[str, str]]:
        """Returns those that this job has made. Any other may hold the user's data, and goes into the verdict."""
        made, logs = self._from_all_ranks(self._tracker.made()), self._from_all_ranks(self._tracker.logs())
        own = []
        for old, new in self._tracker.dated_folders(objects):
            if os.path.realpath(new) in made:
                own.append((old, new))
            elif dated_folders.holds_other_files(new, logs):
                verdict.refused.append(f"the folder {old} is now {new}, which has files and was not made by this job")
            else:
                verdict.noted.append(f"the files of {old} stay there, since this job did not make {new}")
        return own

    def _refuse_another_call(self, before: settings.Start) -> None:
        """A script that skips what it has saved makes fewer calls, so their numbers no longer fit."""
        weights = self._start["weights"]
        other = None if weights == before["weights"] else self._session.folder.call_that_began_with(weights)
        if others := self._from_all_ranks([other.name] if other else []):
            raise Exit(
                f"{self._name} begins with the weights that {others[0]} began with in {self._folder.parent}. The "
                f"script seems to skip or load work that it has saved, but {FLAG} needs it to make the same calls "
                "each time. Move the models that it saved out of its way, and run it again."
            )

    def _resume(self, checkpoint: Checkpoint) -> None:
        snapshot = checkpoint.snapshot
        saved = snapshot.envs[self._rank]
        with together(self._world):
            self._checkpoints.restore_replay(self._rings)
            restore_parts(self._trainer, snapshot.shared, saved["envs"])
            losses = [*map(Loss._make, saved["losses"]), *self._tracker.restore(saved["objects"])]
        algorithm = self._trainer.algorithm
        algorithm.streams = dataclasses.replace(algorithm.streams, seed=saved["seed"])
        self._model._take_up_restored(self._call)
        self.saved_steps = snapshot.steps
        self._end_is_saved = snapshot.shared["ended"]
        if self._end_is_saved and self._session.calls > _MOST_NAMED:
            self._session.say("More calls of learn() had finished, and are not trained again.")
        elif self._end_is_saved:
            self._session.say(f"{self._name} had finished, at {snapshot.steps:,} steps, and is not trained again.")
        else:
            self._session.say(f"Resuming {self._name} from its checkpoint at {snapshot.steps:,} steps.")
        # Nothing has happened yet at the first step, so nothing is lost there.
        losses = losses if snapshot.steps or self._end_is_saved else []
        if any(loss.ends_episode for loss in losses):
            self._tracker.allow_early_resets()
            self._model._restart_episodes(self._trainer)
        if lost := self._from_all_ranks([loss.description for loss in losses]):
            restarted = " The envs start new episodes." * self._world.any(any(loss.ends_episode for loss in losses))
            self._tell(f"The result may differ from an undisturbed run's. Not restored: {_listed(lost)}.{restarted}")
            self._named.update(lost)

    def on_iteration(self, report: Report) -> None:
        if report.crossed(STEPS_PER_WATCH) and self._session.folder.watch.agreed_loss(self._world):
            self._save(is_taken=False)
        super().on_iteration(report)

    def _wants_snapshot(self) -> bool:
        began, self._iteration_began = self._iteration_began, time.monotonic()
        return self._world.any(self._iteration_began - began > max(_LONG_SECONDS, _LONG_RATIO * self._snapshot_seconds))

    def _take_snapshot(self) -> None:
        began = time.monotonic()
        shared, envs = capture_parts(self._trainer)
        require_finite(shared["network"], shared["progress"]["steps"])
        objects, losses = self._tracker.capture()
        storage = self._ring_storage()
        if storage is not self._storage or (storage is not None and storage.edits != self._edits):
            losses.append(Loss("model.replay_buffer (it was replaced or edited during learn)", False))
        seed = self._trainer.algorithm.streams.seed
        own = {"envs": envs, "objects": objects, "losses": losses, "start": self._start, "seed": seed}
        ended = self._has_ended or self._trainer.progress.finished
        self._snapshot = Snapshot(shared | {"ended": ended}, {self._rank: own})
        self._snapshot_seconds = time.monotonic() - began
        if self._snapshot_seconds > _SLOW_SECONDS:
            say_once(
                f"Reading the script's objects for a checkpoint takes over {_SLOW_SECONDS} s, which a stop may not "
                "allow. Large data is quicker in arrays than in many small objects."
            )

    def _write_snapshot(self) -> None:
        write = functools.partial(self._checkpoints.save, self._snapshot, self._rings)
        self._session.folder.watch.save(self._world, self._snapshot.steps, write, self._move_to)
        self._end_is_saved = self._snapshot.shared["ended"]
        losses = self._from_all_ranks([loss.description for loss in self._snapshot.envs[self._rank]["losses"]])
        if new := [description for description in losses if description not in self._named]:
            self._named.update(new)
            self._tell(
                f"A checkpoint cannot restore {_listed(new)}. A resumed run may then differ from an undisturbed one. "
                "To mend that, give the env, wrapper or callback that holds it a state_dict() that returns plain "
                "data, and a load_state_dict(state)."
            )

    def _move_to(self, refuge: Path) -> None:
        learn = refuge / self._folder.name
        self._checkpoints.move_to(learn)
        with together(self._world):
            self._session.folder.move_to(refuge)
            self._session.folder.write_notes(learn, self._notes)

    def finish(self) -> None:
        """The training is over, at its last step or because a callback said so."""
        if not self._end_is_saved:
            self._has_ended = True
            self._take_snapshot()
            self._write_snapshot()
        # A loop of short calls must stop somewhere, but a script that is only catching up has nothing to save.
        if self._has_trained and (cause := self._signals.vote(self._world, urgent_only=False)):
            self._stop(cause)

    def _stop(self, cause: signal.Signals) -> None:
        steps, folder = self._trainer.progress.steps, self._session.folder.path
        self._session.say(f"Stopped by {cause.name}, and saved {self._name} at {steps:,} steps in {folder}.")
        if self._call.writer is not None:
            self._call.writer.flush()
        self._session.stop(cause)

    def _from_all_ranks(self, own: list[str]) -> list[str]:
        return list(dict.fromkeys(item for items in self._world.allgather(own) for item in items))

    def _tell(self, message: str) -> None:
        """Ranks with models of their own may each have something else to tell."""
        if self._rank == 0:
            say_once(message)


def _listed(items: list[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return "; ".join(items[:_MOST_NAMED]) + more
