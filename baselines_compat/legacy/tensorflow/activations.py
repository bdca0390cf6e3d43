"""Which activations the stock networks have. Any other needs a graph."""

import contextlib
import sys
from typing import Any

from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.legacy.tensorflow.layers import Activation
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from baselines_compat.networks.architecture import ACTIVATIONS
from baselines_compat.support.errors import UserError


def is_torch_module(value: object) -> bool:
    """Whether `value` is a module's class, or a `partial` of one."""
    made, torch = getattr(value, "func", value), sys.modules.get("torch")
    return torch is not None and isinstance(made, type) and issubclass(made, torch.nn.Module)


def _name_of(function: object) -> str:
    return (function if isinstance(function, str) else getattr(function, "__name__", repr(function))).lower()


def _library_of(function: object) -> str:
    if isinstance(function, StandIn):
        return "tensorflow"
    library = str(getattr(function, "__module__", "")).partition(".")[0]
    return "tensorflow" if library in ("tf_keras", "keras") else library


def _acts_as_stock(function: Any, name: str) -> bool:
    """Whether a script's function has the values and slopes of the stock one, on torch's tensors."""
    import torch

    from baselines_compat.networks import layers

    magnitudes = torch.logspace(-3, 4, 50, dtype=torch.float64)
    points = torch.stack([-magnitudes, magnitudes]).requires_grad_()

    def values_and_slopes(activation: Activation) -> torch.Tensor:
        values = activation(points.clone())
        return torch.cat([values, *torch.autograd.grad(values.sum(), points)])

    # A function that is written in TensorFlow must leave nothing in the script's graph.
    with api.tf.Graph().as_default() if api.is_loaded() else contextlib.nullcontext():
        try:
            own = values_and_slopes(function() if is_torch_module(function) else function)
            return torch.allclose(own, values_and_slopes(layers.ACTIVATIONS[name]), rtol=1e-8, atol=1e-12)
        except Exception:  # Whatever it raises, it does not work on torch's tensors.
            return False


def is_stock_activation(function: object) -> bool:
    """Whether the stock networks compute the same as `function`, which may be a name."""
    name, library = _name_of(function), _library_of(function)
    if name not in ACTIVATIONS:
        return False
    if library == "torch":
        return name != "leaky_relu"  # Its slope is not TensorFlow's.
    return isinstance(function, str) or library == "tensorflow" or _acts_as_stock(function, name)


def _refuse_unless_for_graphs(function: object) -> None:
    if not callable(function) or _library_of(function) == "torch" or is_torch_module(function):
        offered = ", ".join(ACTIVATIONS)
        raise UserError(f"The activation {_name_of(function)} is not offered. Name one of TensorFlow's {offered}.")


def activation_name(function: object) -> str:
    """From a name, or from TensorFlow's or torch's function or class of that name."""
    if is_stock_activation(function):
        return _name_of(function)
    _refuse_unless_for_graphs(function)
    raise NeedsGraph(f"The activation {_name_of(function)} {NEEDS_GRAPH}")


def graph_activation(function: Any) -> Activation:
    """The same activation, for TensorFlow's tensors."""
    if is_stock_activation(function):
        name = _name_of(function)
        return api.tf.identity if name == "identity" else getattr(api.tf.nn, name)
    _refuse_unless_for_graphs(function)
    return function
