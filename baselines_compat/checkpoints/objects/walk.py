"""One pass over all that some roots lead to, which turns each object into a node of plain data."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.bulk import plain
from baselines_compat.checkpoints.objects.bulk.writer import Writer
from baselines_compat.checkpoints.objects.classification import STATELESS, Classifier, Kinds
from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.kinds.base import FieldId, Fields, field_id
from baselines_compat.checkpoints.objects.kinds.numeric import Numbers
from baselines_compat.checkpoints.objects.memory import libraries
from baselines_compat.checkpoints.objects.memory.blobs import SMALL_BYTES, Blobs
from baselines_compat.checkpoints.objects.memory.old import OldMemory
from baselines_compat.support import state
from baselines_compat.support.user_code import is_ours, is_users_module

TRAINING_ENV = "env"  # The name of that root.
_SIMULATORS = ("_bare", "_inner")  # The attributes for which a `state_dict` of ours answers.
_SCALARS = values.PRIMITIVES - {bytes}


class Place(NamedTuple):
    """Where an object was first met."""

    path: str  # From a root, as in "env.venv.envs[0].count".
    label: str  # For the user, as in "MyWrapper.count".
    covered: bool = False  # Whether an owner's `state_dict` answers for what is hidden here.
    internal: bool = False  # Whether it lies in one of this package's objects.
    in_training_env: bool = False
    in_bare_env: bool = False
    in_large: bool = False  # Whether it lies in a container with much plain data.

    def item(self, index: object) -> "Place":
        return Place(f"{self.path}[{index}]", *self[1:])


@dataclass
class Node:
    obj: Any
    place: Place
    kinds: Kinds
    fields: dict[FieldId, Any] = field(default_factory=dict)
    problem: str = ""  # Why it could not be read.
    binding: Any = None  # That of an array or a tensor.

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


def _is_familiar(cls: type) -> bool:
    """Whether the class's name tells the user where to look."""
    module = classes.module_of(cls)
    return is_users_module(module) or is_ours(module) or classes.is_env(cls) or cls is SimpleNamespace


def _has_our_state_dict(cls: Any) -> bool:
    author = state.layout(cls).author
    return author is not None and cls.state_dict is author.state_dict


class Walk:
    """It goes breadth first, which gives the shortest paths and has no limit of depth.

    A field holds JSON values and bytes, with a list for a tuple, and `{"ref": key}` for another object. With
    `uses_columns`, a long sequence of plain data is not walked, and neither it nor long bytes are in the field.
    """

    def __init__(self, ignored: Iterable[Any], classifier: Classifier, uses_columns: bool) -> None:
        self.nodes: dict[str, Node] = {}
        self.keys: dict[int, str] = {}
        self.ignored = list(ignored)
        self.classifier = classifier
        self.uses_columns = uses_columns
        self._ignored_ids = set(map(id, self.ignored))
        self._known = set(self._ignored_ids)  # The `id` of all that is a node, or would be one if it were met.
        self._unread: deque[Node] = deque()

    def _key_for(self, node: Node) -> str:
        raise NotImplementedError

    def _set_aside(self, large: tuple | bytes, place: Place) -> Any:
        """What stands for large data in a field."""
        raise NotImplementedError

    def _fields_of(self, node: Node, kind: Kind) -> Fields:
        raise NotImplementedError

    def _walk(self, roots: Mapping[str, Any]) -> None:
        for name, root in roots.items():
            self._encode(root, Place(name, name, in_training_env=name == TRAINING_ENV), self.uses_columns)
        self._read_all()

    def _read_all(self) -> None:
        while self._unread:
            self._read(self._unread.popleft())

    def _encode(self, value: Any, place: Place, may_set_aside: bool) -> Any:
        if type(value) in values.PRIMITIVES:
            is_large = may_set_aside and type(value) is bytes and len(value) > SMALL_BYTES
            return self._set_aside(value, place) if is_large else value
        if isinstance(value, float) and is_ours(type(value).__module__):
            return float(value)
        if type(value) is tuple:
            size = plain.size_of(value, self.classifier, self._known, place.in_large) if may_set_aside else None
            if size is plain.Size.LONG:
                return self._set_aside(value, place)
            if size is plain.Size.LARGE:
                place = place._replace(in_large=True)
            if _SCALARS.issuperset(map(type, value)):
                return list(value)
            return [self._encode(item, place.item(index), may_set_aside) for index, item in enumerate(value)]
        if parts := values.take_apart(value):
            return {parts[0]: self._encode(parts[1], place, may_set_aside)}
        return self._refer_to(value, place)

    def _refer_to(self, obj: Any, place: Place) -> dict[str, Any]:
        if id(obj) not in self.keys:
            node = Node(obj, place, STATELESS if id(obj) in self._ignored_ids else self.classifier.kinds_of(obj))
            key = self.keys[id(obj)] = self._key_for(node)
            self.nodes[key] = node
            self._known.add(id(obj))
            self._unread.append(node)
        return {"ref": self.keys[id(obj)]}

    def _read(self, node: Node) -> None:
        inside, cls = self._inside(node), type(node.obj)
        for kind in node.kinds:
            try:
                fields = self._fields_of(node, kind())
            except Exception as error:
                node.problem = f"{type(error).__name__}: {error}"
                continue
            # Large data counts as changed, which a kind that only watches would take for a loss.
            may_set_aside = self.uses_columns and kind.restorable and kind.write is not Kind.write
            for name in sorted(fields):
                value = fields[name]
                if type(value) not in _SCALARS:
                    place = inside._replace(path=f"{inside.path}.{name}", label=node.label(name)) if name else inside
                    # What an object gives as its state must itself be plain.
                    if issubclass(kind, kinds.StateDict) or (name not in _SIMULATORS and _has_our_state_dict(cls)):
                        place = place._replace(covered=False)
                    value = self._encode(value, place, may_set_aside)
                node.fields[field_id(kind, name)] = value
        if node.kinds and self.classifier.is_users(classes.module_of(cls)):
            self._refer_to(cls, Place(f"{inside.path}.__class__", cls.__name__))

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


