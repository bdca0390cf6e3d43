"""What a `for` loop draws its items from, and how a resume comes back to its place there."""

import collections
import gc
import itertools
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.classes import derives_from
from baselines_compat.support.errors import UserError

_COLLECTIONS = (range, list, tuple, str, bytes, dict, collections.deque, np.ndarray)
_MAPPINGS: list[dict] = [{}, collections.OrderedDict()]
_VIEWS = tuple(type(view) for pairs in _MAPPINGS for view in (pairs.keys(), pairs.values(), pairs.items()))
_SELF_CONTAINED = (itertools.count, itertools.repeat, itertools.product, itertools.permutations, itertools.combinations)
_ADAPTERS = (enumerate, zip, reversed, itertools.islice, itertools.cycle, itertools.chain)
_SAMPLES: list[Any] = [range(1), range(2**64), [], (), "a", {}, {}.values(), {}.items(), collections.deque()]
_ITERATORS = {type(order(sample)) for sample in _SAMPLES for order in (iter, reversed)} | {type(iter(np.zeros(1)))}
_TQDM = "tqdm.std:tqdm"


def is_repeatable(iterable: Any) -> bool:
    """Whether giving its items does nothing else. A generator is not repeatable, nor a file or a data loader."""
    cls = type(iterable)
    if cls in _ADAPTERS:
        return all(map(is_repeatable, _sources(iterable)))
    if derives_from(cls, _TQDM):
        return is_repeatable(iterable.iterable)
    if cls is types.GeneratorType:
        bar = iterable.gi_frame and iterable.gi_frame.f_locals.get("self")
        return derives_from(type(bar), _TQDM) and is_repeatable(bar)
    is_collection = issubclass(cls, _COLLECTIONS) and isinstance(cls.__iter__, types.WrapperDescriptorType)
    return is_collection or cls in _ITERATORS or cls in _VIEWS + _SELF_CONTAINED or derives_from(cls, "torch:Tensor")


def _sources(adapter: Any) -> list[Any]:
    """What an adapter draws from, which it shows only to the garbage collector."""
    held = gc.get_referents(adapter)
    if type(adapter) is itertools.chain:
        held = [part for source in held for part in gc.get_referents(source)] if len(held) == 1 else [iter(int, 0)]
    parts = [part for one in held for part in (one if type(one) is tuple else [one])]
    return [part for part in parts if hasattr(type(part), "__iter__") and not isinstance(part, type)]


def _parts(iterator: Any) -> Iterator[Any]:
    """The iterators and lists on which its next item depends."""
    yield iterator
    if type(iterator) in _ADAPTERS:
        for source in _sources(iterator):
            yield from _parts(source) if isinstance(source, Iterator) else ()
    elif type(iterator) is type(iter([])):
        yield from gc.get_referents(iterator)


def _summary(iterable: Any) -> str:
    if derives_from(type(iterable), _TQDM):
        return _summary(iterable.iterable)
    return repr(iterable) if type(iterable) in (range, itertools.count) else f"a {type(iterable).__name__}"


class Source:
    """A `while` loop has an empty one.

    A repeatable iterable is wound forward. A generator with loops of its own is resumed in those, once it has made its
    objects again. Any other, such as a data loader, is saved with the variables, as `root`.
    """

    def __init__(self, iterable: Iterable = ()) -> None:
        self.summary = _summary(iterable)  # It must be the same at each start of the script.
        self._is_wound = is_repeatable(iterable)
        self._iterator = iter(iterable)
        self._is_iterator = self._iterator is iterable
        self._collection = iterable if isinstance(iterable, (list, collections.deque, dict, *_VIEWS)) else None
        self.position = 0  # The number of items that the loop has had.
        self.number: int | None = None  # The next that `enumerate` gives to an item of a generator with loops.
        is_numbered = type(self._iterator) is enumerate
        parts: Any = self._iterator.__reduce__()[1] if is_numbered else (self._iterator, None)
        inner, number = parts
        self.has_own_loops = type(inner) is types.GeneratorType and "__loop_" in "".join(inner.gi_code.co_names)
        if self.has_own_loops:
            self._iterator, self.number = inner, number
        self.root = types.SimpleNamespace(iterable=None if self._is_wound else iterable, iterator=None)

    def note_shared(self, objects: Callable[[], list[Any]]) -> None:
        """Winding cannot repeat what the script itself does to an iterator or a list that it holds."""
        if self._is_wound and self._is_iterator:
            self._is_wound = set(map(id, _parts(self._iterator))).isdisjoint(map(id, objects()))

    def is_generator_of(self, frame: types.FrameType) -> bool:
        return getattr(self._iterator, "gi_frame", None) is frame

    def items(self) -> Iterator:
        return self._iterator if self.number is None else self._numbered()

    def _numbered(self) -> Iterator[tuple[int, Any]]:
        for item in self._iterator:
            assert self.number is not None
            self.number += 1
            yield self.number - 1, item

    def read(self) -> None:
        self.root.iterator = None if self._is_wound else self._iterator

    def skip(self, items: int) -> None:
        """Before a restore, which undoes whatever this changes."""
        winds = self._is_wound and self._collection is None
        self.position = sum(1 for _ in itertools.islice(self._iterator, items)) if winds else items
        if self.position < items:
            raise UserError(f"A loop that was saved after {items:,} items has only {self.position:,} at its start.")

    def write(self) -> None:
        if self.root.iterator is not None:
            self._iterator = self.root.iterator
        elif self._collection is not None:
            # Its iterator would take the restore for a change during the loop, and a list may have grown.
            self._iterator = itertools.islice(self._collection, self.position, None)

    def close(self) -> None:
        """A generator ends as soon as nothing holds it."""
        self._iterator = iter(())
        vars(self.root).clear()
