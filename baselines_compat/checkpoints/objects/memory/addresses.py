"""Sets and tables of millions of addresses. Python's own would need more memory than the objects do."""

import collections
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any, TypeVar

import numpy as np

_ALIGNMENT_BITS = 4  # No two objects begin within 16 bytes.
_PAGE_BITS = 20
Key = TypeVar("Key", bound=Hashable)


def numbers(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.int64)


def numbers_in(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.int64)


def boxed(objects: Iterable[Any]) -> np.ndarray:
    return np.fromiter(objects, object)


def chosen(objects: Iterable[Any], mask: np.ndarray) -> list[Any]:
    return list(compress(objects, mask.tolist()))


def grouped(objects: Sequence[Any], keys: list[Key]) -> dict[Key, Sequence[Any]]:
    if keys and keys.count(keys[0]) == len(keys):
        return {keys[0]: objects}
    groups: dict[Key, Any] = collections.defaultdict(list)
    for key, obj in zip(keys, objects, strict=True):
        groups[key].append(obj)
    return groups


class Seen:
    """A set, with a flag for each address in those pages of memory that have any."""

    def __init__(self) -> None:
        self._pages: dict[int, np.ndarray] = collections.defaultdict(lambda: np.zeros(2**_PAGE_BITS, bool))

    def __contains__(self, address: int) -> bool:
        page, slot = divmod(address >> _ALIGNMENT_BITS, 2**_PAGE_BITS)
        return page in self._pages and bool(self._pages[page][slot])

    def add(self, addresses: np.ndarray) -> np.ndarray:
        """Returns which of them occur for the first time."""
        unique, firsts = np.unique(addresses, return_index=True)
        pages, slots = np.divmod(unique >> _ALIGNMENT_BITS, 2**_PAGE_BITS)
        starts = np.flatnonzero(np.diff(pages, prepend=-1)).tolist()
        is_first = np.zeros(len(addresses), bool)
        for start, stop in zip(starts, [*starts[1:], len(unique)], strict=False):
            flags, own = self._pages[int(pages[start])], slots[start:stop]
            is_first[firsts[start:stop]] = ~flags[own]
            flags[own] = True
        return is_first


class Table:
    """Objects by their former addresses. All are added before any is looked up."""

    def __init__(self) -> None:
        self._addresses = [numbers(())]
        self._objects = [boxed(())]

    def add(self, addresses: np.ndarray, objects: Iterable[Any]) -> None:
        self._addresses.append(addresses)
        self._objects.append(boxed(objects))

    def get(self, addresses: np.ndarray) -> np.ndarray:
        """An array of objects, with None for an unknown address."""
        if len(self._addresses) > 1:
            order = np.argsort(known := np.concatenate(self._addresses))
            self._addresses, self._objects = [known[order]], [np.concatenate(self._objects)[order]]
        (known,), (objects,) = self._addresses, self._objects
        if not len(known):
            return np.full(len(addresses), None)
        places = np.searchsorted(known, addresses).clip(max=len(known) - 1)
        found = objects[places]
        found[known[places] != addresses] = None
        return found
