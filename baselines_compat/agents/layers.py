"""The layers that every network is made of."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines_compat.errors import UserError

NATURE_CONVOLUTIONS = ((32, 8, 4), (64, 4, 2), (64, 3, 1))


def orthogonal(layer: Any, gain: float = math.sqrt(2)) -> Any:
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def mlp(inputs: int, sizes: Sequence[int]) -> tuple[nn.Sequential, int]:
    """Hidden layers, and the width of their output."""
    layers: list[nn.Module] = []
    for size in sizes:
        layers += [orthogonal(nn.Linear(inputs, size)), nn.Tanh()]
        inputs = size
    return nn.Sequential(*layers), inputs


class Flat(nn.Module):
    """Observations as rows of floats."""

    def __init__(self, space: Any) -> None:
        super().__init__()
        self.width = math.prod(space.shape)

    def forward(self, observations: Tensor) -> Tensor:
        return observations.reshape(len(observations), -1).float()


class Cnn(nn.Module):
    """The Nature CNN, over images with their channels last."""

    def __init__(self, space: Any) -> None:
        super().__init__()
        height, width, channels = space.shape
        self.scale = float(np.max(space.high))
        self.convolutions = nn.ModuleList()
        for filters, kernel, stride in NATURE_CONVOLUTIONS:
            self.convolutions.append(orthogonal(nn.Conv2d(channels, filters, kernel, stride)))
            height, width, channels = (height - kernel) // stride + 1, (width - kernel) // stride + 1, filters
        if min(height, width) < 1:
            raise UserError(f"Images of shape {space.shape} are too small for the CNN.")
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.width = 512
        self.dense = orthogonal(nn.Linear(height * width * channels, self.width))

    def forward(self, images: Tensor) -> Tensor:
        first: Any = self.convolutions[0]
        # Scaling the few weights is cheaper than scaling the many pixels.
        x = functional.conv2d(images.permute(0, 3, 1, 2).float(), first.weight / self.scale, first.bias, first.stride)
        for convolution in list(self.convolutions)[1:]:
            x = convolution(x.relu_())
        return self.dense(x.relu_().permute(0, 2, 3, 1).flatten(1)).relu_()
