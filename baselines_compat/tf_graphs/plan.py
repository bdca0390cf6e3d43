"""From a graph to a list of calls on numbered values.

What depends on constants alone is computed here. What depends on shapes too stays on the CPU, and is remembered.
"""

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.data import Graph, Node, Variable
from baselines_compat.tf_graphs.fusion import Fusion, Raw
from baselines_compat.tf_graphs.operations import OPERATIONS
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES
from baselines_compat.tf_graphs.operations.shapes import MEASURES

_REMEMBERED_SHAPES = 8


class FailedOperation(UserError):
    def __init__(self, message: str, node: str = "") -> None:
        super().__init__(message)
        self.node = node


class Step(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[int, ...]
    result: int
    node: Node


class Plan(NamedTuple):
    values: list[Any]  # The constants, among blanks.
    inputs: dict[str, int]
    variables: dict[str, int]
    steps: list[Step]
    outputs: list[int]
    tensors: dict[int, str]  # The values that are tensors of the graph.


def run(steps: Iterable[Step], values: Any) -> None:
    for function, arguments, result, node in steps:
        try:
            values[result] = function(*[values[index] for index in arguments])
        except (RuntimeError, LookupError, ValueError, TypeError, ArithmeticError) as error:
            if isinstance(error, FailedOperation | torch.OutOfMemoryError):
                raise
            message = f"The network's {node.operation} operation {node.name!r} failed: {error}"
            raise FailedOperation(message, node.name) from error


def make_plan(graph: Graph, outputs: Sequence[str], device: torch.device) -> Plan:
    # A constant that is made in inference mode could never take part in training.
    with torch.inference_mode(False):
        return _Planner(graph, outputs, device).plan()


class _Loop(NamedTuple):
    variables: tuple[int, ...]
    captured: tuple[int, ...]
    test: list[Step]
    condition: int
    body: list[Step]
    results: tuple[int, ...]

    def run(self, *arguments: Any) -> tuple[Any, ...]:
        values = dict(zip(self.variables + self.captured, arguments, strict=True))
        while True:
            run(self.test, values)
            if not values[self.condition]:
                return tuple(values[index] for index in self.variables)
            run(self.body, values)
            values.update(zip(self.variables, [values[index] for index in self.results], strict=True))


class _Planner:
    def __init__(self, graph: Graph, outputs: Sequence[str], device: torch.device) -> None:
        self._graph = graph
        self._outputs = [graph.outputs[name] for name in outputs]
        self._device = device
        self._nodes, self._needed = graph.reach(outputs)
        self._values: list[Any] = []
        self._index: dict[str | Raw, int] = {}
        self._constant: set[int] = set()
        self._on_host: set[int] = set()
        self._steps: dict[str | None, list[Step]] = defaultdict(list)  # By loop.
        self._maker: dict[int, Node] = {}
        self._converted: dict[tuple[int, bool], int] = {}
        self._fusion = Fusion(graph, self._nodes, self._outputs, self._constant_value)

    def plan(self) -> Plan:
        graph = self._graph
        variables = {
            name: self._source(name, "Variable", _old_view(variable))
            for name, variable in graph.variables.items()
            if name in self._needed
        }
        inputs = {
            name: self._source(tensor, "Input", operator.methodcaller("to", TORCH_DTYPES[dtype]))
            for name, (tensor, dtype, _) in graph.inputs.items()
            if tensor in self._needed and tensor not in self._index
        }
        for node in self._nodes:
            self._add(node)
        outputs = [self._output(self._index[tensor]) for tensor in self._outputs]
        tensors = {index: name for name, index in self._index.items() if isinstance(name, str)}
        return Plan(self._values, inputs, variables, _pruned(self._steps[None], outputs), outputs, tensors)

    def _constant_value(self, tensor: str) -> Tensor | None:
        return self._values[self._index[tensor]]

    def _blank(self, node: Node) -> int:
        self._maker[len(self._values)] = node
        self._values.append(None)
        return len(self._values) - 1

    def _source(self, tensor: str, kind: str, read: Callable[[Tensor], Tensor] | None) -> int:
        node = Node(tensor, kind)
        raw = self._index[Raw(tensor)] = self._blank(node)
        self._index[tensor] = raw if read is None else self._call(node, read, [raw])
        return raw

    def _call(self, node: Node, function: Callable[..., Any], arguments: Sequence[int], on_host: bool = False) -> int:
        result = self._blank(node)
        if on_host:
            self._on_host.add(result)
            # A branch that is never taken may hold nonsense.
            if self._constant.issuperset(arguments) and not (node.guards and arguments):
                run([Step(function, tuple(arguments), result, node)], self._values)
                self._constant.add(result)
                return result
            function = functools.lru_cache(_REMEMBERED_SHAPES)(torch.inference_mode(False)(function))
        if node.guards:
            function = functools.partial(_guarded, function, tuple(guard.value for guard in node.guards))
            arguments = [*(self._argument(guard.predicate, static=True) for guard in node.guards), *arguments]
        self._steps[node.loop].append(Step(function, tuple(arguments), result, node))
        return result

    def _argument(self, tensor: str | Raw, static: bool = False) -> int:
        return self._convert(self._index[tensor], static)

    def _convert(self, index: int, static: bool = False) -> int:
        """A value as Python's numbers, or else on the device."""
        on_host = index in self._on_host
        if not static and not (on_host and self._device.type != "cpu"):
            return index
        if (index, static) not in self._converted:
            function = _numbers if static else operator.methodcaller("to", self._device)
            maker = Node("", "Const") if index in self._constant else self._maker[index]
            self._converted[index, static] = self._call(maker, function, [index], on_host)
        return self._converted[index, static]

    def _output(self, index: int) -> int:
        """The caller may write into an output, so it gets a copy of what we keep."""
        return self._call(Node("", "Output"), torch.clone, [self._convert(index)]) if index in self._on_host else index

    def _add(self, node: Node) -> None:
        if node.operation == "LoopVariable":
            result = self._blank(node)
        elif node.operation == "While":
            result = self._add_loop(node)
        elif fused := self._fusion.call_for(node):
            result = self._call(node, fused.function, [self._argument(tensor) for tensor in fused.inputs])
        else:
            result = self._add_operation(node)
        if node.operation == "LoopVariable" or (node.operation != "While" and OPERATIONS[node.operation].outputs == 1):
            self._index[node.tensors[0]] = result
            return
        for place, tensor in enumerate(node.tensors):
            if tensor in self._needed and tensor not in self._index:
                self._index[tensor] = self._call(node, operator.itemgetter(place), [result], result in self._on_host)

    def _add_operation(self, node: Node) -> int:
        operation = OPERATIONS[node.operation]
        function = operation.function
        if operation.on_device:
            function = functools.partial(function, self._device)
        if node.attributes:
            function = functools.partial(function, **node.attributes)
        indices = [self._index[tensor] for tensor in node.inputs]
        if node.operation in MEASURES and not self._constant.issuperset(indices):
            result = self._call(node, function, indices)
            self._on_host.add(result)
            return result
        on_host = self._on_host.issuperset(indices) and not operation.on_device
        static = {place % len(indices) for place in operation.static}
        arguments = [
            index if on_host and place not in static else self._convert(index, place in static)
            for place, index in enumerate(indices)
        ]
        return self._call(node, function, arguments, on_host)

    def _add_loop(self, node: Node) -> int:
        condition, *others = map(self._argument, node.inputs)
        count = node.outputs
        variables, first, results = (tuple(others[start : start + count]) for start in (0, count, 2 * count))
        steps = _pruned(self._steps[node.name], [condition, *results])
        test = _pruned(steps, [condition])
        tested = {step.result for step in test}
        body = [step for step in steps if step.result not in tested]
        used = {condition, *results, *(index for step in steps for index in step.arguments)}
        captured = tuple(used.difference(variables, (step.result for step in steps)))
        return self._call(node, _Loop(variables, captured, test, condition, body, results).run, first + captured)


def _pruned(steps: Sequence[Step], results: Iterable[int]) -> list[Step]:
    needed = set(results)
    kept = []
    for step in reversed(steps):
        if step.result in needed:
            kept.append(step)
            needed.update(step.arguments)
    return kept[::-1]


def _old_view(variable: Variable) -> Callable[[Tensor], Tensor] | None:
    if variable.layout == "kernel":
        return operator.methodcaller("permute", variable.old_axes)
    return operator.methodcaller("view", variable.shape) if variable.layout == "flat" else None


def _guarded(function: Callable[..., Any], branches: tuple[bool, ...], *arguments: Any) -> Any:
    return function(*arguments[len(branches) :]) if arguments[: len(branches)] == branches else None


def _numbers(tensor: Tensor) -> Any:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return frozen(tensor.tolist())
