"""One pass over all that some roots lead to, which turns each object into a node of plain data."""

import functools
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.classification import STATELESS, Classifier, Kinds
from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.support import state
from baselines_compat.support.user_code import is_ours, is_users_module

# A field is known by its kind and its name, as in "Attributes count".
FieldId = str
TRAINING_ENV = "env"  # The name of that root.
_SIMULATORS = ("_bare", "_inner")  # The attributes for which a `state_dict` of ours answers.


class Place(NamedTuple):
    """Where an object was first met."""

    path: str  # From a root, as in "env.venv.envs[0].count".
    label: str  # For the user, as in "MyWrapper.count".
    covered: bool = False  # Whether an owner's `state_dict` answers for what is hidden here.
    internal: bool = False  # Whether it lies in one of this package's objects.
    in_training_env: bool = False
    in_bare_env: bool = False

    def item(self, index: object) -> "Place":
        return Place(f"{self.path}[{index}]", *self[1:])


@dataclass
class Node:
    obj: Any
    place: Place
    kinds: Kinds
    fields: dict[FieldId, Any] = field(default_factory=dict)
    problem: str = ""  # Why it could not be read.

    def label(self, name: str) -> str:
        """What the user calls one of the fields."""
        if not name:
            return self.place.label
        if kinds.Globals in self.kinds:
            return name
        if kinds.Namespace in self.kinds or kinds.Closure in self.kinds:
            return f"{self.obj.__name__}.{name}"
        cls = type(self.obj)
        return f"{cls.__name__ if _is_familiar(cls) else self.place.label}.{name}"


@functools.cache
def _is_familiar(cls: type) -> bool:
    """Whether the class's name tells the user where to look."""
    module = classes.module_of(cls)
    return is_users_module(module) or is_ours(module) or classes.is_env(cls) or cls is SimpleNamespace


@functools.cache
def _has_our_state_dict(cls: Any) -> bool:
    author = state.layout(cls).author
    return author is not None and cls.state_dict is author.state_dict


def field_id(kind: type[Kind], name: str) -> FieldId:
    return f"{kind.__name__} {name}"


@functools.cache
def split(id: FieldId) -> tuple[type[Kind], str]:
    kind, _, name = id.partition(" ")
    return Kind.by_name[kind], name


class Walk:
    """In the first walk, an object's key is its path. It keeps that key in later ones, where new objects get numbers.

    A field holds JSON values and bytes, with a list for a tuple, and `{"ref": key}` for another object.
    """

    def __init__(
        self, roots: Mapping[str, Any], ignored: Iterable[Any], classifier: Classifier, first: "Walk | None"
    ) -> None:
        self.nodes: dict[str, Node] = {}
        self.keys: dict[int, str] = {}
        self._ignored = set(map(id, ignored))
        self._classifier = classifier
        self._first = first
        self._unread: deque[Node] = deque()
        for name, root in roots.items():
            self._encode(root, Place(name, name, in_training_env=name == TRAINING_ENV))
        # Going breadth first gives the shortest paths, and has no limit of depth.
        while self._unread:
            self._read(self._unread.popleft())

    def _encode(self, value: Any, place: Place) -> Any:
        if type(value) in values.PRIMITIVES:
            return value
        if isinstance(value, float) and is_ours(type(value).__module__):
            return float(value)
        if type(value) is tuple:
            if values.PRIMITIVES.issuperset(map(type, value)):
                return list(value)
            return [self._encode(item, place.item(index)) for index, item in enumerate(value)]
        if parts := values.take_apart(value):
            return {parts[0]: self._encode(parts[1], place)}
        return {"ref": self._meet(value, place)}

    def _meet(self, obj: Any, place: Place) -> str:
        if id(obj) not in self.keys:
            node = Node(obj, place, STATELESS if id(obj) in self._ignored else self._classifier.kinds_of(obj))
            key = self.keys[id(obj)] = self._key_for(node)
            self.nodes[key] = node
            self._unread.append(node)
        return self.keys[id(obj)]

    def _key_for(self, node: Node) -> str:
        path = node.place.path
        if self._first is None:
            return path if path not in self.nodes else f"{path}'{len(self.nodes)}"
        key = self._first.keys.get(id(node.obj))
        is_remade = key and node.kinds and node.kinds[0].made_from is not None and self._classifier.is_remade(node.obj)
        return f"#{len(self.nodes)}" if key is None or is_remade else key

    def _read(self, node: Node) -> None:
        inside = self._inside(node)
        for kind in node.kinds:
            is_given = issubclass(kind, kinds.StateDict)
            if is_given and self._first is None:
                continue
            try:
                fields = kind().read(node.obj)
            except Exception as error:
                node.problem = f"{type(error).__name__}: {error}"
                continue
            for name in sorted(fields):
                value = fields[name]
                if type(value) not in values.PRIMITIVES:
                    place = inside._replace(path=f"{inside.path}.{name}", label=node.label(name)) if name else inside
                    # What an object gives as its state must itself be plain.
                    if is_given or (name not in _SIMULATORS and _has_our_state_dict(type(node.obj))):
                        place = place._replace(covered=False)
                    value = self._encode(value, place)
                node.fields[field_id(kind, name)] = value
        cls = type(node.obj)
        is_old = self._first is None or id(cls) in self._first.keys
        if node.kinds and is_old and self._classifier.is_users(classes.module_of(cls)):
            self._meet(cls, Place(f"{inside.path}.__class__", cls.__name__))

    @staticmethod
    def _inside(node: Node) -> Place:
        """What the objects within this one take over from it."""
        place, cls, found = node.place, type(node.obj), node.kinds
        if kinds.Attributes not in found:
            return place
        is_layer = classes.is_env(cls) or classes.is_callback(cls)
        # Our adapter answers for the gymnasium env inside it. Otherwise each layer answers for itself.
        answers_for_itself = is_layer and not (place.internal and classes.derives_from(cls, "gymnasium.core:Env"))
        wraps = not {"env", "venv", "envs"}.isdisjoint(vars(node.obj))
        return place._replace(
            covered=any(issubclass(kind, kinds.StateDict) for kind in found)
            or (place.covered and not answers_for_itself),
            internal=is_ours(classes.module_of(cls)),
            in_bare_env=(classes.is_env(cls) and not wraps) if is_layer else place.in_bare_env,
        )
