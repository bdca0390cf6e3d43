"""Lets a hook change the operands of numpy's operators. `_operators.c` does the same faster, where it was compiled."""

import itertools
import operator
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from baselines_compat.legacy.era.classes import set_methods

# It is given the caller, the operator's name, the operands, and whether the first one changes in place.
# It returns other operands, or None.
Hook = Callable[[FrameType, str, Any, Any, bool], tuple[Any, ...] | None]
_ARITHMETIC = "add sub mul truediv floordiv mod divmod pow lshift rshift and or xor".split()
_COMPARISONS = "eq ne lt le gt ge".split()


def intercept(classes: tuple[type, ...], hook: Hook, exempt: set[str]) -> None:
    """The hook is not called for the modules whose `__file__` is in `exempt`."""
    forms = [(form, name) for name in _ARITHMETIC for form in ("", "r", "i")] + [("", name) for name in _COMPARISONS]
    # All are read before any is set, as one class may inherit another's.
    methods: dict[type, dict[str, Any]] = {cls: {} for cls in classes}
    for cls, (form, name) in itertools.product(classes, forms):
        if _has(cls, form, name):
            methods[cls][f"__{form}{name}__"] = _operator(cls, form, name, hook, exempt)
    for cls in classes:
        set_methods(cls, methods[cls])


def _has(cls: type, form: str, name: str) -> bool:
    return any(f"__{form}{name}__" in vars(base) for base in cls.__mro__)


def _operator(cls: type, form: str, name: str, hook: Hook, exempt: set[str]) -> Callable[[Any, Any], Any]:
    todays = getattr(cls, f"__{form}{name}__")
    is_reflected, in_place = form == "r", form == "i"
    apply: Any = todays if in_place else getattr(operator, f"__{name}__", divmod)

    def operate(self: Any, other: Any) -> Any:
        caller = sys._getframe().f_back
        if caller is None or caller.f_globals.get("__file__") in exempt:
            return todays(self, other)
        left, right = (other, self) if is_reflected else (self, other)
        operands = hook(caller, name, left, right, in_place)
        return apply(*operands) if operands else todays(self, other)

    return operate
