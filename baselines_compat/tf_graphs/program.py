"""Running a translated graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.data import Graph, Variable
from baselines_compat.tf_graphs.plan import Plan, make_plan, run

_CPU = torch.device("cpu")


def parameter(variable: Variable, old_array: np.ndarray) -> nn.Parameter:
    """A variable's parameter, from its value in TensorFlow's layout."""
    value = torch.from_numpy(variable.stored(old_array))
    if variable.layout == "kernel" and value.ndim == 4:
        value = torch.empty_like(value, memory_format=torch.channels_last).copy_(value)
    return nn.Parameter(value, requires_grad=variable.trainable and value.is_floating_point())


class Program:
    """Some outputs of a graph, as a differentiable function of its inputs and of its variables in their layouts."""

    def __init__(self, graph: Graph, outputs: Sequence[str]) -> None:
        if unknown := [name for name in outputs if name not in graph.outputs]:
            raise UserError(f"The graph has no output {unknown[0]!r}. It has {', '.join(graph.outputs)}.")
        self.graph = graph
        self.outputs = tuple(outputs)
        self._plans: dict[torch.device, Plan] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.graph, self.outputs)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Program":
        return self

    def __call__(self, inputs: Mapping[str, Tensor], variables: Mapping[str, Tensor]) -> list[Tensor]:
        plan, values = self.start(inputs, variables)
        run(plan.steps, values)
        return [values[index] for index in plan.outputs]

    def start(self, inputs: Mapping[str, Tensor], variables: Mapping[str, Tensor]) -> tuple[Plan, list[Any]]:
        """The plan for the arguments' device, and its values before the first step."""
        some = next(iter((inputs or variables).values()), None)
        device = _CPU if some is None else some.device
        if device not in self._plans:
            self._plans[device] = make_plan(self.graph, self.outputs, device)
        plan = self._plans[device]
        values = plan.values.copy()
        for kind, given, indices in (("input", inputs, plan.inputs), ("variable", variables, plan.variables)):
            try:
                for name, index in indices.items():
                    values[index] = given[name]
            except KeyError:
                wanted = ", ".join(self.outputs)
                raise UserError(f"The network needs its {kind} {name!r} to compute {wanted}, and has none.") from None
        return plan, values
