"""Comparing a program with another implementation of its graph, one step at a time.

Each step starts from the reference's values. Rounding errors therefore do not pile up through a deep network, and a
near tie cannot send the two different ways.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from baselines_compat.tf_graphs.data import RANDOM, Graph
from baselines_compat.tf_graphs.plan import run
from baselines_compat.tf_graphs.program import Program

Arrays = Mapping[str, np.ndarray]

_RELATIVE = 1e-4  # Of a tensor's largest element.
_ABSOLUTE = 1e-6
_NUDGE = 1e-5  # A hundred roundings.
_NUDGED_RUNS = 4


class Difference(NamedTuple):
    tensor: str
    description: str


class Trial:
    """A run of all of a graph's outputs. `draws` has its random tensors, and `tensors` names all that it computed."""

    def __init__(self, graph: Graph, feeds: Arrays, variables: Mapping[str, Tensor]) -> None:
        self._program = Program(graph, list(graph.outputs))
        self._variables = {name: value.detach().cpu() for name, value in variables.items()}
        self._inputs = {name: torch.from_numpy(np.array(value)) for name, value in feeds.items()}
        self.draws: dict[str, np.ndarray] = {}
        results = self._run({})
        random = {node.tensors[0] for node in graph.nodes if node.operation in RANDOM}
        self.draws = {tensor: value for tensor, value in results.items() if tensor in random}
        self.tensors = list(results)

    def first_difference(self, reference: Arrays) -> Difference | None:
        """The reference has any of `tensors`, computed from the same draws."""
        nudged: list[Arrays] = []
        for tensor, ours in self._run(reference).items():
            theirs = reference.get(tensor)
            if theirs is None:
                continue
            if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
                return Difference(tensor, f"{ours.dtype} {ours.shape} against {theirs.dtype} {theirs.shape}")
            errors = _distance(ours, theirs)
            allowed = _tolerance(theirs)
            if (errors <= allowed).all():
                continue
            # A sum that cancels, or a long loop, magnifies rounding. It magnifies a nudge to its inputs as much.
            nudged = nudged or [self._run(reference, _nudger(seed)) for seed in range(_NUDGED_RUNS)]
            others = [results[tensor] for results in nudged if tensor in results]
            moves = [_distance(ours, other) for other in others if other.shape == ours.shape]
            allowed += max((move[np.isfinite(move)].max(initial=0) for move in moves), default=0)
            if (errors > allowed).any():
                worst = errors.argmax()
                return Difference(tensor, f"{ours.flat[worst]:.7g} against {theirs.flat[worst]:.7g}")
        return None

    def _run(self, reference: Arrays, nudge: Callable[[Tensor], Tensor] = lambda x: x) -> dict[str, np.ndarray]:
        inputs = {name: nudge(value) for name, value in self._inputs.items()}
        plan, values = self._program.start(inputs, self._variables)
        results = {tensor: values[index] for index, tensor in plan.tensors.items() if values[index] is not None}
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            for step in plan.steps:
                run([step], values)
                tensor = plan.tensors.get(step.result)
                ours = values[step.result]
                if tensor is None or not isinstance(ours, Tensor):
                    continue
                results[tensor] = ours
                if tensor in self.draws:
                    results[tensor] = values[step.result] = torch.tensor(self.draws[tensor])
                elif tensor in reference:
                    values[step.result] = nudge(torch.tensor(reference[tensor]))
        return {tensor: value.numpy() for tensor, value in results.items() if isinstance(value, Tensor)}


def _nudger(seed: int) -> Callable[[Tensor], Tensor]:
    generator = torch.Generator().manual_seed(seed)

    def nudge(x: Tensor) -> Tensor:
        if not x.is_floating_point():
            return x
        nudged = x * (1 + _NUDGE * torch.randn(x.shape, generator=generator)).to(x.dtype)
        # Whole numbers are exact, and may be cast to integers.
        return torch.where(x == x.round(), x, nudged)

    return nudge


def _tolerance(values: np.ndarray) -> float:
    if values.dtype.kind != "f":
        return 0
    relative = max(_RELATIVE, 10 * float(np.finfo(values.dtype).eps))
    return _ABSOLUTE + relative * float(np.abs(values[np.isfinite(values)]).max(initial=0))


def _distance(first: Any, second: Any) -> np.ndarray:
    """It is 0 between equal infinities and between NaNs, and infinite from those to anything else."""
    with np.errstate(invalid="ignore"):
        distance = np.nan_to_num(np.abs(first.astype(float) - second), nan=np.inf, posinf=np.inf)
    return np.where((first == second) | (np.isnan(first) & np.isnan(second)), 0, distance)
