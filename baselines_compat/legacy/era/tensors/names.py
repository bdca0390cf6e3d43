"""torch's functions as they were. One that takes `todays` first is called only after today's has refused."""

import collections.abc
import math
import queue  # noqa: F401
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from baselines_compat.legacy.era.today import today

Method = Callable[..., Any]
string_classes = (str, bytes)
int_classes = int
container_abcs = collections.abc
inf, nan = math.inf, math.nan
PY2, PY3 = False, True
_TODAY = today("torch")


def zero_grad(todays: Method, owner: Any, set_to_none: bool = False) -> None:
    todays(owner, set_to_none)


def _as_mask(value: Any) -> Any:
    return value.bool() if isinstance(value, Tensor) and value.dtype == torch.uint8 else value


def assign(todays: Method, tensor: Tensor, index: Any, value: Any) -> None:
    index = tuple(map(_as_mask, index)) if isinstance(index, tuple) else _as_mask(index)
    todays(tensor, index, value.clone() if isinstance(value, Tensor) else value)


def masked(todays: Method, tensor: Tensor, mask: Tensor, *args: Any, **options: Any) -> Tensor:
    return todays(tensor, _as_mask(mask), *args, **options)


def masked_select(input: Tensor, mask: Tensor, **options: Any) -> Tensor:
    return masked(_TODAY.masked_select, input, mask, **options)


def subtract_from(todays: Method, tensor: Tensor, number: Any) -> Tensor:
    return todays(tensor.byte() if tensor.dtype == torch.bool else tensor, number)


def view(todays: Method, tensor: Tensor, *shape: Any) -> Tensor:
    return tensor.reshape(*shape)


def backward(todays: Method, tensor: Tensor, gradient: Tensor, *args: Any, **options: Any) -> None:
    todays(tensor, gradient if tensor.ndim else gradient.squeeze(), *args, **options)


def multinomial(input: Tensor, num_samples: int = 1, *args: Any, **options: Any) -> Tensor:
    return _TODAY.multinomial(input, num_samples, *args, **options)


def draw_one(todays: Method, tensor: Tensor, **options: Any) -> Tensor:
    return multinomial(tensor, **options)


def cat(tensors: Any, *args: Any, **options: Any) -> Tensor:
    try:
        return _TODAY.cat(tensors, *args, **options)
    except RuntimeError as error:
        if "zero-dimensional" not in str(error):
            raise
    return _TODAY.cat(torch.atleast_1d(list(tensors)), *args, **options)


def linspace(start: Any, end: Any, steps: int = 100, **options: Any) -> Tensor:
    return _TODAY.linspace(start, end, steps, **options)


def normal(*args: Any, **options: Any) -> Tensor:
    return _TODAY.normal(*args, **{"mean" if name == "means" else name: value for name, value in options.items()})


def cross_entropy(todays: Method, input: Tensor, target: Tensor, *args: Any, **options: Any) -> Tensor:
    return todays(input, target.reshape(input.shape) if target.numel() == input.numel() else target, *args, **options)


def adam(todays: Method, optimizer: Any, params: Any, lr: Any = 1e-3, betas: Any = (), *args: Any, **more: Any) -> None:
    todays(optimizer, params, lr, tuple(map(float, betas)), *args, **more)


def quietly(todays: Method, *args: Any, verbose: bool = False, **options: Any) -> None:
    todays(*args, **options)
