"""The order of a set. It follows from the history of its hash table, as does the place of each later member."""

import contextlib
import ctypes
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind

_SMALLEST_TABLE = 8
_REMOVED = -1  # The hash in a slot whose member has gone.


class _Header(ctypes.Structure):
    """CPython's `PySetObject`, after the head that all objects have."""

    _fields_ = [(name, ctypes.c_ssize_t) for name in ("fill", "used", "mask", "table", "hash", "finger")]


class _Filler:
    """Takes the slot of its number."""

    def __init__(self, slot: int) -> None:
        self._slot = slot

    def __hash__(self) -> int:
        return self._slot

    def __eq__(self, other: object) -> bool:
        if other is _STOP:
            raise StopIteration
        return other is self


_STOP = _Filler(0)


class SetOrder(Kind):
    """The table is read from memory, but is laid out again only by adding and removing members."""

    compared = False
    written_last = True

    def read(self, obj: Any) -> Fields:
        header = _Header.from_address(id(obj) + object.__basicsize__)
        size = header.mask + 1
        table = ctypes.string_at(header.table, size * 2 * np.dtype(np.intp).itemsize)
        keys, hashes = np.frombuffer(table, np.intp).reshape(size, 2).T
        slots = np.flatnonzero(keys).astype(np.int64)
        is_removed = hashes[slots] == _REMOVED
        layout = (size, header.finger, slots[~is_removed].tobytes(), slots[is_removed].tobytes())
        return {"order": (tuple(set.__iter__(obj)), *layout)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        members, size, finger, *slots = value
        held, removed = (np.frombuffer(data, np.int64).tolist() for data in slots)
        if finger:  # `pop` goes on from where it last found a member.
            _begin(obj, max(_SMALLEST_TABLE, 1 << (finger - 1).bit_length()), finger - 1)
            set.pop(obj)
        set.clear(obj)
        if not (taken := held + removed):
            return
        fillers = {taken[0]: _begin(obj, size, taken[0])} | {slot: _Filler(slot) for slot in taken[1:]}
        set.update(obj, iter(fillers.values()))
        # A member takes the one slot that has been freed, since all before it on its way are taken.
        for slot, member in zip(held, members, strict=True):
            set.remove(obj, fillers[slot])
            set.add(obj, member)
        for slot in removed:
            set.remove(obj, fillers[slot])


def _begin(members: set, size: int, slot: int) -> _Filler:
    """Leave a table of this size with one filler. An update from a dict makes room before it compares anything."""
    set.clear(members)
    set.add(members, filler := _Filler(slot))
    if size > _SMALLEST_TABLE:
        _STOP._slot = slot
        with contextlib.suppress(StopIteration):
            set.update(members, dict.fromkeys([_STOP, *range(-size // 4 - 1, -2)]))
    return filler
