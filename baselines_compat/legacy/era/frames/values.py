"""`table.values` as an array that can be written to, and that changes the table.

Today a table shares its memory with its copies until one of them is written to, and pandas does not see a write to the
array. So a table whose array the script has is *exposed*: its copies are real, and its parts are real views.
"""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from baselines_compat.legacy.era import own
from baselines_compat.legacy.era.frames import parts

_EXPOSED = "_era_is_exposed"


def is_exposed(table: Any) -> bool:
    return isinstance(table, pd.Series | pd.DataFrame) and _EXPOSED in vars(table)


def view_of(table: Any, take: Callable[[], Any]) -> Any:
    """The part that `take` gives of an exposed table, in the same memory and without pandas' knowing."""
    vars(table).pop(_EXPOSED, None)
    try:
        part = take()
    finally:
        vars(table)[_EXPOSED] = True
    if isinstance(part, pd.Series | pd.DataFrame):
        part._mgr = part._mgr.apply(lambda array: array)
        vars(part)[_EXPOSED] = True
    return part


def _expose(part: Any) -> None:
    origin = None if is_exposed(part) else parts.origin_of(part)
    if origin and origin.was_view(table := origin.table(), part) and origin.is_in_step(table, part):
        _expose(table)
        part._mgr = view_of(table, lambda: origin.take(table))._mgr
    elif any(block.refs.has_reference() for block in part._mgr.blocks):
        part._mgr = part._mgr.copy(deep=True)
    vars(part)[_EXPOSED] = True


def _writable(todays: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(todays)
    def get(table: Any, *args: Any, **options: Any) -> Any:
        if not own.is_own(sys._getframe(1)):
            return todays(table, *args, **options)
        if table.ndim == 2 and len(set(table.dtypes)) == 1:
            table._consolidate_inplace()  # Its columns then lie in one array.
        array = todays(table, *args, **options)
        if isinstance(array, np.ndarray) and not array.flags.writeable:
            _expose(table)
            array = todays(table, *args, **options)
            with contextlib.suppress(ValueError):  # The table was made of a read-only array.
                array.flags.writeable = True
        return array

    return get


def _copying_results(todays: Callable[..., Any]) -> Callable[..., Any]:
    """pandas calls `__finalize__` on a method's result, with the tables that it was made of."""

    @functools.wraps(todays)
    def finalize(result: Any, other: Any, *args: Any, **options: Any) -> Any:
        sources = [other] if isinstance(other, pd.Series | pd.DataFrame) else getattr(other, "input_objs", ())
        if result is not other and any(map(is_exposed, sources)):
            result._mgr = result._mgr.copy(deep=True)
        return todays(result, other, *args, **options)

    return finalize


def _copying_columns(todays: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(todays)
    def sanitize(table: Any, column: Any) -> Any:
        return todays(table, column.copy() if is_exposed(column) else column)

    return sanitize


def restore() -> None:
    for cls in (pd.Series, pd.DataFrame):
        cls.values = property(_writable(cls.values.fget))
        cls.to_numpy = _writable(cls.to_numpy)
        cls.__finalize__ = _copying_results(cls.__finalize__)
    pd.DataFrame._sanitize_column = _copying_columns(pd.DataFrame._sanitize_column)
