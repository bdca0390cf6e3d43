"""Operations on each element. Where a function has a kink, its gradient there is TensorFlow's."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.tf_graphs.data import DType
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES, Operation

_SELU_SCALE = 1.0507009873554805
_SELU_ALPHA = 1.6732632423543772


def cast(x: Tensor, *, DstT: DType) -> Tensor:
    return x.to(TORCH_DTYPES[DstT])


def stop_gradient(x: Any) -> Any:
    """A loop's result may be a TensorArray."""
    return x.detach() if isinstance(x, Tensor) else x and tuple(map(stop_gradient, x))


def leaky_relu(x: Tensor, *, alpha: float) -> Tensor:
    return functional.leaky_relu(x, alpha)


def selu(x: Tensor) -> Tensor:
    return _SELU_SCALE * torch.where(x < 0, functional.elu(x, _SELU_ALPHA), x)


def maximum(x: Tensor, y: Tensor) -> Tensor:
    """At a tie, the whole gradient goes to `x`."""
    return torch.where((x < y) | y.isnan(), y, x)


def minimum(x: Tensor, y: Tensor) -> Tensor:
    return torch.where((x > y) | y.isnan(), y, x)


def power(x: Tensor, y: Tensor) -> Tensor:
    if not y.requires_grad:
        return x**y
    # The exponent has a gradient only where the base has a logarithm.
    return x ** torch.where(x > 0, y, y.detach())


def divide(x: Tensor, y: Tensor) -> Tensor:
    return torch.div(x, y, rounding_mode=None if x.is_floating_point() else "trunc")


def floor_divide(x: Tensor, y: Tensor) -> Tensor:
    # Torch floors the exact quotient, and TensorFlow the rounded one: they differ on 1 // 0.1.
    return (x / y).floor() if x.is_floating_point() else torch.div(x, y, rounding_mode="floor")


def divide_no_nan(x: Tensor, y: Tensor) -> Tensor:
    return torch.where(y == 0, 0, x / torch.where(y == 0, 1, y))


def select(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """A vector of conditions chooses whole rows."""
    return torch.where(condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y)


# Torch has these under the same names, in lower case.
_SAME_IN_TORCH = (
    "Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Digamma Erf Erfc Exp Expm1 Floor IsFinite IsInf IsNan "
    "Lgamma Log Log1p Neg Reciprocal Relu Round Rsqrt Sigmoid Sign Sin Sinh Sqrt Square Tan Tanh"
).split()

_UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    **{name: getattr(torch, name.lower()) for name in _SAME_IN_TORCH},
    "Elu": lambda x: functional.elu(x),
    "Identity": lambda x: x,
    "LogicalNot": torch.logical_not,
    "OnesLike": torch.ones_like,
    "Relu6": lambda x: functional.relu6(x),
    "Rint": torch.round,
    "Selu": selu,
    "Softplus": functional.softplus,
    "Softsign": functional.softsign,
    "StopGradient": stop_gradient,
    "ZerosLike": torch.zeros_like,
}

_BINARY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Add": torch.add,
    "AddV2": torch.add,
    "Atan2": torch.atan2,
    "Div": divide,
    "DivNoNan": divide_no_nan,
    "Equal": torch.eq,
    "FloorDiv": floor_divide,
    "FloorMod": torch.remainder,
    "Greater": torch.gt,
    "GreaterEqual": torch.ge,
    "Less": torch.lt,
    "LessEqual": torch.le,
    "LogicalAnd": torch.logical_and,
    "LogicalOr": torch.logical_or,
    "Maximum": maximum,
    "Minimum": minimum,
    "Mul": torch.mul,
    "MulNoNan": lambda x, y: torch.where((y == 0) & ~x.isfinite(), 0, x) * y,
    "NotEqual": torch.ne,
    "Pow": power,
    "RealDiv": divide,
    "SquaredDifference": lambda x, y: (x - y).square(),
    "Sub": torch.sub,
    "TruncateDiv": lambda x, y: torch.div(x, y, rounding_mode="trunc"),
    "Xlogy": lambda x, y: x * torch.where(x == 0, 1, y).log(),
}

OPERATIONS = {
    **{name: Operation(function) for name, function in _UNARY.items()},
    **{name: Operation(function, 2) for name, function in _BINARY.items()},
    "AddN": Operation(lambda *terms: functools.reduce(torch.add, terms), None),
    "Cast": Operation(cast),
    "LeakyRelu": Operation(leaky_relu),
    "Select": Operation(select, 3),
    "SelectV2": Operation(torch.where, 3),
}
