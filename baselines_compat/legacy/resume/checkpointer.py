"""The hook that saves one call of `learn`."""

import math
import signal
import time
from pathlib import Path

from baselines_compat.checkpoints.finished_replays import FinishedReplays
from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.checkpoints.objects.walk import TRAINING_ENV
from baselines_compat.checkpoints.replay_chunks import UNSAVED_BYTES
from baselines_compat.checkpoints.store import Snapshot, writing
from baselines_compat.legacy.common.buffers import RingStorage
from baselines_compat.legacy.resume import learn_settings, restoring
from baselines_compat.legacy.resume.call import NumberedCall
from baselines_compat.legacy.resume.current_logger import forget_later_charts
from baselines_compat.legacy.resume.folder import Notes
from baselines_compat.legacy.resume.point import MEND
from baselines_compat.logs import logger
from baselines_compat.parallel.exits import together
from baselines_compat.support.notices import listed, say_once
from baselines_compat.training.checkpointer import Checkpointer
from baselines_compat.training.saving import require_finite
from baselines_compat.training.snapshot import capture_parts
from baselines_compat.training.stopping import Stop
from baselines_compat.training.trainer import Trainer

# An iteration is long, and worth a snapshot, if it takes this many seconds and this many times what a snapshot does.
_LONG_SECONDS = 0.3
_LONG_RATIO = 30
_SLOW_SECONDS = 5


class ScriptCheckpointer(Checkpointer):
    """It restores once the call's start-up is over, so the script first does all that it did the first time."""

    def __init__(self, trainer: Trainer, learn: NumberedCall) -> None:
        self._learn, self._call, self._session = learn, learn.call, learn.session
        self._storage = self._ring_storage()
        self._rings = trainer.algorithm.rings() if self._storage is None else [self._storage.ring]
        self._edits = 0 if self._storage is None else self._storage.edits
        steps = min((UNSAVED_BYTES / ring.row_bytes(stack=1) for ring in self._rings), default=math.inf)
        super().__init__(trainer, self._session.folder.watch, self._session.signals, self._session.seconds, steps)
        learn.open(len(self._rings))
        self._has_ended = self._end_is_saved = False
        self._has_trained = False

    def _ring_storage(self) -> RingStorage | None:
        buffer = getattr(self._call.model, "replay_buffer", None)
        storage = getattr(getattr(buffer, "replay_buffer", buffer), "_storage", None)
        return storage if isinstance(storage, RingStorage) else None

    def on_start(self) -> None:
        session, trainer, model, call = self._session, self._trainer, self._call.model, self._call
        self._start = learn_settings.of(call, session)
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
        self._tracker = Tracker(roots, ignored=[model.network, *self._rings])
        snapshot = self._learn.load()
        session.replays.begin(self._rings, self._learn.checkpoints, has_checkpoint=snapshot is not None)
        if snapshot is not None:
            self._resume(snapshot)
        with together(self._world):
            self._notes = Notes(call.board_number, self._start["weights"])
            session.folder.write_notes(self._learn.folder, self._notes)
        if self._end_is_saved:
            raise Stop
        self._has_trained = True
        session.caught_up()
        if snapshot is not None:
            self._forget_later_charts()
        super().on_start()
        self._iteration_began = time.monotonic()

    def _resume(self, snapshot: Snapshot) -> None:
        restoring.check_continues(self._learn, self._start, self._tracker, snapshot)
        with together(self._world):
            self._learn.checkpoints.restore_replay(self._rings)
        restoring.restore(self._learn, self._trainer, self._tracker, snapshot)
        self.saved_steps, self._end_is_saved = snapshot.steps, snapshot.shared["ended"]

    def _forget_later_charts(self) -> None:
        """A TensorBoard that is running has read the steps that are about to come again."""
        if self._call.writer is not None:
            self._call.writer.forget_from(self._call.model.num_timesteps + 1)
        forget_later_charts()

    def _wants_snapshot(self) -> bool:
        began, self._iteration_began = self._iteration_began, time.monotonic()
        return self._world.any(self._iteration_began - began > max(_LONG_SECONDS, _LONG_RATIO * self._snapshot_seconds))

    def _take_snapshot(self) -> Snapshot:
        began = time.monotonic()
        shared, envs = capture_parts(self._trainer)
        require_finite(shared["network"], shared["progress"]["steps"])
        own, losses = self._learn.capture(self._tracker)
        # Most snapshots are never saved. A folder that another job has taken over is left alone.
        if self._learn.chunks.folder.exists() and self._session.folder.watch.check() is None:
            self._learn.chunks.drop_unsaved(pending=own["objects"])
        storage = self._ring_storage()
        if storage is not self._storage or (storage is not None and storage.edits != self._edits):
            losses.append(LostState("model.replay_buffer (it was replaced or edited during learn)", False))
        seed = self._trainer.algorithm.streams.seed
        own |= {"envs": envs, "losses": losses, "start": self._start, "seed": seed}
        ended = self._has_ended or self._trainer.progress.finished
        self._snapshot_seconds = time.monotonic() - began
        if self._snapshot_seconds > _SLOW_SECONDS:
            say_once(
                f"Reading the script's objects for a checkpoint takes over {_SLOW_SECONDS} s, which a stop may not "
                "allow. Large data is quicker in arrays than in many small objects."
            )
        return Snapshot(shared | {"ended": ended}, {self._world.rank: own})

    def _write_snapshot(self) -> None:
        learn, snapshot = self._learn, self._snapshot
        own = learn.own(snapshot)
        lost = [loss.description for loss in own["losses"] if not (loss.ends_episode or loss.is_tentative)]
        is_whole = not (snapshot.steps and self._world.any(bool(lost)))
        learn.write(snapshot, is_whole, self._rings)
        with writing(self._world):
            self._session.replays.drop_unneeded()
        self._end_is_saved = snapshot.shared["ended"]
        learn.name_losses(lost)
        if unsaved := learn.from_all_ranks([loss.description for loss in own["losses"] if loss.ends_episode]):
            learn.tell(f"A checkpoint cannot restore {listed(unsaved)}, so a resume will start new episodes. {MEND}")

    def _move_to(self, folder: Path) -> None:
        self._learn.move_to(folder, self._snapshot)
        self._session.replays = FinishedReplays()  # The earlier calls' folders are no longer this job's.
        with together(self._world):
            self._session.folder.write_notes(self._learn.folder, self._notes)

    def finish(self) -> None:
        """The training is over, at its last step or because a callback said so."""
        if not self._end_is_saved:
            self._has_ended = True
            self.saved_steps = -1  # A checkpoint at these steps does not yet say that the call has ended.
            self._save(is_taken=False)
        self._session.replays.end(self._rings, self._learn.checkpoints)
        # A loop of short calls must stop somewhere, but a script that is only catching up has nothing to save.
        if self._has_trained and (cause := self._signals.vote(self._world, urgent_only=False)):
            self._stop(cause)

    def _stop(self, cause: signal.Signals) -> None:
        steps, folder = self._trainer.progress.steps, self._session.folder.path
        self._session.say(f"Stopped by {cause.name}, and saved {self._learn.name} at {steps:,} steps in {folder}.")
        self._session.ending.stop(cause)
