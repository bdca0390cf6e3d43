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

from baselines_compat.networks.products import is_traced, linear, usual_rows
from baselines_compat.support import compiled

# With more distinct patches than this share, gathering them costs more than it saves.
_MOST_DISTINCT = 0.75
# Gathering this many costs no more than the overhead of torch's convolution.
_FEW = 256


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
    # A trace sees only torch's operations, and would take this batch's patches for constants.
    is_possible = layers and compiled.pixels and images.is_cpu and images.dtype == torch.uint8 and not is_traced()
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


def _rows(table: Tensor, numbers: np.ndarray) -> Tensor:
    return table.index_select(0, torch.from_numpy(numbers.ravel().astype(np.int64)))


def _apply(layer: Layer, patches: Tensor) -> Tensor:
    return layer.activation(linear(patches, layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias))


def _distinct(images: np.ndarray, layer: Layer) -> tuple[np.ndarray, np.ndarray] | None:
    """The distinct patches as rows, then some unused ones, and the row for each place of the layer's output."""
    kernel, stride = layer.weight.shape[2], layer.stride
    count, height, width, channels = images.shape
    numbers = np.empty((count, (height - kernel) // stride + 1, (width - kernel) // stride + 1), np.int32)
    room = max(int(_MOST_DISTINCT * numbers.size), _FEW) + 1
    patches = np.empty((usual_rows(room), kernel * kernel * channels), images.dtype)
    depth = channels * images.itemsize
    found = compiled.pixels.distinct_patches(images, numbers, patches[:room], height, width, depth, kernel, stride)
    if found <= 0:
        return None
    patches = patches[: usual_rows(found)]
    patches[found:] = 0
    return patches, numbers
