"""From a TensorFlow 1 graph to data that torch can run, and the proof that the two agree."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Operation, Session, Tensor, tf
from baselines_compat.legacy.tensorflow.to_torch.nodes import dtype_of
from baselines_compat.legacy.tensorflow.to_torch.refusals import Untranslatable, locate, refusal
from baselines_compat.legacy.tensorflow.to_torch.walk import Walk
from baselines_compat.tf_graphs.comparison import Trial
from baselines_compat.tf_graphs.data import DTYPES, Graph, Input, Variable, node_of
from baselines_compat.tf_graphs.fusion import choose_layouts
from baselines_compat.tf_graphs.plan import FailedOperation

__all__ = ["Untranslatable", "check", "describe", "translate"]


def translate(
    inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor], known: Mapping[str, Variable] | None = None
) -> Graph:
    """The graph is cut at the inputs, which may be any tensors. The `known` variables keep their layouts."""
    outputs = {name: _tensor(value) for name, value in outputs.items()}
    walk = Walk(inputs.values())
    results = {name: walk.visit(tensor) for name, tensor in outputs.items()}
    variables = _variables(walk.variables)
    layouts = choose_layouts(walk.nodes, {name: variable.shape for name, variable in variables.items()})
    for name, variable in variables.items():
        variables[name] = (known or {}).get(name) or dataclasses.replace(variable, layout=layouts[name])
    sources = {name: Input(tensor.name, dtype_of(tensor), _shape(tensor)) for name, tensor in inputs.items()}
    return Graph(tuple(walk.nodes), sources, results, variables)


def describe(variable: Tensor) -> Variable:
    """A variable that no translated output uses."""
    (described,) = _variables([variable.op]).values()
    return described


def check(
    graph: Graph,
    session: Session,
    inputs: Mapping[str, Tensor],
    outputs: Mapping[str, Tensor],
    feeds: Mapping[str, np.ndarray],
    variables: Mapping[str, Any],
) -> None:
    """Raise unless torch computes what TensorFlow does. The session must hold the values of `variables`."""
    find = session.graph.get_tensor_by_name
    graph = dataclasses.replace(graph, outputs={name: graph.outputs[name] for name in outputs})
    try:
        trial = Trial(graph, feeds, variables)
        fed = {inputs[name]: value for name, value in feeds.items()}
        fed |= {find(name): value for name, value in trial.draws.items()}
        # TensorFlow does not show what is inside a branch or a loop, so those are compared by their results.
        fetches = {graph.outputs[name]: _tensor(tensor) for name, tensor in outputs.items()}
        made = {tensor for node in graph.nodes if node.operation not in ("While", "Const") for tensor in node.tensors}
        fetches |= {name: find(name) for name in trial.tensors if name in made and _is_shown(find(name))}
        reference = session.run(fetches, fed)
        difference = trial.first_difference({name: np.asarray(value) for name, value in reference.items()})
    except FailedOperation as error:
        names = (error.node, node_of(error.node))
        operation = next((op for op in session.graph.get_operations() if op.name in names), None)
        if operation is None:
            raise
        raise refusal(operation, str(error.__cause__).rstrip(".")) from error
    if difference:
        culprit = locate(find(difference.tensor).op)
        raise Untranslatable(
            f"{culprit} gives another result in torch ({difference.description}), so the network was not built. "
            "This is a fault in baselines-compat. Write that step with other operations."
        )


def _is_shown(tensor: Tensor) -> bool:
    context = tensor.op._get_control_flow_context()
    return (context.outer_context if tensor.op.type == "Exit" else context) is None


def _tensor(value: Any) -> Tensor:
    if not isinstance(value, tf.Variable):
        return value
    with value.graph.as_default():
        return tf.convert_to_tensor(value)


def _shape(tensor: Tensor) -> tuple[int | None, ...] | None:
    return None if tensor.shape.ndims is None else tuple(tensor.shape.as_list())


def _variables(operations: list[Operation]) -> dict[str, Variable]:
    """By name, in the order of their creation."""
    if not operations:
        return {}
    graph = operations[0].graph
    trainable = {variable.op for variable in graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES)}
    used = set(operations)
    return {f"{op.name}:0": _describe(op, op in trainable) for op in graph.get_operations() if op in used}


def _describe(operation: Operation, trainable: bool) -> Variable:
    shape = tf.TensorShape(operation.get_attr("shape"))
    dtype = operation.get_attr("dtype").base_dtype.name
    if not shape.is_fully_defined() or dtype not in DTYPES:
        raise refusal(operation, f"it is a variable of shape {shape} and type {dtype}")
    return Variable(tuple(shape.as_list()), dtype, bool(trainable))
