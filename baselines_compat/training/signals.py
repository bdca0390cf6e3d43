"""Requests to stop, and the ranks' agreement on them."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from types import FrameType

from baselines_compat.parallel.world import World
from baselines_compat.training.hangs import HangWatch
from baselines_compat.training.stopping import Stop

# These are in order of precedence. USR1 comes minutes ahead of the end, where the other two may leave under a second.
_URGENT = (signal.SIGINT, signal.SIGTERM)
STOPS = (*_URGENT, signal.SIGUSR1)


class Stopped(Stop):
    """The run has been saved, because of a signal."""

    def __init__(self, cause: signal.Signals) -> None:
        self.cause = cause


class Signals:
    """A handler only takes note. SLURM may signal the ranks of one node alone, so they vote."""

    def __init__(self, urgent: bool = True) -> None:
        """Without `urgent`, INT and TERM are left alone until `catching`, and so is a handler that USR1 has."""
        self._received: set[signal.Signals] = set()
        self.hangs = HangWatch(self._note_early, self._most_urgent)
        for number in STOPS:
            if urgent or (number == signal.SIGUSR1 and not callable(signal.getsignal(number))):
                signal.signal(number, self.note)
        self._forking = threading.local()
        os.register_at_fork(before=self._block, after_in_parent=self._unblock, after_in_child=self._leave_to_child)

    def _block(self) -> None:
        """A new fork would write its signals to its parent's wakeup pipe, so they must wait until it has let go."""
        self._forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)

    def _unblock(self) -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, self._forking.mask)

    def _leave_to_child(self) -> None:
        """A fork takes no vote, and a `multiprocessing` pool ends its forks by TERM."""
        signal.set_wakeup_fd(-1)
        for number in _URGENT:
            if signal.getsignal(number) == self.note:
                signal.signal(number, signal.SIG_DFL)
        self._unblock()

    @contextlib.contextmanager
    def catching(self) -> Iterator[None]:
        """Take the place of any other handlers for a while. They get any signal that came too late for a vote."""
        handlers = {number: signal.signal(number, self.note) for number in STOPS}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)
        for number in sorted(self._received):
            self._received.remove(number)
            signal.raise_signal(number)

    def release(self) -> None:
        """Nothing is left to save, so let a signal end the process."""
        for number in _URGENT:
            signal.signal(number, signal.SIG_DFL)

    def note(self, number: int, frame: FrameType | None = None) -> None:
        self._received.add(signal.Signals(number))

    def _note_early(self, number: int) -> None:
        """From another thread, of a signal whose handler may not have run yet."""
        if signal.getsignal(number) == self.note:
            self.note(number, None)

    def _most_urgent(self) -> signal.Signals | None:
        return next((number for number in _URGENT if number in self._received), None)

    @property
    def urgent(self) -> bool:
        """Whether this rank has had, or has heard of, a signal that cannot wait."""
        return bool(self.hangs.alert) or not self._received.isdisjoint(_URGENT)

    @property
    def pending(self) -> signal.Signals | None:
        """The most pressing signal that this rank has had."""
        return next((number for number in STOPS if number in self._received), None)

    def forget(self) -> None:
        self._received.clear()

    def vote(self, world: World, urgent_only: bool) -> signal.Signals | None:
        """The most pressing signal that any rank has had."""
        among = _URGENT if urgent_only else STOPS
        votes = world.sum([number in self._received or number == self.hangs.alert for number in among])
        return next((number for number, count in zip(among, votes, strict=True) if count), None)
