"""Convolutions and poolings. Channels that are last stay last in memory, so changing the order of axes is free."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.tf_graphs.operations.operation import Ints, Operation
from baselines_compat.tf_graphs.operations.shapes import pad

Format = Literal["NHWC", "NCHW", "NDHWC", "NCDHW"]
Padding = Literal["SAME", "VALID", "EXPLICIT"]

_CONVOLUTIONS = {4: functional.conv2d, 5: functional.conv3d}
_TRANSPOSED = {4: functional.conv_transpose2d, 5: functional.conv_transpose3d}
_MAX_POOLS: dict[int, Any] = {4: functional.max_pool2d, 5: functional.max_pool3d}
_MEAN_POOLS = {4: functional.avg_pool2d, 5: functional.avg_pool3d}


def channels_first(x: Tensor, data_format: str) -> Tensor:
    return x.movedim(-1, 1) if data_format[-1] == "C" else x


def as_format(x: Tensor, data_format: str) -> Tensor:
    return x.movedim(1, -1) if data_format[-1] == "C" else x


def _spatial(values: Sequence[Any], data_format: str) -> tuple[Any, ...]:
    return tuple(values[1:-1] if data_format[-1] == "C" else values[2:])


class Window(NamedTuple):
    """How a kernel slides. Strides, dilations and explicit paddings are for the spatial axes alone."""

    data_format: str
    padding: str
    strides: Ints
    dilations: Ints
    explicit: tuple[Ints, ...]

    @classmethod
    def of(
        cls, data_format: str, padding: str, strides: Ints, dilations: Ints = (), explicit_paddings: Ints = ()
    ) -> "Window":
        pairs = list(zip(explicit_paddings[::2], explicit_paddings[1::2], strict=True))
        dilations = dilations or (1,) * len(strides)
        return cls(data_format, padding, *(_spatial(values, data_format) for values in (strides, dilations, pairs)))

    def margins(self, sizes: Sequence[int], kernel: Sequence[int]) -> tuple[Ints, ...]:
        """The padding before and after each axis. SAME puts any odd pixel at the end."""
        if self.padding != "SAME":
            return self.explicit or ((0, 0),) * len(sizes)
        axes = zip(sizes, kernel, self.strides, self.dilations, strict=True)
        totals = [max((width - 1) * gap + 1 - (size % stride or stride), 0) for size, width, stride, gap in axes]
        return tuple((total // 2, total - total // 2) for total in totals)


def convolve(window: Window, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The weight is in torch's layout."""
    x = channels_first(x, window.data_format)
    margins = window.margins(x.shape[2:], weight.shape[2:])
    before, after = zip(*margins, strict=True)
    if before != after:
        x = pad(x, margins)
        before = (0,) * len(before)
    y = _CONVOLUTIONS[x.ndim](x, weight, bias, window.strides, before, window.dilations, x.shape[1] // weight.shape[1])
    return as_format(y, window.data_format)


def _weight(kernel: Tensor) -> Tensor:
    return kernel.movedim((-1, -2), (0, 1))


def _plain(window: Window, x: Tensor, kernel: Tensor) -> Tensor:
    return convolve(window, x, _weight(kernel))


def _depthwise(window: Window, x: Tensor, kernel: Tensor) -> Tensor:
    return convolve(window, x, _weight(kernel.flatten(2).unsqueeze(2)))


def _transposed(window: Window, shape: Ints, kernel: Tensor, x: Tensor) -> Tensor:
    """The gradient of a convolution with respect to its input, which has this shape."""
    x = channels_first(x, window.data_format)
    sizes = shape if len(shape) < x.ndim else _spatial(shape, window.data_format)
    y = _TRANSPOSED[x.ndim](x, _weight(kernel), stride=window.strides, dilation=window.dilations)
    axes = zip(window.margins(sizes, kernel.shape[:-2]), sizes, y.shape[2:], strict=True)
    # Negative padding crops.
    margins = tuple((-before, size + before - full) for (before, _), size, full in axes)
    return as_format(pad(y, margins), window.data_format)


def _in_2d(convolution: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """A convolution that takes its window as TensorFlow's attributes."""

    def apply(
        *inputs: Any, data_format: Format, padding: Padding, strides: Ints, dilations: Ints, explicit_paddings: Ints
    ) -> Tensor:
        return convolution(Window.of(data_format, padding, strides, dilations, explicit_paddings), *inputs)

    return apply


def _in_3d(convolution: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The same for volumes, which have no explicit paddings."""

    def apply(*inputs: Any, data_format: Format, padding: Padding, strides: Ints, dilations: Ints) -> Tensor:
        return convolution(Window.of(data_format, padding, strides, dilations), *inputs)

    return apply


def _pooled(ksize: Ints, strides: Ints, data_format: str) -> Ints:
    kernel = _spatial(ksize, data_format)
    if math.prod(ksize + strides) != math.prod(kernel + _spatial(strides, data_format)):
        raise ValueError("pooling across channels or across the batch is not translated")
    return kernel


def max_pool2d(
    x: Tensor, *, data_format: Format, padding: Padding, strides: Ints, ksize: Ints, explicit_paddings: Ints
) -> Tensor:
    window = Window.of(data_format, padding, strides, (), explicit_paddings)
    kernel = _pooled(ksize, strides, data_format)
    x = channels_first(x, data_format)
    if padding != "VALID":
        x = pad(x, window.margins(x.shape[2:], kernel), -math.inf)
    return as_format(_MAX_POOLS[x.ndim](x, kernel, window.strides), data_format)


def max_pool3d(x: Tensor, *, data_format: Format, padding: Padding, strides: Ints, ksize: Ints) -> Tensor:
    return max_pool2d(x, data_format=data_format, padding=padding, strides=strides, ksize=ksize, explicit_paddings=())


def mean_pool(x: Tensor, *, data_format: Format, padding: Padding, strides: Ints, ksize: Ints) -> Tensor:
    """The padding does not count towards a mean."""
    window = Window.of(data_format, padding, strides)
    kernel = _pooled(ksize, strides, data_format)
    x = channels_first(x, data_format)
    pool = _MEAN_POOLS[x.ndim]
    if padding == "VALID":
        return as_format(pool(x, kernel, window.strides), data_format)
    margins = window.margins(x.shape[2:], kernel)
    share = pool(pad(torch.ones_like(x[:1, :1]), margins), kernel, window.strides)
    return as_format(pool(pad(x, margins), kernel, window.strides) / share, data_format)


OPERATIONS = {
    "AvgPool": Operation(mean_pool),
    "AvgPool3D": Operation(mean_pool),
    "Conv2D": Operation(_in_2d(_plain), 2),
    "Conv2DBackpropInput": Operation(_in_2d(_transposed), 3, static=(0,)),
    "Conv3D": Operation(_in_3d(_plain), 2),
    "Conv3DBackpropInputV2": Operation(_in_3d(_transposed), 3, static=(0,)),
    "DepthwiseConv2dNative": Operation(_in_2d(_depthwise), 2),
    "MaxPool": Operation(max_pool2d),
    "MaxPool3D": Operation(max_pool3d),
}
