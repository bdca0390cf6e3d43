"""An entry in the table of operations."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

import torch

from baselines_compat.tf_graphs.data import DTYPES, Node

Ints = tuple[int, ...]
TORCH_DTYPES: dict[str, torch.dtype] = {name: getattr(torch, name) for name in DTYPES}


@dataclass(frozen=True)
class Operation:
    """A function of an operation's inputs.

    Its keyword-only parameters are the operation's attributes, and their annotations say which values it can take.
    """

    function: Callable[..., Any]
    inputs: int | None = 1  # None is any number.
    static: Ints = ()  # The inputs that it takes as Python's numbers and tuples, such as axes and shapes.
    outputs: int | str = 1  # A name is that of the attribute that counts them. Unless this is 1, it returns a tuple.
    on_device: bool = False  # It takes a `device` before its inputs, and is run anew at each call.

    @functools.cached_property
    def attributes(self) -> dict[str, Any]:
        if not inspect.isfunction(self.function):
            return {}
        parameters = inspect.signature(self.function).parameters.values()
        return {item.name: item.annotation for item in parameters if item.kind is item.KEYWORD_ONLY}

    def count_outputs(self, attributes: Any) -> int:
        return attributes[self.outputs] if isinstance(self.outputs, str) else self.outputs

    def problem(self, node: Node) -> str | None:
        if node.attributes.keys() != self.attributes.keys():
            return f"it has the attributes {sorted(node.attributes)}, not {sorted(self.attributes)}"
        for name, value in node.attributes.items():
            if not _fits(value, self.attributes[name]):
                return f"there is no translation for {name}={value!r}"
        has_inputs = len(node.inputs) > len(self.static) if self.inputs is None else len(node.inputs) == self.inputs
        if not has_inputs or node.outputs != self.count_outputs(node.attributes):
            return f"it has {len(node.inputs)} inputs and {node.outputs} outputs"
        return None


def _fits(value: Any, annotation: Any) -> bool:
    if get_origin(annotation) is Literal:
        return value in get_args(annotation)
    if annotation == Ints:
        return isinstance(value, tuple) and all(isinstance(item, int) for item in value)
    return isinstance(value, annotation)


def as_tuple(value: int | Ints) -> Ints:
    return value if isinstance(value, tuple) else (value,)
