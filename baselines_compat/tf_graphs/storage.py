"""A graph as JSON values and arrays, which a model file can hold. Reading one runs nothing from it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from baselines_compat.tf_graphs.data import DTYPES, Constant, DamagedGraph, Graph, Guard, Input, Node, Variable
from baselines_compat.tf_graphs.validation import validate

_LONGEST_LIST = 32  # Longer constants are stored as arrays.


def to_json(graph: Graph) -> dict[str, Any]:
    return {
        "nodes": [_encoded({key: value for key, value in vars(node).items() if value}) for node in graph.nodes],
        "inputs": _encoded({name: source._asdict() for name, source in graph.inputs.items()}),
        "outputs": dict(graph.outputs),
        "variables": _encoded({name: vars(variable) for name, variable in graph.variables.items()}),
    }


def from_json(stored: Mapping[str, Any]) -> Graph:
    try:
        graph = Graph(
            tuple(map(_node, stored["nodes"])),
            {name: Input(**_decoded(source)) for name, source in stored["inputs"].items()},
            dict(stored["outputs"]),
            {name: Variable(**_decoded(variable)) for name, variable in stored["variables"].items()},
        )
        validate(graph)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        reason = error if isinstance(error, DamagedGraph) else f"{type(error).__name__}: {error}"
        raise DamagedGraph(f"The stored graph is damaged, or from a later baselines-compat ({reason}).") from None
    return graph


def _encoded(value: Any) -> Any:
    if isinstance(value, Constant):
        elements = value.elements
        is_plain = len(elements) <= _LONGEST_LIST and np.isfinite(elements).all()
        return {
            "shape": list(value.shape),
            "dtype": value.dtype,
            "elements": elements.tolist() if is_plain else elements,
        }
    if isinstance(value, Mapping):
        return {key: _encoded(item) for key, item in value.items()}
    return list(map(_encoded, value)) if isinstance(value, tuple) else value


def _decoded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _decoded(item) for key, item in value.items()}
    return tuple(map(_decoded, value)) if isinstance(value, list) else value


def _node(stored: Mapping[str, Any]) -> Node:
    fields = _decoded(stored)
    fields["guards"] = tuple(Guard(*guard) for guard in fields.get("guards", ()))
    if fields["operation"] == "Const":
        fields["attributes"]["value"] = _constant(**fields["attributes"]["value"])
    return Node(**fields)


def _constant(shape: tuple[int, ...], dtype: str, elements: Any) -> Constant:
    if dtype not in DTYPES or np.size(elements) not in (1, math.prod(shape)) or min(shape, default=0) < 0:
        raise DamagedGraph(f"a constant of shape {shape} and type {dtype} has {np.size(elements)} elements")
    return Constant(shape, dtype, np.asarray(elements, dtype).tobytes())
