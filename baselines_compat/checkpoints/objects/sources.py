"""Objects that cannot be changed in place, such as `itertools.count`. One that has moved must be made again."""

from typing import Any

from baselines_compat.checkpoints.objects import values
from baselines_compat.checkpoints.objects.kinds import Kind


class Sources:
    """What each such object was made from, as the first walk found it. That walk keeps the objects alive."""

    def __init__(self) -> None:
        self._first: dict[int, tuple[Kind, Any] | None] = {}
        self._asked: set[int] = set()
        self.is_complete = False

    def note(self, obj: Any, kind: type[Kind]) -> None:
        if not (self.is_complete or id(obj) in self._first):
            self._first[id(obj)] = None if kind.made_from is None else (kind(), kind().read(obj)[kind.made_from])

    def have_changed(self, obj: Any) -> bool:
        if id(obj) not in self._first or id(obj) in self._asked:
            return False
        if not (noted := self._first[id(obj)]):  # It could not have been made again as it was then.
            return True
        kind, before = noted
        self._asked.add(id(obj))
        try:
            return not self._are_alike(before, kind.read(obj)[kind.made_from or ""])
        finally:
            self._asked.remove(id(obj))

    def _are_alike(self, before: Any, now: Any) -> bool:
        if type(before) is not type(now):
            return False
        if type(now) is tuple:
            return len(before) == len(now) and all(map(self._are_alike, before, now))
        if type(now) in values.PRIMITIVES:
            return before is now or before == now
        if parts := values.take_apart(now):
            return self._are_alike(values.take_apart(before), parts)
        # An object that was made just to be pickled is new each time.
        return before is now and not self.have_changed(now)
