"""Whether data is a graph that we can run."""

from typing import get_args

from baselines_compat.tf_graphs.data import DTYPES, DamagedGraph, Graph, Layout, Node, Variable
from baselines_compat.tf_graphs.operations import OPERATIONS


def problem(node: Node) -> str | None:
    """Why a node cannot be run, if it cannot."""
    if node.operation == "LoopVariable":
        return None if node.loop and not node.inputs else "it is in no loop"
    if node.operation == "While":
        return None if len(node.inputs) == 1 + 3 * node.outputs else "its inputs do not match its outputs"
    if node.operation not in OPERATIONS:
        return "there is no translation of that operation"
    return OPERATIONS[node.operation].problem(node)


def validate(graph: Graph) -> None:
    for name, variable in graph.variables.items():
        _require(_is_sound(variable), f"the variable {name} is {variable}")
    for name, source in graph.inputs.items():
        _require(source.dtype in DTYPES, f"the input {name} has the type {source.dtype}")
    # Each tensor so far, with the loop that it is in.
    loops: dict[str, str | None] = dict.fromkeys([*graph.variables, *(item.tensor for item in graph.inputs.values())])
    names: set[str | None] = set()
    for node in graph.nodes:
        label = f"{node.operation} {node.name!r}"
        _require(isinstance(node.name, str) and node.name not in names, f"{label} has no name of its own")
        _require(node.loop not in names, f"{label} comes after its loop")
        reason = problem(node)
        _require(reason is None, f"{label}: {reason}")
        for tensor in node.needs:
            _require(tensor in loops and loops[tensor] not in names, f"{label} lacks its input {tensor}")
        names.add(node.name)
        loops.update(dict.fromkeys(node.tensors, node.loop))
    whiles = {node.name for node in graph.nodes if node.operation == "While"}
    _require(set(loops.values()) <= {None, *whiles}, "a loop is missing")
    for name, tensor in graph.outputs.items():
        _require(tensor in loops and loops[tensor] is None, f"nothing gives the output {name}")


def _is_sound(variable: Variable) -> bool:
    return (
        all(isinstance(size, int) and size >= 0 for size in variable.shape)
        and variable.dtype in DTYPES
        and isinstance(variable.trainable, bool)
        and variable.layout in get_args(Layout)
        and (variable.layout != "kernel" or len(variable.shape) >= 2)
    )


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise DamagedGraph(reason)
