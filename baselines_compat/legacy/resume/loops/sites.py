"""A loop in the user's source, as the hooks that `rewriting` puts into it see it."""

import math
import sys
import types
from collections.abc import Iterable
from typing import Any

by_name: "dict[str, Site]" = {}
watch: Any = None  # The `Watch`, once there is one.


class Site:
    """A run of the loop is known by its number among the site's `entries`, of which only some are watched.

    Another thread or a recursive call may run the same code, so each hook checks whose frame calls it.
    """

    __slots__ = ("name", "header", "is_public", "entries", "watch_from", "loop", "alarm")

    def __init__(self, name: str) -> None:
        self.name = name
        self.header = ""  # The loop's first line.
        self.is_public = False  # Whether it is a call of `resumable`.
        self.entries = 0
        self.watch_from: float = 0
        self.loop: Any = None  # The `Loop` of a run that is watched.
        self.alarm = False  # Whether the loop reports at the top of its next turn.

    def __reduce__(self) -> Any:
        """A function that is sent to a worker or saved in a file takes along a site that does nothing."""
        return types.SimpleNamespace, (), {"entries": 0, "watch_from": math.inf, "loop": None, "alarm": False}

    def _callers_loop(self) -> Any:
        return self.loop if self.loop and self.loop.frame is sys._getframe(2) else None

    def iterate(self, iterable: Iterable) -> Iterable:
        return watch.iterate(self, sys._getframe(1), iterable) if watch else iterable

    def enter(self) -> None:
        if watch:
            watch.enter(self, sys._getframe(1))

    def turn(self) -> bool:
        """Whether the loop goes on."""
        loop = self._callers_loop()
        return watch.turn(loop) if watch and loop else True

    def is_skipped(self) -> bool:
        """The loop has had its last turn, or had ended in an earlier job."""
        if (loop := self._callers_loop()) and not loop.had_ended:
            loop.returned = ()  # A `finally` within the loop may have undone a `return`.
        return loop is not None and loop.had_ended

    def finish(self) -> None:
        """The loop has come to its end or to a `break`."""
        if watch and (loop := self._callers_loop()):
            loop.returned = ()
            watch.finish(loop)

    def returning(self, value: Any) -> Any:
        """The loop is saved only as it is left, since a `with` or a `finally` within it has yet to run."""
        if loop := self._callers_loop():
            loop.returned = (value,)
        return value

    def leave(self) -> None:
        """It is over, which it may also be by a `return` or an exception."""
        if watch and (loop := self._callers_loop()):
            try:
                if loop.returned and sys.exc_info()[0] is None:
                    watch.finish(loop)
            finally:
                watch.leave(loop)


def named(name: str, header: str = "") -> Site:
    site = by_name.setdefault(name, Site(name))
    site.header = header or site.header
    return site
