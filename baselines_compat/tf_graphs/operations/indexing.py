"""Operations that choose elements by their places."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from baselines_compat.tf_graphs.data import DType
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES, Ints, Operation, as_tuple


@functools.lru_cache(4096)
def _subscript(shape: Ints, begin: Ints, end: Ints, strides: Ints, *masks: int) -> tuple[Ints, tuple[Any, ...]]:
    """The axes to flip, as torch has no negative steps, and the subscript to use after that."""
    flags = [[bool(mask >> place & 1) for mask in masks] for place in range(len(begin))]
    named = sum(not (is_ellipsis or is_new) for _, _, is_ellipsis, is_new, _ in flags)
    flipped: list[int] = []
    subscript: list[Any] = []
    axis = 0
    for start, stop, step, (no_start, no_stop, is_ellipsis, is_new, is_index) in zip(
        begin, end, strides, flags, strict=True
    ):
        if is_ellipsis:
            subscript.append(...)
            axis += len(shape) - named
        elif is_new:
            subscript.append(None)
        elif is_index:
            subscript.append(start)
            axis += 1
        else:
            start, stop, _ = slice(None if no_start else start, None if no_stop else stop, step).indices(shape[axis])
            if step < 0:
                flipped.append(axis)
                start = shape[axis] - 1 - start
                stop = shape[axis] - 1 - stop
            subscript.append(slice(start, stop, abs(step)))
            axis += 1
    return tuple(flipped), tuple(subscript)


def strided_slice(
    x: Tensor,
    begin: Ints,
    end: Ints,
    strides: Ints,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Tensor:
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    flipped, subscript = _subscript(x.shape, begin, end, strides, *masks)
    return (x.flip(flipped) if flipped else x)[subscript]


def slice_sizes(x: Tensor, begin: Ints, sizes: Ints) -> Tensor:
    for axis, (start, size) in enumerate(zip(begin, sizes, strict=True)):
        x = x.narrow(axis, start, x.shape[axis] - start if size < 0 else size)
    return x


def gather(x: Tensor, indices: Tensor, axis: int | Ints, *, batch_dims: int) -> Tensor:
    axis = as_tuple(axis)[0] % x.ndim
    batch_dims += indices.ndim if batch_dims < 0 else 0
    shape = x.shape[:axis] + indices.shape[batch_dims:] + x.shape[axis + 1 :]
    if not batch_dims:
        return x.index_select(axis, indices.flatten().long()).reshape(shape)
    batch = math.prod(x.shape[:batch_dims])
    x = x.reshape(batch, math.prod(x.shape[batch_dims:axis]), x.shape[axis], -1)
    return x.gather(2, indices.long().reshape(batch, 1, -1, 1).expand(-1, x.shape[1], -1, x.shape[3])).reshape(shape)


def gather_rows(x: Tensor, indices: Tensor, *, batch_dims: int) -> Tensor:
    return gather(x, indices, batch_dims + (indices.ndim if batch_dims < 0 else 0), batch_dims=batch_dims)


def _row_numbers(indices: Tensor, shape: Ints) -> Tensor:
    """Each place's number among the leading axes. One that is out of range gets -1, which torch refuses."""
    sizes = shape[: indices.shape[-1]]
    indices = indices.long()
    strides = indices.new_tensor([math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))])
    is_inside = ((indices >= 0) & (indices < indices.new_tensor(sizes))).all(-1)
    return torch.where(is_inside, (indices * strides).sum(-1), -1)


def gather_nd(x: Tensor, indices: Tensor) -> Tensor:
    rows = x.reshape(-1, *x.shape[indices.shape[-1] :])
    return gather_rows(rows, _row_numbers(indices, x.shape), batch_dims=0)


def _scatter(combine: Callable[..., Tensor], x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    row = x.shape[indices.shape[-1] :]
    numbers = _row_numbers(indices, x.shape).flatten()
    return combine(x.reshape(-1, *row), 0, numbers, updates.reshape(-1, *row)).reshape(x.shape)


def scatter_nd(indices: Tensor, updates: Tensor, shape: Ints) -> Tensor:
    return _scatter(torch.index_add, updates.new_zeros(shape), indices, updates)


def partition(x: Tensor, parts: Tensor, *, num_partitions: int) -> tuple[Tensor, ...]:
    return tuple(x[parts == part] for part in range(num_partitions))


def stitch(*arguments: Tensor) -> Tensor:
    """The first half of the arguments say where the rows of the second half go. A later one overwrites."""
    half = len(arguments) // 2
    row = arguments[half].shape[arguments[0].ndim :]
    count = int(torch.cat([places.flatten() for places in arguments[:half]]).max()) + 1
    result = arguments[half].new_zeros((count, *row))
    for places, rows in zip(arguments[:half], arguments[half:], strict=True):
        result = result.index_copy(0, places.flatten().long(), rows.reshape(-1, *row))
    return result


def one_hot(indices: Tensor, depth: int, on: Tensor, off: Tensor, *, axis: int) -> Tensor:
    is_on = indices.unsqueeze(-1) == torch.arange(depth, device=indices.device)
    return torch.where(is_on, on, off).movedim(-1, axis)


def top_k(x: Tensor, k: int, *, index_type: DType) -> tuple[Tensor, Tensor]:
    """Of equal elements, the first comes first."""
    values, indices = x.sort(dim=-1, descending=True, stable=True)
    return values.narrow(-1, 0, k), indices.narrow(-1, 0, k).to(TORCH_DTYPES[index_type])


def reverse_sequence(x: Tensor, lengths: Tensor, *, seq_dim: int, batch_dim: int) -> Tensor:
    x = x.movedim((batch_dim, seq_dim), (0, 1))
    steps = torch.arange(x.shape[1], device=x.device)
    ends = lengths.unsqueeze(1)
    order = torch.where(steps < ends, ends - 1 - steps, steps)
    return gather(x, order, 1, batch_dims=1).movedim((0, 1), (batch_dim, seq_dim))


def list_difference(x: Tensor, y: Tensor, *, out_idx: DType) -> tuple[Tensor, Tensor]:
    places = torch.isin(x, y, invert=True).nonzero()[:, 0]
    return x[places], places.to(TORCH_DTYPES[out_idx])


OPERATIONS = {
    "DynamicPartition": Operation(partition, 2, outputs="num_partitions"),
    "DynamicStitch": Operation(stitch, None),
    "GatherNd": Operation(gather_nd, 2),
    "GatherV2": Operation(gather, 3, static=(2,)),
    "ListDiff": Operation(list_difference, 2, outputs=2),
    "OneHot": Operation(one_hot, 4, static=(1,)),
    "ParallelDynamicStitch": Operation(stitch, None),
    "ResourceGather": Operation(gather_rows, 2),
    "ReverseSequence": Operation(reverse_sequence, 2),
    "ScatterNd": Operation(scatter_nd, 3, static=(2,)),
    "Slice": Operation(slice_sizes, 3, static=(1, 2)),
    "StridedSlice": Operation(strided_slice, 4, static=(1, 2, 3)),
    "TensorScatterAdd": Operation(functools.partial(_scatter, torch.index_add), 3),
    "TensorScatterUpdate": Operation(functools.partial(_scatter, torch.index_copy), 3),
    "TopKV2": Operation(top_k, 2, static=(1,), outputs=2),
    "Where": Operation(torch.nonzero),
}
