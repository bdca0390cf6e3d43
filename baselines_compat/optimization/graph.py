"""A recording's operations as an FX graph, which is what torch's compiler takes."""

import itertools
from typing import Any

import torch
from torch import Tensor, fx
from torch.utils._pytree import tree_map_only

from baselines_compat.optimization.recording import CannotRecord, Operation, Recording, memory_of

aten = torch.ops.aten
# A matrix product of up to so many terms is written as a sum, which the compiler merges with the loops around it.
_FEW_TERMS = 40_000


class Graph:
    """The module's arguments are the recording's inputs, followed by `state`: the weights, gradients and constants."""

    def __init__(self, recording: Recording) -> None:
        self._graph = fx.Graph()
        self._nodes = {id(tensor): self._graph.placeholder(f"x{n}") for n, tensor in enumerate(recording.inputs)}
        self._last_argument = next(reversed(self._nodes.values()))
        self._state_nodes: dict[tuple, fx.Node] = {}
        self.state: list[Tensor] = []
        for operation in recording.operations:
            self._name(operation.result, self._call(operation))
        self._graph.output(tuple(map(self._node_of, recording.results.values())))
        self._refuse_hidden_links(recording)
        self.module = fx.GraphModule(torch.nn.Module(), self._graph)

    def _call(self, operation: Operation) -> fx.Node:
        call = self._graph.call_function
        args, kwargs = tree_map_only(Tensor, self._node_of, (operation.args, operation.kwargs))
        is_product = operation.name in ("mm", "addmm") and not kwargs
        if not is_product or operation.result.numel() * len(operation.args[-1]) > _FEW_TERMS:
            return call(operation.function, args, kwargs)
        *bias, left, right = args
        terms = call(aten.mul.Tensor, (call(aten.unsqueeze.default, (left, 2)), right))
        product = call(aten.sum.dim_IntList, (terms, [1]))
        return call(aten.add.Tensor, (product, *bias)) if bias else product

    def _name(self, result: Any, node: fx.Node) -> None:
        if isinstance(result, Tensor):
            self._nodes[id(result)] = node
        elif result is not None:
            for index, part in enumerate(result):
                self._name(part, fx.Proxy(node)[index].node)

    def _node_of(self, tensor: Tensor) -> fx.Node:
        if id(tensor) in self._nodes:
            return self._nodes[id(tensor)]
        place = (tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype)
        if place not in self._state_nodes:
            with self._graph.inserting_after(self._last_argument):
                self._last_argument = self._state_nodes[place] = self._graph.placeholder(f"state{len(self.state)}")
            self.state.append(tensor.detach())
        return self._state_nodes[place]

    def _refuse_hidden_links(self, recording: Recording) -> None:
        """The compiler takes it that no argument shares memory with another tensor that changes."""
        made = [operation.result for operation in recording.operations if operation.makes_memory]
        if memory_of(self.state) & memory_of([recording.inputs, made]):
            raise CannotRecord("a tensor was reached through its memory")
        changed = memory_of(recording.changed)
        spans = sorted(_span(tensor) for tensor in self.state if memory_of(tensor) <= changed)
        if any(end > start for (_, end), (start, _) in itertools.pairwise(spans)):
            raise CannotRecord("tensors that change overlap")


def _span(tensor: Tensor) -> tuple[int, int]:
    """The addresses at which its memory starts and ends."""
    elements = 1 + sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.data_ptr(), tensor.data_ptr() + elements * tensor.element_size()
