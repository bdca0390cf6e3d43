"""Values that never change, and so need no identity: each is a tag and some arguments."""

import datetime
import decimal
import enum
import fractions
import pathlib
import types
from ast import literal_eval
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.classes import Loaded, name_of

PRIMITIVES = frozenset((type(None), bool, int, float, str, bytes))
# What a `defaultdict` usually calls.
_FACTORIES = {cls.__name__: cls for cls in (bool, int, float, str, list, dict, set)}


def dtype_name(dtype: np.dtype) -> str:
    return repr(np.lib.format.dtype_to_descr(dtype))


def dtype_from(name: str) -> np.dtype:
    return np.lib.format.descr_to_dtype(literal_eval(name))


def _subclass(classes: Loaded, name: str, base: type) -> Any:
    cls = classes.find(name)
    if cls is None or not issubclass(cls, base):
        raise KeyError(name)
    return cls


def is_namedtuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def take_apart(value: Any) -> tuple[str, tuple] | None:
    """The tag and the arguments, or None for an object that is no such value."""
    cls = type(value)
    if issubclass(cls, np.generic):
        return "scalar", (dtype_name(value.dtype), value.tobytes())
    if issubclass(cls, enum.Enum):
        return "enum", (name_of(cls), value.value)
    if is_namedtuple(cls):
        return "namedtuple", (name_of(cls), tuple(value))
    if issubclass(cls, np.dtype):
        return "dtype", (dtype_name(value),)
    if issubclass(cls, pathlib.Path):
        return "path", (str(value),)
    if cls is type and value in _FACTORIES.values():
        return "factory", (value.__name__,)
    if cls in (range, slice):
        return cls.__name__, (value.start, value.stop, value.step)
    if cls in (complex, decimal.Decimal, fractions.Fraction, datetime.datetime, datetime.date):
        return cls.__name__, (str(value),)
    if cls.__name__ == "Timestamp" and name_of(cls).startswith("pandas") and value.tzinfo is None:
        return "Timestamp", (name_of(cls), value.asm8)
    if cls is datetime.timedelta:
        return "timedelta", (value.days, value.seconds, value.microseconds)
    if cls is frozenset:
        return "frozenset", (tuple(sorted(value, key=repr)),)
    if cls is types.MethodType:
        return "method", (value.__func__, value.__self__)
    return None


def put_together(tag: str, arguments: tuple, classes: Loaded) -> Any:
    makers: dict[str, Callable[..., Any]] = {
        "scalar": lambda dtype, data: np.ndarray((), dtype_from(dtype), data)[()],
        "enum": lambda name, value: _subclass(classes, name, enum.Enum)(value),
        "namedtuple": lambda name, items: tuple.__new__(_subclass(classes, name, tuple), items),
        "dtype": dtype_from,
        "path": pathlib.Path,
        "factory": _FACTORIES.__getitem__,
        "range": range,
        "slice": slice,
        "complex": complex,
        "Decimal": decimal.Decimal,
        "Fraction": fractions.Fraction,
        "datetime": datetime.datetime.fromisoformat,
        "date": datetime.date.fromisoformat,
        "Timestamp": lambda name, time: _subclass(classes, name, datetime.datetime)(time),
        "timedelta": datetime.timedelta,
        "frozenset": frozenset,
        "method": types.MethodType,
    }
    return makers[tag](*arguments)
