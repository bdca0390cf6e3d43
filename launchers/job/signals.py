"""Requests to stop, and the ranks' agreement on them."""

import signal
from typing import Any

from baselines_compat.parallel.world import World

# In order of precedence. USR1 comes minutes ahead of the end, where the other two may leave under a second.
_URGENT = (signal.SIGINT, signal.SIGTERM)
_ALL = (*_URGENT, signal.SIGUSR1)


class Stopped(Exception):
    """Raised by all ranks at once."""

    def __init__(self, cause: signal.Signals) -> None:
        self.cause = cause


class Signals:
    """A handler only takes note. SLURM may signal the ranks of one node alone, so they vote."""

    def __init__(self) -> None:
        self._received: set[int] = set()
        for number in _ALL:
            signal.signal(number, self._note)

    def release(self) -> None:
        """Nothing is left to save, so let a signal end the process."""
        for number in _URGENT:
            signal.signal(number, signal.SIG_DFL)

    def _note(self, number: int, frame: Any) -> None:
        self._received.add(number)

    def vote(self, world: World, among: tuple[signal.Signals, ...] = _ALL) -> None:
        """Raise `Stopped` if any rank has had one of these signals."""
        votes = world.sum([number in self._received for number in among])
        for number, count in zip(among, votes, strict=True):
            if count:
                raise Stopped(number)

    def vote_if_urgent(self, world: World) -> None:
        self.vote(world, _URGENT)

    def leave_if_urgent(self, world: World) -> None:
        """For a stretch with no collectives, which must end in `vote_if_urgent`: go to that vote early."""
        if not self._received.isdisjoint(_URGENT):
            self.vote_if_urgent(world)
