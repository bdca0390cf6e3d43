"""What all translated networks share: the graph's variables, and parts that compute some of its outputs."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from torch import Tensor, nn

from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import SMALL_LAYER, Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.encoder import Encoder, add_to_sums
from baselines_compat.parallel.world import World
from baselines_compat.tf_graphs.blueprint import Blueprint
from baselines_compat.tf_graphs.program import Program, parameter


def old_views(blueprint: Blueprint, weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Every variable under TensorFlow's name and in its layout, as views that write through to a network's weights."""
    variables = blueprint.graph.variables.items()
    return {name: variable.old_view(weights[f"stored.{index}"]) for index, (name, variable) in enumerate(variables)}


class RawEncoder(Encoder):
    """The graph encodes observations itself, with any running statistics that it has."""

    def __init__(self, space: Space, statistics: list[nn.Parameter]) -> None:
        super().__init__(space, Architecture())
        self.shape = tuple(space.shape)
        self._statistics = statistics

    def count(self, observations: Tensor, world: World) -> None:
        if self._statistics:
            add_to_sums([part.data for part in self._statistics], observations.unbind(1), world)

    def forward(self, observations: Tensor) -> Tensor:
        return observations


class Part(nn.Module):
    """Some of a network's outputs, and all the variables that they need. It trains only those of its group."""

    def __init__(self, network: "Translated", outputs: Iterable[str], group: str = "") -> None:
        super().__init__()
        self.blueprint = network.blueprint
        self.variables = {name: network.variables[name] for name in self.blueprint.graph.variables_of(outputs)}
        self.needed = nn.ParameterList(self.variables.values())
        self._group = group
        self._programs: dict[tuple[str, ...], Program] = {}

    def members(self, group: str) -> list[nn.Parameter]:
        return [self.variables[name] for name in self.blueprint.groups.get(group, ()) if name in self.variables]

    def parameters(self, recurse: bool = True) -> Iterator[nn.Parameter]:
        return iter(self.members(self._group))

    def noisy_parameters(self) -> list[nn.Parameter]:
        return self.members("noisy")

    def compute(self, *outputs: str, **inputs: Tensor) -> list[Tensor]:
        if outputs not in self._programs:
            self._programs[outputs] = Program(self.blueprint.graph, outputs)
        return self._programs[outputs](inputs, self.variables)

    def compute_prefixed(self, prefix: str, outputs: Iterable[str], inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """For outputs and inputs whose names in the graph all start with the prefix."""
        prefixed = {prefix + name: rows for name, rows in inputs.items()}
        return self.compute(*(prefix + name for name in outputs), **prefixed)


class Translated(Network):
    """`variables` has the graph's by their names. They start at zero, since only TensorFlow can draw them."""

    def _make_layers(self, architecture: Architecture) -> None:
        assert isinstance(architecture.blueprint, Blueprint)
        blueprint = self.blueprint = architecture.blueprint
        graph = blueprint.graph
        self.variables = {
            name: parameter(variable, np.zeros(variable.shape, variable.dtype))
            for name, variable in graph.variables.items()
        }
        learnt = set(graph.variables_of(graph.outputs)) - blueprint.targets.keys()
        for name, variable in self.variables.items():
            variable.requires_grad_(variable.requires_grad and name in learnt)
        self.stored = nn.ParameterList(self.variables.values())
        if blueprint.encoding == "raw":
            statistics = [self.variables[name] for name in blueprint.groups.get("statistics", ())]
            self.encoder = RawEncoder(self.observation_space, statistics)
        elif blueprint.encoding == "scaled":
            self.encoder = Encoder(self.observation_space, dataclasses.replace(architecture, extractor="graph"))
        # As plain attributes, so that a variable is saved once, however many parts need it.
        vars(self).update(self._make_parts())

    def _make_parts(self) -> dict[str, Part]:
        raise NotImplementedError

    def labelled_parameters(self) -> Iterable[tuple[str, nn.Parameter]]:
        return self.variables.items()

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        targets = self.blueprint.targets
        online, target = (nn.ParameterList(map(self.variables.get, side)) for side in (targets.values(), targets))
        return [(online, target)]

    @functools.cached_property
    def is_small(self) -> bool:
        """Whether the arithmetic is not worth several threads, or a GPU."""
        shapes = [variable.shape for variable in self.blueprint.graph.variables.values()]
        return all(len(shape) <= 3 and math.prod(shape) <= SMALL_LAYER for shape in shapes)
