"""Operations that make tensors, or move their elements without choosing among them."""

import functools
import math
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.tf_graphs.data import Constant, DType
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES, Ints, Operation, as_tuple

# The results of these depend on their input's shape alone, and stay on the CPU.
MEASURES = frozenset({"Shape", "Size", "Rank"})


def constant(*, value: Constant) -> Tensor:
    elements = torch.from_numpy(value.elements.copy())
    return elements[0].expand(value.shape) if len(elements) == 1 else elements.view(value.shape)


@functools.lru_cache(1024)
def _measure(value: int | Ints, dtype: str) -> Tensor:
    """The same object for the same shape, by which the arithmetic that follows is remembered."""
    with torch.inference_mode(False):
        return torch.tensor(value, dtype=TORCH_DTYPES[dtype], device="cpu")


def shape(x: Tensor, *, out_type: DType) -> Tensor:
    return _measure(x.shape, out_type)


def size(x: Tensor, *, out_type: DType) -> Tensor:
    return _measure(x.numel(), out_type)


def squeeze(x: Tensor, *, squeeze_dims: Ints) -> Tensor:
    return x.squeeze(squeeze_dims) if squeeze_dims else x.squeeze()


def pack(*parts: Tensor, axis: int) -> Tensor:
    return torch.stack(parts, axis)


def unpack(x: Tensor, *, num: int, axis: int) -> tuple[Tensor, ...]:
    return x.unbind(axis)


def concat(*arguments: Any) -> Tensor:
    return torch.cat(arguments[:-1], arguments[-1])


def split(axis: int, x: Tensor, *, num_split: int) -> tuple[Tensor, ...]:
    return x.split_with_sizes([x.shape[axis] // num_split] * num_split, axis)


def split_sizes(x: Tensor, sizes: Ints, axis: int, *, num_split: int) -> tuple[Tensor, ...]:
    rest = x.shape[axis] - sum(size for size in sizes if size >= 0)
    return x.split_with_sizes([rest if size < 0 else size for size in sizes], axis)


def pad(x: Tensor, paddings: tuple[Ints, ...], value: float = 0) -> Tensor:
    return functional.pad(x, [side for sides in reversed(paddings) for side in sides], value=value)


def pad_with(x: Tensor, paddings: tuple[Ints, ...], value: Tensor) -> Tensor:
    return torch.where(pad(torch.ones_like(x, dtype=torch.bool), paddings), pad(x, paddings), value)


def mirror_pad(x: Tensor, paddings: tuple[Ints, ...], *, mode: Literal["REFLECT", "SYMMETRIC"]) -> Tensor:
    edge = int(mode == "REFLECT")
    for axis, (before, after) in enumerate(paddings):
        if before or after:
            start = x.narrow(axis, edge, before)
            end = x.narrow(axis, x.shape[axis] - edge - after, after)
            x = torch.cat([start.flip(axis), x, end.flip(axis)], axis)
    return x


def arange(start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    count = math.ceil(((limit - start) / (delta if delta.is_floating_point() else delta.double())).item())
    return start + delta * torch.arange(count, dtype=start.dtype, device=start.device)


def linspace(start: Tensor, stop: Tensor, count: int) -> Tensor:
    return start.lerp(stop, torch.linspace(0, 1, count, dtype=start.dtype, device=start.device)).detach()


def broadcast_shapes(first: Tensor, second: Tensor) -> Tensor:
    return first.new_tensor(torch.broadcast_shapes(first.tolist(), second.tolist()))


OPERATIONS = {
    "BroadcastArgs": Operation(broadcast_shapes, 2),
    "BroadcastTo": Operation(torch.broadcast_to, 2, static=(1,)),
    "ConcatV2": Operation(concat, None, static=(-1,)),
    "Const": Operation(constant, 0),
    "ExpandDims": Operation(lambda x, axis: x.unsqueeze(*as_tuple(axis)), 2, static=(1,)),
    "Fill": Operation(lambda sizes, value: value.expand(as_tuple(sizes)), 2, static=(0,)),
    "InvertPermutation": Operation(lambda order: order.argsort().to(order.dtype)),
    "LinSpace": Operation(linspace, 3, static=(2,)),
    "MirrorPad": Operation(mirror_pad, 2, static=(1,)),
    "Pack": Operation(pack, None),
    "Pad": Operation(pad, 2, static=(1,)),
    "PadV2": Operation(pad_with, 3, static=(1,)),
    "Range": Operation(arange, 3),
    "Rank": Operation(lambda x: _measure(x.ndim, "int32")),
    "Reshape": Operation(lambda x, sizes: x.reshape(sizes), 2, static=(1,)),
    "ReverseV2": Operation(torch.flip, 2, static=(1,)),
    "Roll": Operation(torch.roll, 3, static=(1, 2)),
    "Shape": Operation(shape),
    "Size": Operation(size),
    "Split": Operation(split, 2, static=(0,), outputs="num_split"),
    "SplitV": Operation(split_sizes, 3, static=(1, 2), outputs="num_split"),
    "Squeeze": Operation(squeeze),
    "Tile": Operation(torch.tile, 2, static=(1,)),
    "Transpose": Operation(torch.permute, 2, static=(1,)),
    "Unpack": Operation(unpack, outputs="num"),
}
