"""The objects of one process, and what has changed in them since a call of `learn` began.

A script that runs again makes the same objects at the same paths. So a checkpoint holds only the fields that have
changed, the objects that are new, and a fingerprint of each field at the start, which shows an edited setting.
"""

import hashlib
import marshal
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.checkpoints.objects import classes, differences, kinds, rebuild, values
from baselines_compat.checkpoints.objects.chunks import Chunks
from baselines_compat.checkpoints.objects.classification import HIDDEN, STATELESS, Classifier
from baselines_compat.checkpoints.objects.differences import Difference
from baselines_compat.checkpoints.objects.packing import Packed, pack, unpack
from baselines_compat.checkpoints.objects.walk import Node, Walk, split

_LONGEST_TEXT = 500


class LostState(NamedTuple):
    """Something that a checkpoint cannot bring back."""

    description: str
    ends_episode: bool  # Whether the training env's episodes cannot go on without it.
    is_tentative: bool = False
    is_concurrent: bool = False


class Capture(NamedTuple):
    state: dict[str, Packed]
    losses: list[LostState]
    changes_globals: bool  # Whether a global variable or a class attribute has changed.


def _fingerprint(value: Any) -> str:
    """A short value as it is written, and of any other a digest, which starts with #."""
    if type(value) in values.PRIMITIVES - {bytes} and len(text := repr(value)) <= _LONGEST_TEXT:
        return text
    if isinstance(value, dict) and value.keys() & {"datetime", "date", "path"}:
        return repr(next(iter(value.values()))[0])
    # Later versions of this format vary with which objects happen to be shared.
    return "#" + hashlib.sha1(marshal.dumps(value, 2), usedforsecurity=False).hexdigest()[:16]


class Graph:
    """The root called `TRAINING_ENV` is the training env. The `ignored` objects are saved by other means."""

    def __init__(self, roots: Mapping[str, Any], ignored: Iterable[Any] = ()) -> None:
        self._roots = roots
        self._ignored = list(ignored)
        self._classifier = Classifier()
        self._first = Walk(roots, self._ignored, self._classifier, None)
        self.start = self._first.nodes
        for node in self.start.values():
            node.fields = {id: _fingerprint(value) for id, value in node.fields.items()}
        self._packed_start = pack({key: [type(node.obj).__name__, node.fields] for key, node in self.start.items()})
        # A field that has changed once stays listed, as its next start may have another value.
        self._changed = {
            key: {id for id in node.fields if split(id)[0].always_saved} for key, node in self.start.items()
        }

    def capture(self, chunks: Chunks | None = None) -> Capture:
        walk = Walk(self._roots, self._ignored, self._classifier, self._first)
        owners = _owners_of_memory(walk)
        saved, losses = {}, []
        for key, node in walk.nodes.items():
            is_new = key not in self.start
            entry = _new_entry(key, node, owners) if is_new else self._changes(key, node)
            if _is_lost(node, entry, is_new):
                losses.append(_loss(node, is_new))
            if entry and _is_restorable(node):
                saved[key] = entry
        stateless = [key for key, node in walk.nodes.items() if node.kinds == STATELESS and key not in self.start]
        dropped = [key for key in self.start if key not in walk.nodes]
        state = {"start": self._packed_start, "changes": pack(saved), "dropped": pack(dropped)}
        state["stateless"] = pack(stateless)
        shared = (kinds.Globals, kinds.Namespace)
        changes_globals = any(split(id)[0] in shared for entry in saved.values() for id in entry["fields"])
        return Capture(state, losses, changes_globals)

    def _changes(self, key: str, node: Node) -> dict[str, Any] | None:
        before, changed = self.start[key].fields, self._changed[key]
        changed.update(id for id, value in node.fields.items() if _fingerprint(value) != before.get(id))
        fields = {id: value for id, value in node.fields.items() if id in changed}
        gone = [] if node.problem else [id for id in before if id not in node.fields]
        return {"fields": fields, "gone": gone} if fields or gone else None

    def compare(self, state: dict[str, Packed]) -> list[Difference]:
        """How this start of the script departs from the one that wrote `state`."""
        before, saved, dropped = (unpack(state[part]) for part in ("start", "changes", "dropped"))
        return differences.find(before, self.start, saved, set(dropped))

    def restore(self, state: dict[str, Packed], chunks: Chunks | None = None) -> list[LostState]:
        """Returns whatever failed to come back, beyond what `capture` had listed."""
        before, saved = unpack(state["start"]), unpack(state["changes"])
        differences.keep_epochs(before, self.start, saved)
        for key in saved.keys() & self.start.keys():
            self._changed[key].update(saved[key]["fields"])
        stateless = unpack(state["stateless"]) if "stateless" in state else []
        objects = {key: node.obj for key, node in self.start.items()}
        failed = rebuild.apply(saved, objects, stateless, self._classifier)
        in_training_env = {key for key, node in self.start.items() if node.place.in_training_env}
        return [LostState(f"the state of {name}", key in in_training_env) for key, name in failed.items()]


def _memory_of(array: np.ndarray) -> np.ndarray:
    return array.base if isinstance(array.base, np.ndarray) else array


def _owners_of_memory(walk: Walk) -> dict[int, tuple[str, np.ndarray]]:
    """For each block of memory, the key of an array that spans all of it, and that array. Older ones come first."""
    owners: dict[int, tuple[str, np.ndarray]] = {}
    arrays = [(key, node.obj) for key, node in walk.nodes.items() if node.kinds == (kinds.Array,)]
    for key, array in sorted(arrays, key=lambda pair: pair[0].startswith("#")):
        if array.flags.c_contiguous and array.dtype != object and array.nbytes == _memory_of(array).nbytes:
            owners.setdefault(id(_memory_of(array)), (key, array))
    return owners


def _new_entry(key: str, node: Node, owners: dict[int, tuple[str, np.ndarray]]) -> dict[str, Any] | None:
    """How to make an object that the start did not have, if that can be done."""
    if node.kinds == STATELESS:
        return None
    blueprint = None if node.problem else node.kinds[0]().blueprint(node.obj)
    if blueprint is None:
        return None
    entry = {"class": classes.name_of(type(node.obj)), "blueprint": blueprint, "fields": node.fields}
    entry["kind"] = node.kinds[0].__name__  # It may depend on more than the class.
    if node.kinds == (kinds.Array,):
        owner_key, owner = owners.get(id(_memory_of(node.obj)), (key, node.obj))
        if owner_key != key:
            entry |= {"view": [owner_key, node.obj.ctypes.data - owner.ctypes.data, node.obj.strides], "fields": {}}
    return entry


def _is_restorable(node: Node) -> bool:
    return all(kind.restorable for kind in node.kinds) and node.kinds != (kinds.Digest,)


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
