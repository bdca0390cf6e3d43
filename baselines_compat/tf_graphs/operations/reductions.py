"""Operations along axes."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from baselines_compat.tf_graphs.data import DType
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES, Ints, Operation, as_tuple


def _reduction(function: Callable[[Tensor, Ints, bool], Tensor]) -> Operation:
    def reduce(x: Tensor, axes: int | Ints, *, keep_dims: bool) -> Tensor:
        # No axes are all axes to torch, which also widens integers.
        return x if axes == () else function(x, as_tuple(axes), keep_dims).to(x.dtype)

    return Operation(reduce, 2, static=(1,))


def _mean(x: Tensor, axes: Ints, keep: bool) -> Tensor:
    if x.is_floating_point():
        return x.mean(axes, keep)
    return x.sum(axes, keep).div(math.prod(x.shape[axis] for axis in axes), rounding_mode="trunc")


def _product(x: Tensor, axes: Ints, keep: bool) -> Tensor:
    for axis in axes:
        x = x.prod(axis, keepdim=True)
    return x if keep else x.squeeze(axes)


def _place(function: Callable[[Tensor, int], Tensor]) -> Operation:
    def find(x: Tensor, axis: int, *, output_type: DType) -> Tensor:
        return function(x.byte() if x.dtype == torch.bool else x, axis).to(TORCH_DTYPES[output_type])

    return Operation(find, 2, static=(1,))


def _scan(function: Callable[[Tensor, int], Tensor], neutral: int) -> Operation:
    def scan(x: Tensor, axis: int, *, exclusive: bool, reverse: bool) -> Tensor:
        x = x.flip(axis) if reverse else x
        if exclusive:
            first = torch.full_like(x.narrow(axis, 0, 1), neutral)
            x = torch.cat([first, x.narrow(axis, 0, x.shape[axis] - 1)], axis)
        x = function(x, axis).to(x.dtype)
        return x.flip(axis) if reverse else x

    return Operation(scan, 2, static=(1,))


def segment_sum(x: Tensor, segments: Tensor, count: int) -> Tensor:
    """Rows with a negative segment are dropped."""
    row = x.shape[segments.ndim :]
    segments = segments.flatten().long()
    kept = segments >= 0
    return x.new_zeros((count, *row)).index_add(0, segments[kept], x.reshape(-1, *row)[kept])


def cross_entropy(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The loss and its gradient, which is `softmax - labels` even where the labels do not sum to 1."""
    log_probabilities = logits.log_softmax(-1)
    loss = -(labels * log_probabilities).sum(-1)
    if logits.requires_grad:
        total = logits.logsumexp(-1)
        loss = loss + (1 - labels.detach().sum(-1)) * (total - total.detach())
    return loss, log_probabilities.exp() - labels


def sparse_cross_entropy(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    log_probabilities = logits.log_softmax(-1)
    labels = labels.long().unsqueeze(1)
    gradient = log_probabilities.exp() - torch.zeros_like(logits).scatter_(1, labels, 1)
    return -log_probabilities.gather(1, labels).squeeze(1), gradient


OPERATIONS = {
    "All": _reduction(torch.all),
    "Any": _reduction(torch.any),
    "ArgMax": _place(torch.argmax),
    "ArgMin": _place(torch.argmin),
    "Cumprod": _scan(torch.cumprod, 1),
    "Cumsum": _scan(torch.cumsum, 0),
    "L2Loss": Operation(lambda x: x.square().sum() / 2),
    "LogSoftmax": Operation(lambda x: x.log_softmax(-1)),
    "Max": _reduction(torch.amax),
    "Mean": _reduction(_mean),
    "Min": _reduction(torch.amin),
    "Prod": _reduction(_product),
    "SegmentSum": Operation(lambda x, segments: segment_sum(x, segments, int(segments.max()) + 1), 2),
    "Softmax": Operation(lambda x: x.softmax(-1)),
    "SoftmaxCrossEntropyWithLogits": Operation(cross_entropy, 2, outputs=2),
    "SparseSoftmaxCrossEntropyWithLogits": Operation(sparse_cross_entropy, 2, outputs=2),
    "Sum": _reduction(torch.sum),
    "UnsortedSegmentSum": Operation(segment_sum, 3, static=(2,)),
}
