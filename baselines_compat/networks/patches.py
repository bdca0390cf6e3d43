"""Convolving each distinct patch of a batch only once.

Most of an Atari screen is the same from frame to frame, and much is plain background. A feature map is therefore kept
as a table of its distinct pixels, and each place has a row's number. The sums are a convolution's, in another order.
A script's own CNN gets this too if its frames are bytes, and each convolution is square, has VALID padding and is
followed by an activation.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils._python_dispatch import _get_current_dispatch_mode

from baselines_compat.support import compiled

# With more distinct patches than this share, gathering them costs more than it saves.
_MOST_DISTINCT = 0.65


class Layer(NamedTuple):
    """A convolution with a square kernel and no padding."""

    weight: Tensor
    bias: Tensor | None
    stride: int
    activation: Callable[[Tensor], Tensor] = Tensor.relu_


def convolve_bytes(images: Tensor, scale: Callable[[Tensor], Tensor], layers: Sequence[Layer]) -> tuple[Tensor, int]:
    """The result of as many layers as have few distinct patches, and their number. Channels are last.

    `scale` turns bytes into floats, and must treat every place and channel alike.
    """
    is_possible = layers and compiled.pixels and images.is_cpu and images.dtype == torch.uint8 and not _is_traced()
    if not (is_possible and (found := _distinct(images.contiguous().numpy(), layers[0]))):
        return scale(images), 0
    patches, numbers = found
    pixels = _apply(layers[0], scale(torch.from_numpy(patches)))
    done = 1
    while done < len(layers) and (found := _distinct(numbers[..., None], layers[done])):
        patches, numbers = found
        pixels = _apply(layers[done], _rows(pixels, patches).view(len(patches), -1))
        done += 1
    return _rows(pixels, numbers).view(*numbers.shape, -1), done


def _is_traced() -> bool:
    """A trace or an export sees only torch's operations, and would take this batch's patches for constants."""
    return torch.jit.is_tracing() or torch.compiler.is_compiling() or _get_current_dispatch_mode() is not None


def _rows(table: Tensor, numbers: np.ndarray) -> Tensor:
    return table.index_select(0, torch.from_numpy(numbers.ravel()).long())


def _apply(layer: Layer, patches: Tensor) -> Tensor:
    return layer.activation(functional.linear(patches, layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias))


def _distinct(images: np.ndarray, layer: Layer) -> tuple[np.ndarray, np.ndarray] | None:
    """The distinct patches as rows, and the row for each place of the layer's output."""
    kernel, stride = layer.weight.shape[2], layer.stride
    count, height, width, channels = images.shape
    numbers = np.empty((count, (height - kernel) // stride + 1, (width - kernel) // stride + 1), np.int32)
    patches = np.empty((int(_MOST_DISTINCT * numbers.size) + 1, kernel * kernel * channels), images.dtype)
    depth = channels * images.itemsize
    found = compiled.pixels.distinct_patches(images, numbers, patches, height, width, depth, kernel, stride)
    return (patches[:found], numbers) if found > 0 else None
