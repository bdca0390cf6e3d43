"""Chained assignment, as in `table["score"][3] = 0`. A part remembers its table, and passes each write on to it."""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from baselines_compat.legacy.era import own
from baselines_compat.legacy.era.frames import parts, values
from baselines_compat.support.errors import UserError

_WITH_INPLACE = "fillna ffill bfill interpolate replace clip where mask".split()
_OPERATORS = [f"__i{name}__" for name in "add sub mul truediv floordiv mod pow and or xor".split()]


def _reading(todays: Callable[..., Any], indexer: str | None = None) -> Callable[..., Any]:
    @functools.wraps(todays)
    def read(source: Any, key: Any) -> Any:
        if not own.is_own(sys._getframe(1)) or not parts.is_plain(key):
            return todays(source, key)
        if indexer is None and _is_position(source, key):
            return source.iloc[key]
        whole = source.obj if indexer else source
        part = values.view_of(whole, lambda: todays(source, key)) if values.is_exposed(whole) else todays(source, key)
        if isinstance(part, pd.Series | pd.DataFrame):
            parts.link(part, whole, indexer, key)
        return part

    return read


def _is_position(table: Any, key: Any) -> bool:
    """In a column or row that is labelled by text or times, a whole number counted from its start."""
    if table.ndim != 1 or not pd.api.types.is_integer(key):
        return False
    return table.index.inferred_type in ("string", "datetime64", "timedelta64", "period")


def _linking_rows(todays: Callable[..., Any]) -> Callable[..., Any]:
    def linked(table: Any) -> Iterator[Any]:
        for at, (label, row) in enumerate(todays(table)):
            parts.link(row, table, "iloc", at)
            yield label, row

    @functools.wraps(todays)
    def iterrows(table: Any) -> Iterator[Any]:
        return linked(table) if own.is_own(sys._getframe(1)) else todays(table)

    return iterrows


def _writing(todays: Callable[..., Any], is_indexer: bool = False) -> Callable[..., Any]:
    name = todays.__name__

    @functools.wraps(todays)
    def write(target: Any, *args: Any, **options: Any) -> Any:
        if (name in _WITH_INPLACE and not options.get("inplace")) or not own.is_own(sys._getframe(1)):
            return todays(target, *args, **options)
        if name == "__setitem__" and not is_indexer and _is_position(target, args[0]):
            return _write_through(target, lambda: target.iloc.__setitem__(*args))
        return _write_through(target.obj if is_indexer else target, lambda: todays(target, *args, **options))

    return write


def _write_through(part: Any, write: Callable[[], Any]) -> Any:
    origin = parts.origin_of(part)
    if origin is None or not origin.was_view(table := origin.table(), part):
        return write()
    was_in_step, shape, dtypes = origin.is_in_step(table, part), part.shape, _dtypes(part)
    result = write()
    is_column = origin.indexer is None and part.ndim < table.ndim
    # A part that grew or changed its type had moved to other memory, but a table kept track of its columns.
    if part.shape != shape or (_dtypes(part) != dtypes and not is_column):
        parts.unlink(part)
    elif not was_in_step:
        raise UserError(
            "This writes to a part of a table that has changed since the part was taken. Before pandas 3, that may "
            "have changed the table too. To change the table, assign to table.loc[rows, column]. Otherwise, take a "
            ".copy()."
        )
    else:
        _write_through(table, lambda: _put_back(part, table, origin, is_column))
    return result


def _put_back(part: Any, table: Any, origin: parts.Origin, is_column: bool) -> None:
    content = part if part.ndim == 2 else part._values  # Labels may repeat, and could then not be aligned.
    if is_column and part.dtype == table[origin.key].dtype:
        table.loc[:, origin.key] = content  # In place, for the sake of those who have its `values`.
    else:
        (getattr(table, origin.indexer) if origin.indexer else table)[origin.key] = content


def _dtypes(part: Any) -> list[Any]:
    return [part.dtype] if part.ndim == 1 else list(part.dtypes)


def restore() -> None:
    for cls in (pd.Series, pd.DataFrame):
        cls.__getitem__ = _reading(cls.__getitem__)
        for name in ("__setitem__", "update", *_WITH_INPLACE, *(_OPERATORS if cls is pd.Series else ())):
            setattr(cls, name, _writing(getattr(cls, name)))
    pd.DataFrame.__getattr__ = _reading(pd.DataFrame.__getattr__)
    pd.DataFrame.iterrows = _linking_rows(pd.DataFrame.iterrows)
    for indexer in ("loc", "iloc", "at", "iat"):
        cls = type(getattr(pd.DataFrame(), indexer))
        cls.__setitem__ = _writing(cls.__setitem__, is_indexer=True)
        if indexer.endswith("loc"):
            cls.__getitem__ = _reading(cls.__getitem__, indexer)
