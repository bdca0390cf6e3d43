"""The walk from a TensorFlow graph's outputs back to its inputs and variables."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from baselines_compat.legacy.tensorflow.api import Operation, Tensor
from baselines_compat.legacy.tensorflow.to_torch.nodes import attributes_of
from baselines_compat.legacy.tensorflow.to_torch.refusals import refusal
from baselines_compat.tf_graphs.data import RANDOM, Guard, Node
from baselines_compat.tf_graphs.operations import OPERATIONS
from baselines_compat.tf_graphs.validation import problem

Context = Any  # TensorFlow's record of a branch or a loop.

_VARIABLES = frozenset({"Variable", "VariableV2", "VarHandleOp"})
# These give their first input. A Switch does so on either side, since the nodes of a branch carry their own guard.
_ALIASES = frozenset(
    "Identity RefIdentity Snapshot ReadVariableOp PlaceholderWithDefault EnsureShape Switch RefSwitch Enter RefEnter "
    "NextIteration LoopCond CheckNumerics Print".split()
)
# These have no effect on any value, so nothing that waits for them needs them.
_PASSED_OVER = frozenset({"Assert", "PrintV2"})


class Walk:
    """Gathers `nodes`, each after those that it needs, and the operations of the `variables` that they read."""

    def __init__(self, inputs: Iterable[Tensor]) -> None:
        self.nodes: list[Node] = []
        self.variables: list[Operation] = []
        self._inputs = {tensor.name for tensor in inputs}
        self._seen: set[Any] = set()
        self._harmless: set[Operation] = set()

    def visit(self, tensor: Tensor) -> str:
        """Our name for a tensor, once all that it needs is among the nodes."""
        tensor = self._resolve(tensor)
        # An unrolled LSTM is deeper than Python's stack.
        stack = [iter([tensor])]
        while stack:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            elif needed.name not in self._inputs:
                _require_output(needed)
                if needed.op not in self._seen:
                    self._seen.add(needed.op)
                    stack.append(self._translate(needed.op))
        return tensor.name

    def _resolve(self, tensor: Tensor) -> Tensor:
        """The tensor that this one is another name for."""
        while tensor.name not in self._inputs:
            operation = tensor.op
            self._require_purity(operation)
            if operation.type in _ALIASES:
                tensor = operation.inputs[0]
            elif operation.type == "IdentityN":
                tensor = operation.inputs[tensor.value_index]
            elif tensor.value_index == 0 and (taken := self._only_branch(operation)) is not None:
                tensor = taken
            else:
                break
        return tensor

    def _only_branch(self, operation: Operation) -> Tensor | None:
        """The result of a `tf.cond` whose predicate is constant, as Keras's learning phase is."""
        if operation.type != "Merge" or _is_loop_variable(operation):
            return None
        predicate, *results = _branches(operation)
        predicate = self._resolve(predicate)
        if predicate.name in self._inputs or predicate.op.type != "Const":
            return None
        return results[bool(attributes_of(predicate.op)["value"].elements[0])]

    def _require_purity(self, operation: Operation) -> None:
        if operation in self._harmless:
            return
        self._harmless.add(operation)
        if "_gradient_op_type" in operation.node_def.attr and not _has_exact_gradient(operation):
            raise refusal(operation, "it has a gradient of its own. Write it with tf.stop_gradient instead")
        waiting = list(operation.control_inputs)
        while waiting:
            other = waiting.pop()
            if ("waited for", other) in self._seen:
                continue
            self._seen.add(("waited for", other))
            if _has_effect(other):
                raise refusal(other, f"it changes state, and {operation.name!r} has a control dependency on it")
            taken = self._only_branch(other)
            sources = other.inputs if taken is None else [taken]
            waiting += [*other.control_inputs, *(tensor.op for tensor in sources if tensor.name not in self._inputs)]

    def _translate(self, operation: Operation) -> Iterator[Tensor]:
        """Yields each tensor that must be visited before it can go on."""
        context = operation._get_control_flow_context()
        if operation.type in _VARIABLES:
            self.variables.append(operation)
        elif operation.type == "Placeholder":
            raise refusal(operation, "the network needs this placeholder, and nothing feeds it. Give it a default")
        elif operation.type == "Exit":
            yield from self._translate_exit(operation, context)
        elif operation.type == "Merge" and _is_loop_variable(operation):
            yield from self._add(operation, "LoopVariable", [], context)
        elif operation.type == "Merge":
            yield from self._add(operation, "If", _branches(operation), context)
        elif _has_effect(operation) and "Assign" in operation.type:
            raise refusal(operation, "it changes a variable while the network runs")
        else:
            attributes = attributes_of(operation)
            outputs = OPERATIONS[operation.type].count_outputs(attributes)
            yield from self._add(operation, operation.type, operation.inputs, context, attributes, outputs)

    def _translate_exit(self, operation: Operation, loop: Context) -> Iterator[Tensor]:
        if loop not in self._seen:
            self._seen.add(loop)
            merges = [result.op.inputs[0].op.inputs[0].op for result in loop.loop_exits]
            variables = [merge.outputs[0] for merge in merges]
            first, following = ([merge.inputs[place] for merge in merges] for place in (0, 1))
            inputs = [loop.pivot, *variables, *first, *following]
            yield from self._add(operation, "While", inputs, loop.outer_context, {}, len(merges), loop.name)
        place = [result.op for result in loop.loop_exits].index(operation)
        guards, outer = self._scope(loop.outer_context)
        kind = "Identity" if loop.back_prop else "StopGradient"
        self.nodes.append(Node(operation.name, kind, (f"{loop.name}:{place}",), {}, 1, _named(guards), outer))

    def _add(
        self,
        operation: Operation,
        kind: str,
        inputs: Iterable[Tensor],
        context: Context,
        attributes: dict[str, Any] | None = None,
        outputs: int = 1,
        name: str | None = None,
    ) -> Iterator[Tensor]:
        sources = list(map(self._resolve, inputs))
        guards, loop = self._scope(context)
        if kind in RANDOM and loop:
            raise refusal(operation, "a random draw inside a while loop cannot be checked. Draw before the loop")
        yield from (predicate for predicate, _ in guards)
        yield from sources
        names = tuple(tensor.name for tensor in sources)
        node = Node(name or operation.name, kind, names, attributes or {}, outputs, _named(guards), loop)
        if reason := problem(node):
            raise refusal(operation, reason)
        self.nodes.append(node)

    def _scope(self, context: Context) -> tuple[list[tuple[Tensor, bool]], str | None]:
        """The branches that an operation is in, and its innermost loop."""
        guards: list[tuple[Tensor, bool]] = []
        while context is not None and not context.IsWhileContext():
            if context.IsCondContext():
                predicate = self._resolve(context.pred)
                is_settled = predicate.op.type == "Const" and predicate.name not in self._inputs
                if not is_settled:
                    guards.insert(0, (predicate, bool(context.branch)))
            context = context.outer_context
        return guards, context and context.name


