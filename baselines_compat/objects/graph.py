"""The objects of one process, and what has changed in them since a call of `learn` began.

A script that runs again makes the same objects at the same paths. So a checkpoint holds only the fields that have
changed, the objects that are new, and a fingerprint of each field at the start, which shows an edited setting.
"""

import hashlib
import inspect
import marshal
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.objects import classes, kinds, rebuild, restarts, values
from baselines_compat.objects.packing import Packed, pack, unpack
from baselines_compat.objects.restarts import Difference
from baselines_compat.objects.sorting import Sorter
from baselines_compat.objects.walk import Node, Walk

_LONGEST_TEXT = 500


class Loss(NamedTuple):
    """Something that a checkpoint cannot bring back."""

    description: str
    ends_episode: bool  # Whether the training env's episodes cannot go on without it.


class Capture(NamedTuple):
    state: dict[str, Packed]
    losses: list[Loss]


def _fingerprint(value: Any) -> str:
    """A short value as it is written, and of any other a digest, which starts with #."""
    if type(value) in values.PRIMITIVES - {bytes} and len(text := repr(value)) <= _LONGEST_TEXT:
        return text
    # Later versions of this format vary with which objects happen to be shared.
    return "#" + hashlib.sha1(marshal.dumps(value, 2), usedforsecurity=False).hexdigest()[:16]


class Graph:
    """The root called "env" is the training env. The `ignored` objects are saved by other means."""

    def __init__(self, roots: Mapping[str, Any], ignored: Iterable[Any] = ()) -> None:
        self._roots = roots
        self._ignored = list(ignored)
        self._sorter = Sorter()
        self._first = Walk(roots, self._ignored, self._sorter, None)
        self.start = self._first.nodes
        for node in self.start.values():
            node.fields = {id: _fingerprint(value) for id, value in node.fields.items()}
        self._packed_start = pack({key: [type(node.obj).__name__, node.fields] for key, node in self.start.items()})
        # A field that has changed once stays listed, as its next start may have another value.
        # So does each log, whose header goes with its monitor's clock.
        self._changed = {key: set(node.fields) for key, node in self.start.items() if node.kinds == (kinds.Log,)}

    def logs(self) -> list[str]:
        return [os.path.abspath(node.obj.name) for node in self.start.values() if node.kinds == (kinds.Log,)]

    def capture(self) -> Capture:
        walk = Walk(self._roots, self._ignored, self._sorter, self._first)
        saved, losses = {}, []
        for key, node in walk.nodes.items():
            entry = self._changes(key, node) if key in self.start else _new_entry(node, walk)
            if _is_lost(node, entry, is_new=key not in self.start):
                losses.append(_loss(node))
            if entry and node.kinds != (kinds.Table,):
                saved[key] = entry
        return Capture({"start": self._packed_start, "changes": pack(saved)}, losses)

    def _changes(self, key: str, node: Node) -> dict[str, Any] | None:
        before, changed = self.start[key].fields, self._changed.setdefault(key, set())
        changed.update(id for id, value in node.fields.items() if _fingerprint(value) != before.get(id))
        fields = {id: value for id, value in node.fields.items() if id in changed}
        gone = [] if node.problem else [id for id in before if id not in node.fields]
        return {"fields": fields, "gone": gone} if fields or gone else None

    def compare(self, state: dict[str, Packed]) -> list[Difference]:
        """How this start of the script departs from the one that wrote `state`."""
        return restarts.differences(unpack(state["start"]), self.start, unpack(state["changes"]))

    def restore(self, state: dict[str, Packed]) -> list[Loss]:
        """Returns whatever failed to come back, beyond what `capture` had listed."""
        saved = unpack(state["changes"])
        restarts.keep_clocks(unpack(state["start"]), self.start, saved)
        for key, entry in saved.items():
            self._changed.setdefault(key, set()).update(entry["fields"])
        failed = rebuild.apply(saved, {key: node.obj for key, node in self.start.items()}, self._sorter)
        ends_episode = {key: key in self.start and self.start[key].place.path.startswith("env") for key in failed}
        return [Loss(f"the state of {name}", ends_episode[key]) for key, name in failed.items()]


def _new_entry(node: Node, walk: Walk) -> dict[str, Any] | None:
    """How to make an object that the start did not have, if that can be done."""
    blueprint = node.kinds[0]().blueprint(node.obj) if node.kinds and not node.problem else None
    if blueprint is None:
        return None
    entry = {"class": classes.name_of(type(node.obj)), "blueprint": blueprint, "fields": node.fields}
    base = node.obj.base if node.kinds == (kinds.Array,) else None
    if isinstance(base, np.ndarray) and id(base) in walk.keys and base.flags.c_contiguous and base.dtype != object:
        offset = node.obj.ctypes.data - base.ctypes.data
        entry |= {"view": [walk.keys[id(base)], offset, node.obj.strides], "fields": {}}
    return entry


def _is_lost(node: Node, entry: dict[str, Any] | None, is_new: bool) -> bool:
    if node.problem:
        return True
    if node.place.covered:
        return False
    if node.kinds == (kinds.Table,):
        return is_new or entry is not None
    if node.kinds == ():
        # It holds nothing, but a function or a class that was assigned on the way cannot be assigned again.
        return is_new and (inspect.isroutine(node.obj) or inspect.isclass(node.obj) or type(node.obj) is np.ufunc)
    return node.kinds is None or (is_new and entry is None)


def _loss(node: Node) -> Loss:
    reason = f", {node.problem}" if node.problem else ""
    in_training_env = node.place.in_bare_env and node.place.path.startswith("env")
    return Loss(f"{node.place.label} ({type(node.obj).__name__}{reason})", in_training_env)
