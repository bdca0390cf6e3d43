"""From encoded observations to rows of `width` features. Images come with their channels last."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines_compat.agents.architecture import NATURE, Architecture
from baselines_compat.agents.networks.encoder import Encoder
from baselines_compat.agents.networks.layers import Dense, Init, Weighted, glorot, orthogonal
from baselines_compat.errors import UserError


def _pad_same(x: Tensor, kernel: int, stride: int, value: float = 0) -> Tensor:
    """TensorFlow's SAME padding, which puts any odd pixel at the end."""
    totals = [max(kernel - (size % stride or stride), 0) for size in (x.shape[3], x.shape[2])]
    return functional.pad(x, [part for total in totals for part in (total // 2, total - total // 2)], value=value)


def _rows(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).flatten(1)


def _image_shape(encoder: Encoder) -> tuple[int, ...]:
    if len(encoder.shape) != 3:
        raise UserError(f"A CNN needs images of shape (height, width, channels), not {encoder.shape}.")
    return encoder.shape


class Convolution(Weighted):
    def __init__(self, channels: int, filters: int, kernel: int, stride: int, init: Init, same: bool = False) -> None:
        super().__init__((filters, channels, kernel, kernel), init)
        self.weight.data = torch.empty(self.weight.shape, memory_format=torch.channels_last)
        self.kernel, self.stride, self._same = kernel, stride, same

    def shrink(self, size: int) -> int:
        return (size - (1 if self._same else self.kernel)) // self.stride + 1

    def forward(self, x: Tensor, gain: float = 1) -> Tensor:
        if self._same:
            x = _pad_same(x, self.kernel, self.stride)
        return functional.conv2d(x, self.weight if gain == 1 else self.weight * gain, self.bias, self.stride)


class Flat(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.width = math.prod(encoder.shape)

    def forward(self, x: Tensor) -> Tensor:
        return x if x.ndim == 2 else x.reshape(len(x), -1)


class Cnn(nn.Module):
    """The default is the network of DQN's Nature paper."""

    def __init__(
        self, encoder: Encoder, convs: Sequence[Sequence[int]] = NATURE, dense: int = 512, pad: str = "VALID"
    ) -> None:
        super().__init__()
        height, width, channels = _image_shape(encoder)
        self._gain, self.convolutions = encoder.gain, nn.ModuleList()
        for filters, kernel, stride in convs:
            layer = Convolution(channels, filters, kernel, stride, orthogonal() if dense else glorot, pad == "SAME")
            self.convolutions.append(layer)
            height, width, channels = layer.shrink(height), layer.shrink(width), filters
        if min(height, width) < 1:
            raise UserError(f"Images of shape {encoder.shape} are too small for the CNN.")
        self.width = dense or height * width * channels
        self.dense = Dense(height * width * channels, dense, orthogonal()) if dense else None

    def forward(self, images: Tensor) -> Tensor:
        x, gain = images.permute(0, 3, 1, 2), self._gain
        for convolution in self.convolutions:
            x, gain = convolution.forward(x, gain).relu_(), 1
        return _rows(x) if self.dense is None else self.dense.forward(_rows(x)).relu_()


class ImpalaCnn(nn.Module):
    """At each depth, a convolution, a pooling and two residual blocks."""

    def __init__(self, encoder: Encoder, depths: Sequence[int] = (16, 32, 32)) -> None:
        super().__init__()
        height, width, channels = _image_shape(encoder)
        self._gain, self.convolutions, self.width = encoder.gain, nn.ModuleList(), 256
        for depth in depths:
            self.convolutions.extend(Convolution(n, depth, 3, 1, glorot, same=True) for n in [channels] + [depth] * 4)
            height, width, channels = -(-height // 2), -(-width // 2), depth
        self.dense = Dense(height * width * channels, self.width, glorot, "relu")

    def forward(self, images: Tensor) -> Tensor:
        x, layers = images.permute(0, 3, 1, 2) * self._gain, iter(self.convolutions)
        for entry in layers:
            x = functional.max_pool2d(_pad_same(entry(x), 3, 2, -math.inf), 3, 2)
            for _ in range(2):
                first, second = next(layers), next(layers)
                x = x + second(first(x.relu()).relu())
        return self.dense(_rows(x.relu()))


class Custom(nn.Module):
    """A user's module, which is made from the shape of an observation."""

    def __init__(self, module: Callable[..., nn.Module], encoder: Encoder, **kwargs: Any) -> None:
        super().__init__()
        self._gain, self.module = encoder.gain, module(encoder.shape, **kwargs)
        with torch.no_grad():
            self.width = self.forward(torch.zeros(2, *encoder.shape)).shape[1]

    def forward(self, x: Tensor) -> Tensor:
        return self.module(x * self._gain).flatten(1)


NAMED: dict[str | None, Callable[..., Any]] = {None: Flat, "cnn": Cnn, "impala_cnn": ImpalaCnn}


def extractor_for(encoder: Encoder, architecture: Architecture) -> Any:
    chosen = architecture.extractor
    make = functools.partial(Custom, chosen) if callable(chosen) else NAMED[chosen]
    return make(encoder, **architecture.extractor_kwargs)
