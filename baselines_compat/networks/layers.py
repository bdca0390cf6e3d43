"""Stacks of linear layers, with the activations and the first weights that the old libraries used."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines_compat.networks import products
from baselines_compat.networks.architecture import SMALL_LAYER
from baselines_compat.networks.module import Linear, Module

Initializer = Callable[[Tensor], object]

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "tanh": torch.tanh,
    "relu": torch.relu,
    "sigmoid": torch.sigmoid,
    "leaky_relu": functools.partial(functional.leaky_relu, negative_slope=0.2),
    "swish": functional.silu,
    **{name: getattr(functional, name) for name in ("elu", "selu", "relu6", "softplus", "softsign")},
    "identity": torch.clone,
}

glorot: Initializer = nn.init.xavier_uniform_
near_zero: Initializer = functools.partial(nn.init.uniform_, a=-3e-3, b=3e-3)


def orthogonal(gain: float = math.sqrt(2)) -> Initializer:
    return functools.partial(_orthogonal, gain=gain)


def _orthogonal(weight: Tensor, gain: float) -> None:
    # torch cannot fill a convolution's weight in place while its channels come last.
    weight.copy_(nn.init.orthogonal_(torch.empty(weight.shape), gain))


def unit_rows(gain: float) -> Initializer:
    """Normal weights, scaled so that those of each output have the norm `gain`."""
    return functools.partial(_unit_rows, gain=gain)


def _unit_rows(weight: Tensor, gain: float) -> None:
    weight.copy_(gain * functional.normalize(torch.randn(weight.shape)))


@torch.no_grad()
def initialize(layer: nn.Linear | nn.Conv2d, initializer: Initializer) -> None:
    assert layer.bias is not None
    initializer(layer.weight)
    layer.bias.zero_()


class Initialized(Module):
    """A module that draws its own first weights. That is a separate step, which loading a model skips."""

    def initialize_weights(self) -> None:
        raise NotImplementedError


class LargeLinear(Linear):
    """A linear layer whose arithmetic outweighs torch's overhead."""

    def forward(self, x: Tensor) -> Tensor:
        return products.linear(x, self.weight, self.bias)


def linear_layer(inputs: int, outputs: int) -> Linear:
    return (LargeLinear if inputs * outputs > SMALL_LAYER else Linear)(inputs, outputs)


class NormedLinear(Linear):
    """A linear layer, followed by layer normalisation."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.norm = nn.LayerNorm(outputs, eps=1e-12)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(super().forward(x))


def without_norms(module: nn.Module) -> list[nn.Parameter]:
    """Its parameters, apart from those of layer norms."""
    return [part for name, part in module.named_parameters() if ".norm." not in name]


class Head(NamedTuple):
    """A last layer, which has no activation."""

    outputs: int
    initializer: Initializer


class Mlp(Initialized, nn.ModuleList):
    """Hidden layers of the given sizes, then any head. A critic's `actions` join the input of `action_layer`."""

    def __init__(
        self,
        inputs: int,
        sizes: Sequence[int],
        initializer: Initializer,
        activation: str,
        layer_norm: bool = False,
        head: Head | None = None,
        actions: int = 0,
        action_layer: int = 0,
    ) -> None:
        super().__init__()
        self.width = inputs
        self._depth = len(sizes)
        self._activation = ACTIVATIONS[activation]
        self._action_layer = min(action_layer, self._depth) if actions else None
        self._initializers: list[Initializer] = []
        hidden_layer = NormedLinear if layer_norm else linear_layer
        for size in sizes:
            self._add(hidden_layer, size, initializer, actions)
        if head is not None:
            self._add(linear_layer, head.outputs, head.initializer, actions)

    def _add(self, layer: Callable[[int, int], Linear], outputs: int, initializer: Initializer, actions: int) -> None:
        inputs = self.width + actions if len(self) == self._action_layer else self.width
        self.append(layer(inputs, outputs))
        self._initializers.append(initializer)
        self.width = outputs

    def initialize_weights(self) -> None:
        for layer, initializer in zip(self, self._initializers, strict=True):
            assert isinstance(layer, nn.Linear)
            initialize(layer, initializer)

    def forward(self, x: Tensor, actions: Tensor | None = None) -> Tensor:
        for index, layer in enumerate(self):
            if actions is not None and index == self._action_layer:
                x = torch.cat([x, actions], -1)
            x = layer(x)
            if index < self._depth:
                x = self._activation(x)
        return x