class FirstWalk(Walk):
    """The walk at the start, where an object's key is its path. It does not look at large data."""

    def __init__(self, roots: Mapping[str, Any], ignored: Iterable[Any], uses_columns: bool) -> None:
        super().__init__(ignored, Classifier(), uses_columns)
        self.memory = OldMemory(hashes_all=not uses_columns)
        self._walk(roots)

    def _key_for(self, node: Node) -> str:
        path = node.place.path
        return path if path not in self.nodes else f"{path}'{len(self.nodes)}"

    def _set_aside(self, large: tuple | bytes, place: Place) -> Any:
        return {"large": None}

    def _fields_of(self, node: Node, kind: Kind) -> Fields:
        if isinstance(kind, Numbers):
            node.binding = kind.binding(node.obj)
            if (block := kind.block(node.obj)) is not None:
                self.memory.note(self.keys[id(node.obj)], kind.library, block)
        return {} if isinstance(kind, kinds.StateDict) else kind.read(node.obj)


class LaterWalk(Walk):
    """The walk at a checkpoint. Old objects keep their keys, and new ones get numbers.

    Large data and new arrays go into `bulk`. A field has `{"sequence": number}` or `{"item": address}` for them.
    """

    def __init__(self, roots: Mapping[str, Any], first: FirstWalk, blobs: Blobs) -> None:
        super().__init__(first.ignored, first.classifier, first.uses_columns)
        self._first = first
        self._known.update(first.keys)
        self._writer = Writer(first.classifier, first.memory, blobs, self._known.__contains__)
        self._sequences: list[tuple[tuple, Place]] = []
        self._items: list[Any] = []
        self._walk(roots)
        self.bulk = self._write_bulk()

    def _write_bulk(self) -> dict[str, Any]:
        columns = []
        strangers: dict[int, Any] = {}
        for items, place in self._sequences:  # The list grows on the way.
            column, left = self._writer.write(items)
            columns.append(column)
            strangers |= {id(obj): self._encode(obj, place, self.uses_columns) for obj in left}
            self._read_all()
        self._writer.add(self._items)
        # An object may have become a node after a column had it. It is then restored as a node.
        strangers |= {address: {"ref": key} for address, key in self.keys.items() if address in self._writer.seen}
        return self._writer.finish() | {"sequences": columns, "strangers": list(strangers.items())}

    def _key_for(self, node: Node) -> str:
        key = self._first.keys.get(id(node.obj))
        may_be_remade = key and node.kinds and node.kinds[0].made_from is not None and node.kinds[0] is not kinds.Array
        return f"#{len(self.nodes)}" if key is None or (may_be_remade and self.classifier.is_remade(node.obj)) else key

    def _set_aside(self, large: Any, place: Place) -> Any:
        if type(large) is tuple:
            self._sequences.append((large, place))
            return {"sequence": len(self._sequences) - 1}
        self._items.append(large)
        return {"item": id(large)}

    def _refer_to(self, obj: Any, place: Place) -> dict[str, Any]:
        if id(obj) not in self._known and libraries.is_bare(obj):
            return self._set_aside(obj, place)
        return super()._refer_to(obj, place)

    def _fields_of(self, node: Node, kind: Kind) -> Fields:
        if not isinstance(kind, Numbers):
            return kind.read(node.obj)
        old = self._first.nodes.get(self.keys[id(node.obj)])
        if old is None or old.binding != kind.binding(node.obj):
            return kind.read(node.obj) | kind.origin(node.obj)
        if (block := kind.block(node.obj)) is not None:
            self._writer.arrays.use_old(kind.library, block)
        return kind.read(node.obj)
