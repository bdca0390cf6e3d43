"""numpy's functions as they were. Whatever today's accept gives today's result."""

import builtins
import math  # noqa: F401
import types
import warnings  # noqa: F401
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.legacy.era.ragged import Lenient
from baselines_compat.legacy.era.today import today

NINF = -np.inf
typeDict = np.sctypeDict
sctypes = {
    "int": [np.int8, np.int16, np.int32, np.int64],
    "uint": [np.uint8, np.uint16, np.uint32, np.uint64],
    "float": [np.float16, np.float32, np.float64, np.longdouble],
    "complex": [np.complex64, np.complex128, np.clongdouble],
    "others": [bool, object, bytes, str, np.void],
}
alen = len
trapz = vars(np).get("trapezoid")
tostring = np.ndarray.tobytes
ptp = np.ptp
_TODAY = today("numpy")
_SUM, _RESHAPE = Lenient("sum"), Lenient("reshape")
_IF_NEEDED = False if np.__version__ < "2" else None
_TO_FLOAT, _TO_INT = np.ndarray.__float__, np.ndarray.__int__


def asscalar(a: Any) -> Any:
    return a.item()


def asfarray(a: Any, dtype: Any = float) -> np.ndarray:
    return _TODAY.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> np.ndarray:
    return np.isin(ar1, ar2, assume_unique, invert).ravel()


def itemset(a: np.ndarray, *args: Any) -> None:
    *index, value = args
    if len(index) == 1 and not isinstance(index[0], tuple):
        a.flat[index[0]] = value
    else:
        a[index[0] if len(index) == 1 else tuple(index)] = value


def to_float(a: np.ndarray) -> float:
    return _TO_FLOAT(_TODAY.asarray(a).reshape(()) if a.ndim and a.size == 1 else a)


def to_int(a: np.ndarray) -> int:
    return _TO_INT(_TODAY.asarray(a).reshape(()) if a.ndim and a.size == 1 else a)


def to_index(a: np.bool_) -> int:
    return 1 if a else 0


def _from_ragged(error: ValueError, values: Any, dtype: Any, ndmin: int = 0) -> np.ndarray:
    if "inhomogeneous shape" not in str(error):
        raise error
    objects = _TODAY.array(values, object, ndmin=ndmin)
    if dtype is None:
        return objects
    items = [item.item() if isinstance(item, np.ndarray) and item.size == 1 else item for item in objects.flat]
    if not all(map(np.isscalar, items)):
        raise error
    return _TODAY.array(items, dtype).reshape(objects.shape)


def array(object: Any, dtype: Any = None, copy: Any = True, **options: Any) -> np.ndarray:
    try:
        return _TODAY.array(object, dtype, copy=copy or _IF_NEEDED, **options)
    except ValueError as error:
        return _from_ragged(error, object, dtype, options.get("ndmin", 0))


def asarray(a: Any, dtype: Any = None, *args: Any, **options: Any) -> np.ndarray:
    try:
        return _TODAY.asarray(a, dtype, *args, **options)
    except ValueError as error:
        return _from_ragged(error, a, dtype)


def asanyarray(a: Any, dtype: Any = None, *args: Any, **options: Any) -> np.ndarray:
    convert = _TODAY.asanyarray if isinstance(a, np.ndarray) else asarray
    return convert(a, dtype, *args, **options)


def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> np.ndarray:
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = np.moveaxis(_TODAY.asarray(a), axisa, -1), np.moveaxis(_TODAY.asarray(b), axisb, -1)
    if a.shape[-1] == b.shape[-1] == 2:
        return _TODAY.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])
    a, b = (np.insert(vectors, 2, 0, -1) if vectors.shape[-1] == 2 else vectors for vectors in (a, b))
    return _TODAY.cross(a, b, axisc=axisc)


def linspace(start: Any, stop: Any, num: Any = 50, *args: Any, **options: Any) -> Any:
    return _TODAY.linspace(start, stop, int(num) if isinstance(num, float | np.floating) else num, *args, **options)


def _of_any_iterable(name: str) -> Callable[..., np.ndarray]:
    def join(*args: Any, **options: Any) -> np.ndarray:
        if args and not hasattr(args[0], "__getitem__"):
            args = (list(args[0]), *args[1:])
        return getattr(_TODAY, name)(*args, **options)

    join.__name__ = join.__qualname__ = name  # pickle finds it by this name.
    return join


stack, vstack, hstack, dstack, column_stack = map(_of_any_iterable, "stack vstack hstack dstack column_stack".split())


def _of_abstract_type(name: str) -> Callable[..., np.ndarray]:
    todays = getattr(_TODAY, name)

    def make(shape: Any, dtype: Any = float, *args: Any, **options: Any) -> np.ndarray:
        dtype = int if dtype is np.integer else float if dtype is np.floating else dtype
        return todays(shape, dtype, *args, **options) if args or options else todays(shape, dtype)

    make.__name__ = make.__qualname__ = name
    return make


empty, zeros, ones = map(_of_abstract_type, ("empty", "zeros", "ones"))


def sum(a: Any, *args: Any, **options: Any) -> Any:
    if isinstance(a, types.GeneratorType) and not args and not options:
        return builtins.sum(a)
    return _SUM(a, *args, **options)


def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> np.ndarray:
    if sep:
        return _TODAY.fromstring(string, dtype, count, sep=sep)
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


def reshape(a: Any, *args: Any, **options: Any) -> np.ndarray:
    if "newshape" in options:
        args = (options.pop("newshape"), *args)
    return _RESHAPE(a, *args, **options)


def _with_method(options: dict[str, Any]) -> dict[str, Any]:
    return {"method" if name == "interpolation" else name: value for name, value in options.items()}


def percentile(*args: Any, **options: Any) -> Any:
    return _TODAY.percentile(*args, **_with_method(options))


def quantile(*args: Any, **options: Any) -> Any:
    return _TODAY.quantile(*args, **_with_method(options))
