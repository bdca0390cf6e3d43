"""Dense layers. They are made empty, and `reset_parameters` fills them, so that loading a model skips that work."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Init = Callable[[Tensor, Tensor], Any]

# TensorFlow's, under its names.
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "tanh": torch.tanh,
    "relu": torch.relu,
    "sigmoid": torch.sigmoid,
    "leaky_relu": functools.partial(functional.leaky_relu, negative_slope=0.2),
    "swish": functional.silu,
    **{name: getattr(functional, name) for name in ("elu", "selu", "relu6", "softplus", "softsign")},
    "identity": torch.clone,
}


def orthogonal(gain: float = math.sqrt(2)) -> Init:
    return functools.partial(_orthogonal, gain=gain)


def _orthogonal(weight: Tensor, bias: Tensor, gain: float) -> None:
    weight.copy_(nn.init.orthogonal_(torch.empty(weight.shape), gain))
    bias.zero_()


def glorot(weight: Tensor, bias: Tensor) -> None:
    nn.init.xavier_uniform_(weight)
    bias.zero_()


def near_zero(weight: Tensor, bias: Tensor) -> None:
    weight.uniform_(-3e-3, 3e-3)
    bias.zero_()


class Weighted(nn.Module):
    def __init__(self, shape: Sequence[int], init: Init) -> None:
        super().__init__()
        self.weight, self.bias, self._init = nn.Parameter(torch.empty(shape)), nn.Parameter(torch.empty(shape[0])), init

    @torch.no_grad()
    def reset_parameters(self) -> None:
        self._init(self.weight, self.bias)


class Dense(Weighted):
    def __init__(
        self, inputs: int, outputs: int, init: Init, activation: str | None = None, layer_norm: bool = False
    ) -> None:
        super().__init__((outputs, inputs), init)
        self.norm = nn.LayerNorm(outputs, eps=1e-12) if layer_norm else None
        self._activation = ACTIVATIONS[activation] if activation else None

    def forward(self, x: Tensor) -> Tensor:
        x = functional.linear(x, self.weight, self.bias)
        if self.norm is not None:
            x = self.norm(x)
        return x if self._activation is None else self._activation(x)


class Mlp(nn.ModuleList):
    """Hidden layers, then a linear `head` of that many outputs. `join` is a layer, and a width added to its input."""

    def __init__(
        self,
        inputs: int,
        sizes: Sequence[int],
        init: Init,
        activation: str,
        layer_norm: bool = False,
        head: tuple[int, Init] | None = None,
        join: tuple[int, int] = (-1, 0),
    ) -> None:
        super().__init__()
        self.width, self._join_at = inputs, min(join[0], len(sizes))
        plans: list[tuple] = [(size, init, activation, layer_norm) for size in sizes]
        for index, (size, *rest) in enumerate([*plans, head] if head else plans):
            self.append(Dense(self.width + join[1] * (index == self._join_at), size, *rest))
            self.width = size

    def forward(self, x: Tensor, joined: Any = None) -> Tensor:
        for index, layer in enumerate(self):
            # Calling a module costs as much as a small layer's arithmetic.
            x = layer.forward(torch.cat([x, joined], -1) if index == self._join_at else x)
        return x
