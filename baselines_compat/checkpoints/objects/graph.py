"""The objects of one process, and what has changed in them since a resume point was entered.

A script that runs again makes the same objects at the same paths. So a checkpoint holds only the fields that have
changed, the objects that are new, and a fingerprint of each field at the start, which shows an edited setting.
Large data has no fingerprint, and is always saved.
"""

import contextlib
import functools
import gc
import marshal
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from baselines_compat.checkpoints.objects import classes, differences, kinds, rebuild, values
from baselines_compat.checkpoints.objects.bulk import reader
from baselines_compat.checkpoints.objects.chunks import Chunks
from baselines_compat.checkpoints.objects.classification import HIDDEN, STATELESS
from baselines_compat.checkpoints.objects.differences import Difference, Sort
from baselines_compat.checkpoints.objects.kinds import autograd
from baselines_compat.checkpoints.objects.kinds.base import field_id, split
from baselines_compat.checkpoints.objects.memory import arrays
from baselines_compat.checkpoints.objects.memory.blobs import Blobs
from baselines_compat.checkpoints.objects.packing import pack, unpack
from baselines_compat.checkpoints.objects.walk import FirstWalk, LaterWalk, Node
from baselines_compat.support import digests

GraphState = dict[str, Any]
_LONGEST_TEXT = 500
_NUMBERS = (field_id(kinds.Array, ""), field_id(kinds.Tensor, ""))


class LostState(NamedTuple):
    """Something that a checkpoint cannot bring back."""

    description: str
    ends_episode: bool  # Whether the training env's episodes cannot go on without it.
    is_tentative: bool = False  # Whether it may never be missed. If it is, the run stops.
    is_concurrent: bool = False  # Whether it is the work of another thread or process.


class Capture(NamedTuple):
    state: GraphState
    losses: list[LostState]
    changes_globals: bool  # Whether a global variable or a class attribute has changed.


