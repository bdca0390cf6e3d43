"""When a checkpoint is taken, for launchers and old scripts alike. A subclass says what it holds."""

import signal
import time
from pathlib import Path

from baselines_compat.checkpoints.rescue import FolderWatch
from baselines_compat.checkpoints.store import Snapshot
from baselines_compat.experience.segment import Step
from baselines_compat.support import notices
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.signals import Signals, Stopped
from baselines_compat.training.trainer import Trainer

# Where iterations are short, the ranks vote on signals and on the clock after this many steps.
STEPS_PER_VOTE = 32
_STEPS_PER_FOLDER_CHECK = 256


class Checkpointer(Hook):
    """Saves at the start, every `seconds` or `steps`, at the end, and before it stops for a signal.

    After a long iteration it keeps a snapshot, so that an urgent signal in the middle of the next can be answered at
    once. After a short one, it waits for the next vote. It must be the last hook, so as to see the others' work.
    """

    def __init__(self, trainer: Trainer, watch: FolderWatch, signals: Signals, seconds: float, steps: float) -> None:
        self._trainer = trainer
        self._world = trainer.algorithm.world
        self._watch = watch
        self._signals = signals
        self._seconds = seconds
        self._steps = steps
        self._has_snapshot = False
        self.saved_steps = -1
        self._events = 0
        signals.hangs.progress = lambda: (self._events, trainer.algorithm.updates)

    def _take_snapshot(self) -> Snapshot:
        """All ranks call this, and the next three, together."""
        raise NotImplementedError

    def _write_snapshot(self) -> None:
        raise NotImplementedError

    def _move_to(self, folder: Path) -> None:
        """Write the next checkpoint there, since the job has lost its own folder."""
        raise NotImplementedError

    def _wants_snapshot(self) -> bool:
        """Whether to keep one through the next iteration, for an algorithm whose iterations may be long."""
        return True

    def _stop(self, cause: signal.Signals) -> None:
        raise Stopped(cause)

    def on_start(self) -> None:
        self._saved_at = time.monotonic()
        self._has_snapshot = self._trainer.algorithm.long_iterations
        self._snapshot = self._take_snapshot()
        self._save(is_taken=True)
        self._begin_collecting()

    def _begin_collecting(self) -> None:
        """Until the next pause, the ranks' next collective is the urgent vote, which another thread may join."""
        if self._has_snapshot:
            self._signals.hangs.offer(self._save_while_stuck)

    def _save_while_stuck(self) -> None:
        try:
            self._vote(urgent_only=True)
        except Stopped as stopped:
            notices.say_once(f"Stopped by {stopped.cause.name}, and saved at {self.saved_steps:,} steps.")

    def on_step(self, step: Step) -> None:
        self._events += 1
        if self._has_snapshot and self._signals.urgent:
            # The other ranks join this vote when their segments end.
            self._vote(urgent_only=True)

    def on_pause(self) -> None:
        self._events += 1
        if self._has_snapshot:
            self._vote(urgent_only=True)

    def on_iteration(self, report: Report) -> None:
        if report.crossed(_STEPS_PER_FOLDER_CHECK) and self._watch.is_lost(self._world):
            self._save(is_taken=False)
        progress, long_iterations = report.progress, self._trainer.algorithm.long_iterations
        self._has_snapshot = long_iterations and self._wants_snapshot()
        if self._has_snapshot:
            self._snapshot = self._take_snapshot()
        if progress.finished:
            self._save(self._has_snapshot)
        elif long_iterations or report.crossed(STEPS_PER_VOTE):
            self._vote(urgent_only=False)
            overdue = time.monotonic() - self._saved_at >= self._seconds
            if self._world.any(overdue) or progress.steps - self.saved_steps >= self._steps:
                self._save(self._has_snapshot)
            self._begin_collecting()

    def answer_signals(self) -> None:
        """For slow work between two iterations, in the hook just before this one. All ranks call this together."""
        if cause := self._signals.vote(self._world, urgent_only=False):
            self._save(is_taken=False)
            self._stop(cause)

    def _vote(self, urgent_only: bool) -> None:
        self._signals.hangs.offer(None)
        if cause := self._signals.vote(self._world, urgent_only):
            self._save(self._has_snapshot)
            self._stop(cause)

    def _save(self, is_taken: bool) -> None:
        if self._trainer.progress.steps == self.saved_steps:
            return
        if not is_taken:
            self._snapshot = self._take_snapshot()
        with self._signals.hangs.paused():
            self._watch.save(self._world, f"at {self._snapshot.steps:,} steps", self._write_snapshot, self._move_to)
        self.saved_steps = self._trainer.progress.steps
        self._saved_at = time.monotonic()
