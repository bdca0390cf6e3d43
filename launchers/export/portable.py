"""Layers that stable-baselines3 lacks. This file's text goes into the models that need it, so it imports only torch."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Scaling = tuple[Any, Any, float, float]  # What to subtract, what to divide by, and the limits of the result.


class Scale(nn.Module):
    """It computes in double precision, since a feature that hardly varies has a tiny divisor."""

    mean: Tensor
    std: Tensor

    def __init__(self, mean: Any, std: Any, low: float, high: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float64))
        self.register_buffer("std", torch.tensor(std, dtype=torch.float64))
        self.limits = float(low), float(high)

    def forward(self, x: Tensor) -> Tensor:
        return ((x.double() - self.mean) / self.std).clamp(*self.limits)


class Features(nn.Module):
    """Scales observations, and passes them through any convolutions. Scalings and rows have their channels last."""

    def __init__(
        self,
        observation_space: Any,
        is_transposed: bool,
        scalings: Sequence[Scaling],
        convolutions: Sequence[tuple[int, int, int, int]],
        dense: tuple[int, int] | None,
        features_dim: int,
    ) -> None:
        super().__init__()
        self.is_transposed, self.features_dim = is_transposed, features_dim
        self.scale = nn.Sequential(*(Scale(*scaling) for scaling in scalings))
        self.cnn = nn.Sequential(*(layer for sizes in convolutions for layer in (nn.Conv2d(*sizes), nn.ReLU())))
        self.linear = nn.Sequential(nn.Linear(*dense), nn.ReLU()) if dense else nn.Sequential()

    def forward(self, x: Tensor) -> Tensor:
        x = self.scale(x.movedim(1, -1) if self.is_transposed else x).float()
        if self.cnn:
            x = self.cnn(x.movedim(-1, 1)).movedim(1, -1)
        return self.linear(x.flatten(1))


class NormedActivation(nn.Module):
    """Layer normalisation, and then an activation. Each row of `weight` is for a group of units, and any others pass.

    stable-baselines3 does not tell an activation its width, so the weights take their shape as they are loaded.
    """

    def __init__(self, activation: Callable[[], nn.Module]) -> None:
        super().__init__()
        self.activation = activation()
        self.weight = nn.Parameter(torch.empty(0, 1))
        self.bias = nn.Parameter(torch.empty(0, 1))

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *others: Any) -> None:
        for name, parameter in self.named_parameters(recurse=False):
            parameter.data = parameter.new_empty(state_dict[prefix + name].shape)
        super()._load_from_state_dict(state_dict, prefix, *others)

    def forward(self, x: Tensor) -> Tensor:
        count = self.weight.numel()
        groups = x[:, :count].unflatten(1, self.weight.shape)
        normed = functional.layer_norm(groups, self.weight.shape[1:], eps=1e-12) * self.weight + self.bias
        return self.activation(torch.cat([normed.flatten(1), x[:, count:]], 1))