def _fingerprint(value: Any) -> str:
    """A short value as it is written, and of any other a digest, which starts with #."""
    if type(value) in values.PRIMITIVES - {bytes} and len(text := repr(value)) <= _LONGEST_TEXT:
        return text
    if isinstance(value, dict) and value.keys() & {"datetime", "date", "path"}:
        return repr(next(iter(value.values()))[0])
    # Later versions of this format vary with which objects happen to be shared.
    return "#" + digests.sha1(marshal.dumps(value, 2), 16)


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """While millions of containers are made, the garbage collector would go through them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Graph:
    """The root called `TRAINING_ENV` is the training env. The `ignored` objects are saved by other means.

    A graph that `reads_all` takes the time to fingerprint large data too, and then saves it only if it has changed.
    """

    @_without_collections()
    def __init__(self, roots: Mapping[str, Any], ignored: Iterable[Any] = (), reads_all: bool = False) -> None:
        self._roots = roots
        self._first = FirstWalk(roots, ignored, uses_columns=not reads_all)
        self.start = self._first.nodes
        for node in self.start.values():
            node.fields = {id: _fingerprint(value) for id, value in node.fields.items()}
        self._packed_start = pack({key: [type(node.obj).__name__, node.fields] for key, node in self.start.items()})
        # A field that has changed once stays listed, as its next start may have another value.
        self._changed = {
            key: {id for id in node.fields if split(id)[0].always_saved} for key, node in self.start.items()
        }

    @_without_collections()
    def capture(self, chunks: Chunks | None = None) -> Capture:
        blobs = Blobs(chunks)
        walk = LaterWalk(self._roots, self._first, blobs)
        saved, losses = {}, []
        for key, node in walk.nodes.items():
            is_new = key not in self.start
            entry = _new_entry(node) if is_new else self._changes(key, node)
            if _is_lost(node, entry, is_new):
                losses.append(_loss(node, is_new))
            elif _has_usable_graph(node):
                losses.append(LostState(f"the autograd graph of {node.place.label}", False, is_tentative=True))
            if entry and _is_restorable(node):
                saved[key] = entry
                # The numbers of an array are saved with its memory.
                entry["fields"] |= {id: None for id in _NUMBERS if isinstance(entry["fields"].get(id), bytes)}
        stateless = [key for key, node in walk.nodes.items() if node.kinds == STATELESS and key not in self.start]
        dropped = [key for key in self.start if key not in walk.nodes]
        state: GraphState = {"start": self._packed_start, "changes": pack(saved), "dropped": pack(dropped)}
        state |= {"stateless": pack(stateless), "bulk": pack(walk.bulk), "chunks": sorted(blobs.names)}
        shared = (kinds.Globals, kinds.Namespace)
        changes_globals = any(split(id)[0] in shared for entry in saved.values() for id in entry["fields"])
        return Capture(state, losses, changes_globals)

    def _changes(self, key: str, node: Node) -> dict[str, Any] | None:
        before, changed = self.start[key].fields, self._changed[key]
        changed.update(id for id, value in node.fields.items() if _fingerprint(value) != before.get(id))
        fields = {id: value for id, value in node.fields.items() if id in changed}
        gone = [] if node.problem else [id for id in before if id not in node.fields]
        return {"fields": fields, "gone": gone} if fields or gone else None

    def changed_objects(self) -> set[int]:
        """The `id` of each of the start's objects that a capture has found changed, or that has been restored."""
        keys = {key for key, fields in self._changed.items() if any(split(each)[0] is not kinds.Log for each in fields)}
        return {id(self.start[key].obj) for key in (keys | self._first.memory.changed_keys()) & self.start.keys()}

    @functools.cached_property
    def _as_in_format_3(self) -> "Graph":
        """That format has a key for each object in a long container."""
        return Graph(self._roots, self._first.ignored, reads_all=True)

    def _is_format_3(self, state: GraphState) -> bool:
        return "bulk" not in state and self._first.uses_columns

    def _misfits(self, state: GraphState) -> list[Difference]:
        keys = self._first.memory.misfits(arrays.old_blocks(_bulk_of(state)))
        labels = [self.start[key].place.label if key in self.start else key for key in keys]
        return [Difference(f"{label} has another size", Sort.CLASS) for label in labels]

    def compare(self, state: GraphState) -> list[Difference]:
        """How this start of the script departs from the one that wrote `state`."""
        if self._is_format_3(state):
            return self._as_in_format_3.compare(state)
        before, saved, dropped = (unpack(state[part]) for part in ("start", "changes", "dropped"))
        return differences.find(before, self.start, saved, set(dropped)) + self._misfits(state)

    @_without_collections()
    def restore(self, state: GraphState, chunks: Chunks | None = None) -> list[LostState]:
        """Returns whatever failed to come back, beyond what `capture` had listed."""
        if self._is_format_3(state):
            losses = self._as_in_format_3.restore(state)
            for key, changed in self._changed.items():
                changed.update(self._as_in_format_3._changed.get(key, ()))
            return losses
        before, saved = unpack(state["start"]), unpack(state["changes"])
        differences.keep_epochs(before, self.start, saved)
        for key in saved.keys() & self.start.keys():
            self._changed[key].update(saved[key]["fields"])
        stateless = unpack(state["stateless"]) if "stateless" in state else []
        objects = {key: node.obj for key, node in self.start.items()}
        bulk, memory = _bulk_of(state), self._first.memory
        failed = {key: key for key in memory.misfits(arrays.old_blocks(bulk))}
        failed |= rebuild.apply(
            saved, objects, stateless, reader.Reader(bulk, memory, Blobs(chunks), self._first.classifier)
        )
        in_training_env = {key for key, node in self.start.items() if node.place.in_training_env}
        return [LostState(f"the state of {name}", key in in_training_env) for key, name in failed.items()]


def _bulk_of(state: GraphState) -> dict[str, Any]:
    return unpack(state["bulk"]) if "bulk" in state else reader.NOTHING


def _has_usable_graph(node: Node) -> bool:
    graph = node.fields.get(field_id(kinds.Tensor, "graph"))
    return graph is not None and not autograd.Graph(*graph).is_spent


def _new_entry(node: Node) -> dict[str, Any] | None:
    """How to make an object that the start did not have, if that can be done."""
    if node.kinds == STATELESS:
        return None
    blueprint = None if node.problem else node.kinds[0]().blueprint(node.obj)
    if blueprint is None:
        return None
    entry = {"class": classes.name_of(type(node.obj)), "blueprint": blueprint, "fields": node.fields}
    entry["kind"] = node.kinds[0].__name__  # It may depend on more than the class.
    return entry


def _is_restorable(node: Node) -> bool:
    return all(kind.restorable for kind in node.kinds)


def _is_lost(node: Node, entry: dict[str, Any] | None, is_new: bool) -> bool:
    if node.problem:
        return True
    if node.place.covered or node.kinds == STATELESS:
        return False
    if not _is_restorable(node):
        return is_new or entry is not None
    return node.kinds == HIDDEN or (is_new and entry is None)


def _loss(node: Node, is_new: bool) -> LostState:
    cls = type(node.obj)
    reason = node.problem or next((kind.reason for kind in node.kinds if kind.reason), "")
    reason = reason or ("which is made on the way, so it will be missing" if is_new else "")
    is_lock = classes.module_of(cls) == "_thread"
    ends_episode = node.place.in_training_env and node.place.in_bare_env and not is_lock
    return LostState(f"{node.place.label} ({', '.join(filter(None, [cls.__name__, reason]))})", ends_episode)
