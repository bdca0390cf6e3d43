"""Long sequences, taken apart into columns of one type each."""

import collections
import itertools
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.bulk.plain import plain_kinds
from baselines_compat.checkpoints.objects.chunks import CHUNK_BYTES
from baselines_compat.checkpoints.objects.classification import Classifier, Kinds
from baselines_compat.checkpoints.objects.kinds.base import field_id
from baselines_compat.checkpoints.objects.memory import libraries
from baselines_compat.checkpoints.objects.memory.addresses import Seen, chosen, grouped, numbers
from baselines_compat.checkpoints.objects.memory.arrays import ArrayWriter
from baselines_compat.checkpoints.objects.memory.blobs import Blobs
from baselines_compat.checkpoints.objects.memory.old import OldMemory
from baselines_compat.support import state
from baselines_compat.support.user_code import is_ours

# A batch has about 2 ** _BATCH_BITS items.
_BATCH_BITS = 14
_SHORTEST_BATCH = 2**12
_LONGEST_BATCH = 2**16
_WIDEST_ROW = 32
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)
_PYTHON_NUMBERS = {bool: "?", int: "q", float: "d"}

Column = list  # The name of its form, and then that form's parts.


class Writer:
    """`is_node(id)` tells the objects that the walk answers for. It is also left those that are not plain."""

    def __init__(self, classifier: Classifier, old: OldMemory, blobs: Blobs, is_node: Callable[[int], bool]) -> None:
        self.arrays = ArrayWriter(old, blobs)
        self.seen = Seen()
        self._classifier, self._blobs, self._is_node = classifier, blobs, is_node
        self._unread: collections.deque[list[Any]] = collections.deque()
        self._alive: list[list[Any]] = []  # An address must not be used again.
        self._strangers: list[Any] = []
        self._texts: list[Any] = []
        self._instances: list[Any] = []

    def write(self, items: Sequence[Any]) -> tuple[Column, list[Any]]:
        """Returns the column, and the objects in it that are left to the walk."""
        column = self._in_batches(items)
        self._describe_all()
        strangers, self._strangers = self._strangers, []
        return column, strangers

    def add(self, items: Sequence[Any]) -> None:
        """Arrays, tensors and bytes that are in no column."""
        self._column(items)
        self._describe_all()

    def _describe_all(self) -> None:
        while self._unread:
            self._describe(self._unread.popleft())

    def finish(self) -> dict[str, Any]:
        return self.arrays.finish() | {"texts": self._texts, "instances": self._instances}

    def _in_batches(self, items: Sequence[Any]) -> Column:
        return ["batches", [self._blobs.put_page(self._column(batch)) for batch in _batches(items)]]

    def _column(self, items: Sequence[Any]) -> Column:
        if len(items) > _LONGEST_BATCH:
            return self._in_batches(items)
        types = list(map(type, items))
        groups = grouped(items, types)
        if len(groups) == 1:
            return self._of_one_type(types[0], items)
        choices = numbers(map(dict(zip(groups, itertools.count())).__getitem__, types)).astype(np.uint16)
        return ["mixed", choices.tobytes(), [self._of_one_type(*group) for group in groups.items()]]

    def _of_one_type(self, cls: type, items: Sequence[Any]) -> Column:
        if items[0] is None:
            return ["none", len(items)]
        if cls is tuple or values.is_namedtuple(cls):
            return self._tuples(cls, items)
        cls = float if issubclass(cls, float) and is_ours(cls.__module__) else cls
        if cls in _PYTHON_NUMBERS and (cls is not int or -(2**63) <= min(items) <= max(items) < 2**63):
            return ["numbers", _PYTHON_NUMBERS[cls], np.array(items, _PYTHON_NUMBERS[cls]).tobytes()]
        if cls.__module__ == "numpy" and issubclass(cls, np.generic) and np.dtype(cls).kind in "biufc":
            return ["scalars", np.dtype(cls).char, np.array(items, cls).tobytes()]
        addresses = numbers(map(id, items))
        if new := chosen(items, self.seen.add(addresses)):
            self._alive.append(new)
            self._unread.append(new)
        return ["objects", addresses.tobytes()]

    def _tuples(self, cls: type, items: Sequence[Any]) -> Column:
        name = None if cls is tuple else classes.name_of(cls)
        # A subclass may show other items than it holds.
        items = items if cls is tuple else list(map(tuple, map(tuple.__iter__, items)))
        lengths = numbers(map(len, items))
        if 0 < lengths[0] <= min(_WIDEST_ROW, len(items)) and (lengths == lengths[0]).all():
            return ["rows", name, [self._column(list(map(itemgetter(at), items))) for at in range(lengths[0])]]
        return ["runs", name, lengths.tobytes(), self._column(list(itertools.chain.from_iterable(items)))]

    def _describe(self, objects: Sequence[Any]) -> None:
        """They are of one type, and have not been met before."""
        cls = type(objects[0])
        if cls in (str, bytes):
            return self._describe_texts(objects)
        groups = grouped(objects, list(map(self._is_node, map(id, objects))))
        self._strangers += groups.get(True, ())
        if not (objects := groups.get(False, ())):
            return
        if library := libraries.library_of_class(cls):
            for group in grouped(objects, library.keys(objects)).values():
                if layout := library.layout(group[0]):
                    self.arrays.add(library, layout, group)
                else:
                    self._strangers += group
        elif not values.take_apart(objects[0]) and (found := plain_kinds(objects[0], self._classifier)):
            self._describe_instances(found, objects)
        else:
            self._strangers += objects

    def _describe_texts(self, texts: Sequence[Any]) -> None:
        is_str = type(texts[0]) is str
        # Each group has about one chunk's worth.
        for group in grouped(texts, (np.cumsum(numbers(map(len, texts))) // CHUNK_BYTES).tolist()).values():
            data = "".join(group).encode(errors="surrogatepass") if is_str else b"".join(group)
            columns = numbers(map(id, group)).tobytes(), numbers(map(len, group)).tobytes()
            self._texts.append(self._blobs.put_page([is_str, self._blobs.put(data), *columns]))

    def _describe_instances(self, found: Kinds, objects: Sequence[Any]) -> None:
        cls, maker = type(objects[0]), found[0]()
        if cls in (list, dict) or (isinstance(maker, kinds.Attributes) and not state.layout(cls).private):
            by_blueprint = [objects]
        else:
            by_blueprint = list(grouped(objects, [repr(maker.blueprint(obj)) for obj in objects]).values())
        for alike in by_blueprint:
            if (blueprint := maker.blueprint(alike[0])) is None:
                self._strangers += alike
                continue
            ids = numbers(map(id, alike))
            parts = [part for kind in found for part in self._fields(kind, alike)]
            page = self._blobs.put_page(parts)
            self._instances.append(
                [classes.name_of(cls), found[0].__name__, blueprint, self._blobs.put(ids.tobytes()), page]
            )

    def _fields(self, kind: type[kinds.Kind], objects: Sequence[Any]) -> Iterator[tuple[bytes | None, str, Column]]:
        """Each field's column, with the indices of the objects that have it, unless all do."""
        fields = list(map(kind().read, objects))
        for names, indices in grouped(range(len(fields)), list(map(tuple, fields))).items():
            is_all = len(indices) == len(fields)
            own = fields if is_all else list(map(fields.__getitem__, indices))
            for name in names:
                column = self._column(list(map(itemgetter(name), own)))
                yield None if is_all else numbers(indices).tobytes(), field_id(kind, name), column


def _batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """The items' addresses decide where a batch ends, so a deque that has moved on still gives the same batches."""
    start = 0
    while start < len(items):
        rest = numbers(map(id, items[start + _SHORTEST_BATCH : start + _LONGEST_BATCH])).view(np.uint64)
        ends = np.flatnonzero(rest * _SCRAMBLER >> np.uint64(64 - _BATCH_BITS) == 0)
        stop = start + (_SHORTEST_BATCH + int(ends[0]) if len(ends) else _LONGEST_BATCH)
        yield items[start:stop]
        start = stop
