"""Random operations. They draw from torch's default generator, whatever seed they were given."""

import torch
from torch import Tensor, nn

from baselines_compat.tf_graphs.data import DType
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES, Ints, Operation


def uniform(device: torch.device, shape: Ints, *, dtype: DType) -> Tensor:
    return torch.rand(shape, dtype=TORCH_DTYPES[dtype], device=device)


def normal(device: torch.device, shape: Ints, *, dtype: DType) -> Tensor:
    return torch.randn(shape, dtype=TORCH_DTYPES[dtype], device=device)


def truncated_normal(device: torch.device, shape: Ints, *, dtype: DType) -> Tensor:
    return nn.init.trunc_normal_(torch.empty(shape, dtype=TORCH_DTYPES[dtype], device=device), a=-2, b=2)


def integers(device: torch.device, shape: Ints, low: int, high: int, *, Tout: DType) -> Tensor:
    return torch.randint(low, high, shape, dtype=TORCH_DTYPES[Tout], device=device)


def multinomial(device: torch.device, logits: Tensor, count: int, *, output_dtype: DType) -> Tensor:
    return torch.multinomial(logits.detach().softmax(-1), count, replacement=True).to(TORCH_DTYPES[output_dtype])


def gamma(device: torch.device, shape: Ints, concentration: Tensor) -> Tensor:
    return torch.distributions.Gamma(concentration, 1.0, validate_args=False).rsample(shape)


def shuffle(device: torch.device, x: Tensor) -> Tensor:
    return x.detach()[torch.randperm(len(x), device=device)]


OPERATIONS = {
    "Multinomial": Operation(multinomial, 2, static=(1,), on_device=True),
    "RandomGamma": Operation(gamma, 2, static=(0,), on_device=True),
    "RandomShuffle": Operation(shuffle, on_device=True),
    "RandomStandardNormal": Operation(normal, static=(0,), on_device=True),
    "RandomUniform": Operation(uniform, static=(0,), on_device=True),
    "RandomUniformInt": Operation(integers, 3, static=(0, 1, 2), on_device=True),
    "TruncatedNormal": Operation(truncated_normal, static=(0,), on_device=True),
}
