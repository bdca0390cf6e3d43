"""torch 0.2 to 1.x. `names` and `algebra` serve the table's rows, and this module the rules that have no name."""

import dis
import functools
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

import torch

from baselines_compat.legacy.era import own
from baselines_compat.support.user_code import package_of

_COUNTING = ("Adam", "AdamW", "Adamax", "Adagrad", "Adadelta", "RMSprop")
_NUMBER = int | float
_PRESERVES_MANY = torch.__version__ >= "2.7"  # Earlier, each tensor needs a call of its own.


def restore() -> None:
    tensor: Any = torch.Tensor
    tensor.volatile = property(lambda _: False, _set_volatile)
    # Replacing `__getitem__` instead would make C code take tensors for sequences.
    tensor.data = property(_with_a_first_element(tensor.data.__get__), tensor.data.__set__)
    tensor.cpu, tensor.numpy = map(_with_a_first_element, (tensor.cpu, tensor.numpy))
    base: Any = torch.optim.Optimizer
    add_hooks = base.profile_hook_step  # Each class's `step` goes through this when its first object is made.
    base.profile_hook_step = staticmethod(lambda step: _unnoticed_by_autograd(add_hooks(step)))
    for cls in (getattr(torch.optim, name) for name in _COUNTING):
        cls._init_group = _counting_in_tensors(cls._init_group)
    if (distribution := torch.distributions.Distribution)._validate_args:
        distribution._validate_args = _OnlyForLibraries()  # type: ignore[assignment]


def _is_called_by_script() -> bool:
    frame = sys._getframe(1)
    while frame.f_back and (frame.f_globals is globals() or package_of(frame.f_globals.get("__name__")) == "torch"):
        frame = frame.f_back
    return own.is_own(frame)


class _OnlyForLibraries:
    """Distributions checked nothing before torch 1.8. `validate_args` and `set_default_validate_args` replace this."""

    def __get__(self, instance: object, cls: type | None = None) -> bool:
        return not _is_called_by_script()


def _set_volatile(tensor: torch.Tensor, is_volatile: bool) -> None:
    """What was computed from a volatile input had no graph, and could enter a loss only once its flag was cleared."""
    if is_volatile or tensor.is_leaf:
        return
    if tensor._base is None:
        tensor.detach_()
    else:  # A view cannot be detached in place.
        tensor.register_hook(torch.zeros_like)


def _with_a_first_element(todays: Callable[..., Any]) -> Callable[..., Any]:
    """Up to torch 0.3, a loss had one dimension, and `loss.data[0]` or `loss.data.numpy()[0]` was its number."""

    @functools.wraps(todays)
    def read(*args: Any, **options: Any) -> Any:
        value = todays(*args, **options)
        if value.ndim or not (caller := sys._getframe().f_back) or not own.is_own(caller):
            return value
        return [value.item()] if _takes_first(caller.f_code, caller.f_lasti) else value

    return read


@functools.cache
def _takes_first(code: CodeType, offset: int) -> bool:
    """Whether `[0]` follows the instruction at this offset."""
    later = (step for step in dis.get_instructions(code) if step.offset > offset)
    match [step for step in later if step.opname != "EXTENDED_ARG"]:
        case [index, operation, *_] if index.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and index.argval == 0:
            return operation.opname == "BINARY_SUBSCR" or operation.argrepr == "[]"
    return False


def _unnoticed_by_autograd(step: Callable[..., Any]) -> Callable[..., Any]:
    """Up to torch 1.4, a graph could be used again after a step, and its gradients then took the new weights."""

    @functools.wraps(step)
    def unnoticed_step(optimizer: Any, *args: Any, **options: Any) -> Any:
        # A closure builds graphs in the middle of the step.
        if any(map(callable, (*args, *options.values()))) or not _is_called_by_script():
            return step(optimizer, *args, **options)
        weights = [weight for group in optimizer.param_groups for weight in group["params"]]
        versions = [weight._version for weight in weights]
        try:
            return step(optimizer, *args, **options)
        finally:
            for part in [(weights, versions)] if _PRESERVES_MANY else zip(weights, versions, strict=True):
                torch._C._autograd._unsafe_set_version_counter(*part)

    return unnoticed_step


def _counting_in_tensors(gather: Callable[..., Any]) -> Callable[..., Any]:
    """A subclass that shares its state fills it itself, and before torch 1.12 `step` was an int."""

    @functools.wraps(gather)
    def gather_with_tensors(optimizer: Any, *args: Any, **options: Any) -> Any:
        for state in optimizer.state.values():
            if isinstance(state.get("step"), _NUMBER):
                state["step"] = torch.tensor(float(state["step"]))
        return gather(optimizer, *args, **options)

    return gather_with_tensors
