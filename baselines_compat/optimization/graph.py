"""A recording's operations as an FX graph, which is what torch's compiler takes."""

import itertools
import operator
from typing import Any

import torch
from torch import Tensor, fx
from torch.utils._pytree import tree_map_only

from baselines_compat.optimization.recording import CannotRecord, Recording, memory_of


class Graph:
    """The module's arguments are the recording's inputs, followed by `state`: the weights, gradients and constants."""

    def __init__(self, recording: Recording) -> None:
        self._graph = fx.Graph()
        self._nodes = {id(tensor): self._graph.placeholder(f"x{n}") for n, tensor in enumerate(recording.inputs)}
        self._last_argument = next(reversed(self._nodes.values()))
        self._state_nodes: dict[tuple, fx.Node] = {}
        self.state: list[Tensor] = []
        for operation in recording.operations:
            args, kwargs = tree_map_only(Tensor, self._node_of, (operation.args, operation.kwargs))
            self._name(operation.result, self._graph.call_function(operation.function, args, kwargs))
        self._graph.output(tuple(map(self._node_of, recording.results.values())))
        self._refuse_hidden_links(recording)
        self.module = fx.GraphModule(torch.nn.Module(), self._graph)

    def _name(self, result: Any, node: fx.Node) -> None:
        if isinstance(result, Tensor):
            self._nodes[id(result)] = node
        elif result is not None:
            for index, part in enumerate(result):
                self._name(part, self._graph.call_function(operator.getitem, (node, index)))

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
