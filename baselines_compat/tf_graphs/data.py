"""A translated graph: its operations, constants and variables, as plain data. Tensors are named `node:index`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from baselines_compat.support.errors import UserError

DType = Literal[
    "bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "float16", "float32", "float64"
]
# A kernel is [outputs, inputs, *space] for us, and [*space, inputs, outputs] for TensorFlow.
Layout = Literal["same", "kernel", "flat"]

DTYPES = get_args(DType)
RANDOM = frozenset(
    "Multinomial RandomGamma RandomShuffle RandomStandardNormal RandomUniform RandomUniformInt TruncatedNormal".split()
)


class DamagedGraph(UserError):
    """Stored data that is no graph, or one that this version cannot run."""


def node_of(tensor: str) -> str:
    return tensor.rpartition(":")[0]


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]  # TensorFlow's.
    dtype: str
    trainable: bool
    layout: Layout = "same"

    @property
    def old_axes(self) -> tuple[int, ...]:
        """The permutation from a kernel of ours to TensorFlow's."""
        return (*range(2, len(self.shape)), 1, 0)

    def stored(self, array: np.ndarray) -> np.ndarray:
        """A copy of an array of TensorFlow's shape, in our layout."""
        array = np.asarray(array, self.dtype)
        if array.shape != self.shape:
            raise UserError(f"A variable of shape {self.shape} cannot take a value of shape {array.shape}.")
        if self.layout == "kernel":
            return array.transpose(np.argsort(self.old_axes)).copy()
        return array.flatten() if self.layout == "flat" else array.copy()

    def old_view(self, stored: np.ndarray) -> np.ndarray:
        """A view with TensorFlow's shape, which writes through."""
        return stored.transpose(self.old_axes) if self.layout == "kernel" else stored.reshape(self.shape)


@dataclass(frozen=True)
class Constant:
    shape: tuple[int, ...]
    dtype: str
    content: bytes = field(repr=False)  # One element, if all are the same.

    @classmethod
    def of(cls, array: np.ndarray) -> "Constant":
        content = array.tobytes()
        first = content[: array.itemsize]
        return cls(array.shape, array.dtype.name, first if content == first * array.size else content)

    @property
    def elements(self) -> np.ndarray:
        return np.frombuffer(self.content, self.dtype)


class Input(NamedTuple):
    tensor: str
    dtype: str
    shape: tuple[int | None, ...] | None


class Guard(NamedTuple):
    """A branch of a `tf.cond`."""

    predicate: str
    value: bool


@dataclass(frozen=True)
class Node:
    """One of TensorFlow's operations, or of our three for control flow.

    `If` takes a predicate, and the values for false and for true. `While` takes a condition, and then its
    `LoopVariable`s, their first values and their next values.
    """

    name: str
    operation: str
    inputs: tuple[str, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    outputs: int = 1
    guards: tuple[Guard, ...] = ()  # It runs only in these branches, the outermost first.
    loop: str | None = None  # The `While` that runs it at each iteration.

    @property
    def tensors(self) -> list[str]:
        return [f"{self.name}:{index}" for index in range(self.outputs)]

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.inputs, *(guard.predicate for guard in self.guards))


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]  # Each comes after those that it needs.
    inputs: dict[str, Input]
    outputs: dict[str, str]
    variables: dict[str, Variable]

    def reach(self, outputs: Iterable[str]) -> tuple[list[Node], set[str]]:
        """The nodes and the tensors that these outputs need."""
        given = {source.tensor for source in self.inputs.values()}
        tensors = {self.outputs[name] for name in outputs}
        nodes = []
        for node in reversed(self.nodes):
            if any(tensor in tensors and tensor not in given for tensor in node.tensors):
                nodes.append(node)
                tensors.update(node.needs)
        return nodes[::-1], tensors

    def variables_of(self, outputs: Iterable[str]) -> list[str]:
        _, tensors = self.reach(outputs)
        return [name for name in self.variables if name in tensors]
