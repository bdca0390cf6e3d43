"""How ranks that each run the script come to the top of the same turn, where no message is on its way between them."""

import math
import time
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from baselines_compat.parallel.world import MpiWorld, World

if TYPE_CHECKING:
    from baselines_compat.legacy.resume.loops.loop import Loop

_SECONDS_BETWEEN = 0.5
_LEAST_WAIT_SECONDS = 60
_LEAST_AGE_SECONDS = 1
_LEAST_INNER_AGE_SECONDS = 10


class Meetings:
    """A lone process is always at a meeting."""

    counts_turns = False

    def is_time(self, loop: "Loop") -> bool:
        """At the top of a turn. If so, the ranks may use collectives."""
        return True

    def is_end(self, loop: "Loop") -> bool:
        """The same, at the loop's end."""
        return True


class RankMeetings(Meetings):
    """A loop may run on one rank alone, so the ranks first tell each other which they are in, without waiting.

    They then meet at an agreed turn. If one does not come, they do not take their turns together, and meet no more.
    """

    counts_turns = True

    def __init__(self, world: MpiWorld) -> None:
        self._comm = world.comm.Dup()
        self._size = world.size
        self._introduction: tuple[Loop, Any, np.ndarray] | None = None
        self._has_failed = False

    def _post(self, loop: "Loop", turn: float) -> tuple[Any, np.ndarray]:
        """The request, and a row for each rank: its loop, its turn, and its turns a second."""
        rows = np.empty((self._size, 3))
        self._sent = np.array([zlib.crc32(loop.key.encode()), turn, loop.turns / loop.age])
        return self._comm.Iallgather(self._sent, rows), rows

    def _introduce(self, loop: "Loop") -> None:
        if self._introduction:
            introduced, request, rows = self._introduction
            if not request.Test():
                return
            self._introduction = None
            keys, turns, paces = rows.T
            if len(set(keys)) == 1:
                # A rank hears of this only at a later turn.
                introduced.meeting = math.ceil(max(turns + paces * _SECONDS_BETWEEN)) + 4
        elif loop.age > (_LEAST_INNER_AGE_SECONDS if loop.outer and loop.outer.meeting else _LEAST_AGE_SECONDS):
            self._introduction = loop, *self._post(loop, loop.turns)

    def _meet(self, loop: "Loop", turn: float) -> bool:
        deadline = time.monotonic() + _LEAST_WAIT_SECONDS + 3 * loop.age / max(loop.turns, 1)
        # The second round shows that none had given up waiting in the first.
        for _ in range(2):
            request, rows = self._post(loop, turn)
            while not (is_complete := request.Test()) and time.monotonic() < deadline:
                time.sleep(2e-4)
            if not is_complete or np.ptp(rows[:, :2], axis=0).any():
                self._has_failed, self._abandoned = True, rows  # MPI may still write there.
                return False
        loop.meeting, loop.has_met = loop.turns + max(1, int(rows[:, 2].min() * _SECONDS_BETWEEN)), True
        return True

    def is_time(self, loop: "Loop") -> bool:
        if not self._has_failed and loop.meeting is None:
            self._introduce(loop)
        if not self._has_failed and loop.meeting is not None and loop.turns >= loop.meeting:
            return self._meet(loop, loop.turns)
        if self._has_failed:
            loop.problem = "its ranks do not take their turns together"
        return False

    def is_end(self, loop: "Loop") -> bool:
        return loop.has_met and not self._has_failed and self._meet(loop, -1)


def among(world: World) -> Meetings:
    return RankMeetings(world) if isinstance(world, MpiWorld) else Meetings()
