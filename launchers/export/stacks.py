"""Our branching networks as plain stacks of layers that give the same numbers, which stable-baselines3 can hold."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_NO_NORM = torch.empty(0, 1)


class Dense(NamedTuple):
    """A linear layer, and the weights of the `NormedActivation` after it."""

    weight: Tensor
    bias: Tensor
    norm_weight: Tensor = _NO_NORM
    norm_bias: Tensor = _NO_NORM


Stack = list[Dense]


def stack_of(layers: Iterable[Any]) -> Stack:
    return [
        Dense(layer.weight, layer.bias, layer.norm.weight[None], layer.norm.bias[None])
        if hasattr(layer, "norm")
        else Dense(layer.weight, layer.bias)
        for layer in layers
    ]


def hidden_sizes(stack: Stack) -> list[int]:
    return [len(layer.bias) for layer in stack[:-1]]


def dueling(advantage: Stack, value: Stack) -> Stack:
    """The two branches side by side. The last layer adds the value, and subtracts the mean advantage."""
    stack: Stack = []
    for pair in zip(advantage, value, strict=True):
        weights, *others = zip(*pair, strict=True)
        stack.append(Dense(torch.block_diag(*weights) if stack else torch.cat(weights), *map(torch.cat, others)))
    actions = len(advantage[-1].bias)
    mix = torch.cat([torch.eye(actions) - 1 / actions, torch.ones(actions, 1)], 1)
    return [*stack[:-1], Dense(mix @ stack[-1].weight, mix @ stack[-1].bias)]


def with_actions_first(critic: Stack, actions: int, action_layer: int) -> Stack:
    """For a critic that meets the action in a later layer. Extra units carry action + 1 there, which a ReLU keeps."""
    stack, lift = [], 1.0
    for layer in critic[:action_layer]:
        weight, bias = (
            torch.block_diag(layer.weight, torch.eye(actions)),
            functional.pad(layer.bias, (0, actions), value=lift),
        )
        stack.append(layer._replace(weight=weight, bias=bias))
        lift = 0.0
    joining, *later = critic[action_layer:]
    if stack:
        joining = joining._replace(bias=joining.bias - joining.weight[:, -actions:].sum(1))
    return [*stack, joining, *later]


def rescaled(stack: Stack, mean: Tensor, std: Tensor) -> Stack:
    """The stack whose output is `mean + std` times this one's."""
    return [*stack[:-1], Dense(stack[-1].weight * std, stack[-1].bias * std + mean)]
