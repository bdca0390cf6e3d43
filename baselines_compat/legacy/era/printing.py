"""numpy's numbers without their type in a `repr`. Scripts key tables by `str(state)`, and write lists to files."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.legacy.era import own
from baselines_compat.legacy.era.classes import set_methods


def _bare(todays: Callable[..., str]) -> Callable[[Any], str]:
    def represent(number: Any) -> str:
        caller = sys._getframe().f_back
        return str(number) if caller and own.is_own(caller) else todays(number)

    return represent


def restore() -> None:
    for cls in {np.dtype(code).type for code in "?bhilBHILefd"}:
        set_methods(cls, {"__repr__": _bare(cls.__repr__)})