def _named(guards: Iterable[tuple[Tensor, bool]]) -> tuple[Guard, ...]:
    return tuple(Guard(predicate.name, value) for predicate, value in guards)


def _require_output(tensor: Tensor) -> None:
    known = OPERATIONS.get("If" if tensor.op.type == "Merge" else tensor.op.type)
    if known and isinstance(known.outputs, int) and tensor.value_index >= known.outputs:
        raise refusal(tensor.op, f"there is no translation of its output {tensor.value_index}")


def _has_effect(operation: Operation) -> bool:
    kind = operation.type
    if kind in OPERATIONS or kind in _ALIASES or kind in _VARIABLES or kind in _PASSED_OVER:
        return False
    return operation.op_def.is_stateful or any(argument.is_ref for argument in operation.op_def.input_arg)


def _has_exact_gradient(operation: Operation) -> bool:
    """TensorFlow gives a few of its own functions a custom gradient, which is the true one computed another way."""
    frames = [frame for frame in operation.traceback or () if "custom_gradient.py" not in frame.filename]
    calls = [(Path(frame.filename).name, frame.name) for frame in frames]
    made = next((place for place, (_, function) in enumerate(calls) if function == "identity_n"), 0)
    return made > 0 and calls[made - 1] in (("nn_impl.py", "swish"), ("math_ops.py", "tanh"))


def _is_loop_variable(merge: Operation) -> bool:
    return any(tensor.op.type == "NextIteration" for tensor in merge.inputs)


def _branches(merge: Operation) -> list[Tensor]:
    """A `tf.cond`'s predicate, and its results for false and for true."""
    outer = merge._get_control_flow_context()
    results = {}
    for tensor in merge.inputs:
        context = tensor.op._get_control_flow_context()
        while context is not None and context.outer_context is not outer:
            context = context.outer_context
        if context is not None and context.IsCondContext():
            predicate = context.pred
            results[context.branch] = tensor
    if len(results) != 2:
        raise refusal(merge, "it is not part of a tf.cond that was built in this process")
    return [predicate, results[0], results[1]]
