"""The normalisations that are single operations. Layer normalisation is made of simpler ones."""

import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.tf_graphs.operations.convolutions import Format, as_format, channels_first
from baselines_compat.tf_graphs.operations.operation import Operation


def batch_norm(
    x: Tensor,
    scale: Tensor,
    offset: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: Format,
    is_training: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """The result, and the next running mean and variance."""
    x = channels_first(x, data_format)
    mean = mean.detach()
    variance = variance.detach()
    if not is_training:
        y = torch.batch_norm(x, scale, offset, mean.contiguous(), variance.contiguous(), False, 0, epsilon, True)
        return as_format(y, data_format), mean, variance
    axes = (0, *range(2, x.ndim))
    count = x.numel() // x.shape[1]
    batch_variance, batch_mean = torch.var_mean(x, axes, correction=0, keepdim=True)
    gain = scale.reshape(batch_mean.shape) * (batch_variance + epsilon).rsqrt()
    y = as_format(torch.addcmul(offset.reshape(batch_mean.shape), x - batch_mean, gain), data_format)
    next_mean = batch_mean.detach().flatten()
    next_variance = batch_variance.detach().flatten() * (count / max(count - 1, 1))
    if exponential_avg_factor == 1:
        return y, next_mean, next_variance
    return y, mean.lerp(next_mean, exponential_avg_factor), variance.lerp(next_variance, exponential_avg_factor)


def local_response(x: Tensor, *, depth_radius: int, bias: float, alpha: float, beta: float) -> Tensor:
    squares = functional.pad(x.square(), (depth_radius, depth_radius))
    return x * (bias + alpha * squares.unfold(-1, 2 * depth_radius + 1, 1).sum(-1)) ** -beta


OPERATIONS = {
    "FusedBatchNormV3": Operation(batch_norm, 5, outputs=3),
    "LRN": Operation(local_response),
}
