"""Resizing and rearranging images, which have their channels last."""

from typing import Literal

import torch
from torch import Tensor

from baselines_compat.tf_graphs.operations.convolutions import Window
from baselines_compat.tf_graphs.operations.operation import Ints, Operation
from baselines_compat.tf_graphs.operations.shapes import pad


def _sources(x: Tensor, axis: int, size: int, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    """Where each new pixel lies among the old. It is in single precision so as to round as TensorFlow does."""
    old = x.shape[axis]
    scale = (old - 1) / (size - 1) if align_corners and size > 1 else old / size
    return (torch.arange(size, dtype=torch.float32, device=x.device) + 0.5 * half_pixel_centers) * scale


def _take(x: Tensor, axis: int, places: Tensor) -> Tensor:
    return x.index_select(axis, places.long().clamp(0, x.shape[axis] - 1))


def resize_nearest(x: Tensor, sizes: Ints, *, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    for axis, size in enumerate(sizes, 1):
        x = _take(x, axis, _sources(x, axis, size, align_corners, half_pixel_centers).double() + 0.5 * align_corners)
    return x


def resize_bilinear(x: Tensor, sizes: Ints, *, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    x = x.float()
    for axis, size in enumerate(sizes, 1):
        places = _sources(x, axis, size, align_corners, half_pixel_centers) - 0.5 * half_pixel_centers
        weights = (places - places.floor()).view(-1, *[1] * (3 - axis))
        x = _take(x, axis, places.floor()).lerp(_take(x, axis, places.ceil()), weights)
    return x


def space_to_batch(x: Tensor, blocks: Ints, paddings: tuple[Ints, ...]) -> Tensor:
    """A dilated convolution is this, a plain one, and `batch_to_space`."""
    x = pad(x, ((0, 0), *paddings, *[(0, 0)] * (x.ndim - 1 - len(blocks))))
    for axis, block in reversed(list(enumerate(blocks, 1))):
        x = x.unflatten(axis, (-1, block)).movedim(axis + 1, 0).flatten(0, 1)
    return x


def batch_to_space(x: Tensor, blocks: Ints, crops: tuple[Ints, ...]) -> Tensor:
    for axis, (block, (before, after)) in enumerate(zip(blocks, crops, strict=True), 1):
        x = x.unflatten(0, (block, -1)).movedim(0, axis + 1).flatten(axis, axis + 1)
        x = x.narrow(axis, before, x.shape[axis] - before - after)
    return x


def space_to_depth(x: Tensor, *, block_size: int, data_format: Literal["NHWC"]) -> Tensor:
    return x.unflatten(2, (-1, block_size)).unflatten(1, (-1, block_size)).transpose(2, 3).flatten(3)


def depth_to_space(x: Tensor, *, block_size: int, data_format: Literal["NHWC"]) -> Tensor:
    return x.unflatten(3, (block_size, block_size, -1)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


def extract_patches(
    x: Tensor, *, ksizes: Ints, strides: Ints, rates: Ints, padding: Literal["SAME", "VALID"]
) -> Tensor:
    x = pad(x, (*Window.of("NHWC", padding, strides, rates).margins(x.shape[1:3], ksizes[1:3]), (0, 0)))
    for axis in (1, 2):
        x = x.unfold(axis, (ksizes[axis] - 1) * rates[axis] + 1, strides[axis])[..., :: rates[axis]]
    return x.movedim(3, -1).flatten(3)


OPERATIONS = {
    "BatchToSpaceND": Operation(batch_to_space, 3, static=(1, 2)),
    "DepthToSpace": Operation(depth_to_space),
    "ExtractImagePatches": Operation(extract_patches),
    "ResizeBilinear": Operation(resize_bilinear, 2, static=(1,)),
    "ResizeNearestNeighbor": Operation(resize_nearest, 2, static=(1,)),
    "SpaceToBatchND": Operation(space_to_batch, 3, static=(1, 2)),
    "SpaceToDepth": Operation(space_to_depth),
}
