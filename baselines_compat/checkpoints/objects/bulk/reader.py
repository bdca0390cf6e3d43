"""Columns, put together into the objects that they were taken from."""

import collections
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.bulk.plain import PLAIN_KINDS
from baselines_compat.checkpoints.objects.bulk.writer import Column
from baselines_compat.checkpoints.objects.classification import Classifier
from baselines_compat.checkpoints.objects.kinds.base import split
from baselines_compat.checkpoints.objects.memory import arrays
from baselines_compat.checkpoints.objects.memory.addresses import Table, boxed, numbers, numbers_in
from baselines_compat.checkpoints.objects.memory.blobs import Blobs
from baselines_compat.checkpoints.objects.memory.old import OldMemory

NOTHING: dict[str, Any] = {name: [] for name in ("old", "wholes", "views", "texts", "instances", "strangers")}


class Reader:
    """It restores the old memory at once, and makes all objects. The containers and instances are still empty."""

    def __init__(self, content: dict[str, Any], old: OldMemory, blobs: Blobs, classifier: Classifier) -> None:
        self.classifier = classifier
        self.loaded = classes.Loaded()
        self.missing_classes: set[str] = set()
        # It gives an object that was left to the walk.
        self.decode: Callable[[Any], Any] = lambda value: None
        self._content, self._blobs = content, blobs
        self._strangers = dict(content["strangers"])
        self._stranger_addresses = numbers(self._strangers)
        self._objects = Table()
        self._unfilled: list[tuple[type, list[Any], Any]] = []
        arrays.restore(content, old, blobs, self._objects)
        for page in content["texts"]:
            self._make_texts(*blobs.get_page(page))
        for name, kind, blueprint, ids, page in content["instances"]:
            cls, maker = self.loaded.find(name), kinds.Kind.by_name[kind]
            if cls is None or maker not in PLAIN_KINDS.intersection(classifier.kinds_of_instances(cls)):
                self.missing_classes.add(name)
                continue
            addresses, create = blobs.get(ids).view(np.int64), maker().create
            made = [create(cls, *blueprint) for _ in range(len(addresses))]
            self._objects.add(addresses, made)
            self._unfilled.append((cls, made, page))

    def _make_texts(self, is_str: bool, blob: Any, ids: bytes, lengths: bytes) -> None:
        data = self._blobs.get(blob).tobytes()
        whole = data.decode(errors="surrogatepass") if is_str else data
        bounds = itertools.pairwise([0, *np.cumsum(numbers_in(lengths)).tolist()])
        self._objects.add(numbers_in(ids), (whole[start:stop] for start, stop in bounds))

    def fill(self, keyed: bool) -> None:
        """Fill the dicts and sets if `keyed`, or else the other objects, whose hashes those may need."""
        for cls, objects, page in self._unfilled:
            for indices, id, column in self._blobs.get_page(page) if issubclass(cls, dict | set) == keyed else ():
                kind, name = split(id)
                owners = objects if indices is None else map(objects.__getitem__, numbers_in(indices).tolist())
                collections.deque(map(kind().write, owners, itertools.repeat(name), self._read(column)), maxlen=0)

    def item(self, address: int) -> Any:
        """Raises `KeyError` if it could not be made."""
        if (found := self._objects.get(numbers([address]))[0]) is None:
            raise KeyError(address)
        return found

    def sequence(self, number: int) -> tuple:
        return tuple(self._read(self._content["sequences"][number]))

    def _read(self, column: Column) -> Iterable[Any]:
        match column:
            case ["batches", pages]:
                return itertools.chain.from_iterable(map(self._read, map(self._blobs.get_page, pages)))
            case ["mixed", choices, parts]:
                readers = [iter(self._read(part)) for part in parts]
                return map(next, map(readers.__getitem__, np.frombuffer(choices, np.uint16).tolist()))
            case ["none", count]:
                return itertools.repeat(None, count)
            case ["numbers", dtype, data]:
                return np.frombuffer(data, dtype).tolist()
            case ["scalars", dtype, data]:
                return np.frombuffer(data, dtype)
            case ["rows", name, parts]:
                return self._as_class(name, zip(*map(self._read, parts), strict=True))
            case ["runs", name, lengths, part]:
                items = iter(self._read(part))
                return self._as_class(name, (tuple(itertools.islice(items, n)) for n in numbers_in(lengths).tolist()))
        return self._look_up(numbers_in(column[1]))

    def _as_class(self, name: str | None, tuples: Iterable[tuple]) -> Iterable[tuple]:
        if name is None:
            return tuples
        if (cls := self.loaded.find(name)) is None or not values.is_namedtuple(cls):
            self.missing_classes.add(name)
            return tuples
        return map(tuple.__new__, itertools.repeat(cls), tuples)

    def _look_up(self, addresses: np.ndarray) -> list[Any]:
        objects = self._objects.get(addresses)
        is_stranger = np.isin(addresses, self._stranger_addresses)
        distinct, places = np.unique(addresses[is_stranger], return_inverse=True)
        objects[is_stranger] = boxed(self.decode(self._strangers[address]) for address in distinct.tolist())[places]
        return objects.tolist()
