"""The type of an arithmetic result, as before numpy 2 (NEP 50), for the script's own code.

numpy's operators are intercepted, and look at who calls them. Rewriting the script's code instead could not reach a
script that is already running when it imports gym, nor the additions inside Python's `sum`.
"""

import functools
import importlib
import math
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from baselines_compat.legacy.era import own

_SCALARS = (np.float64, np.int64, *(np.dtype(code).type for code in "bhiBHILefF"))
_FLOATS = frozenset((float, np.float16, np.float32, np.float64))
_WHOLES = frozenset((bool, int, np.bool_, *_SCALARS)) - _FLOATS
# These took the first of their loops that fitted, and a signed one came before the unsigned one of its size.
_SIGNED_FIRST = frozenset(
    "floordiv mod divmod pow lshift rshift and or xor "
    "floor_divide remainder power left_shift right_shift bitwise_and bitwise_or bitwise_xor".split()
)
_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 2}
_library_files: set[str] = set()
_asarray, _min_scalar_type, _ndarray, _result_type = np.asarray, np.min_scalar_type, np.ndarray, np.result_type


def restore() -> None:
    if np.__version__ < "2":
        return
    try:
        operators = importlib.import_module("._operators", __package__)
    except ImportError:
        operators = importlib.import_module(".operators", __package__)
    operators.intercept((np.ndarray, *_SCALARS), _old_operands, _library_files)


def _old_operands(caller: FrameType, name: str, left: Any, right: Any, in_place: bool) -> tuple[Any, ...] | None:
    if not own.is_own(caller):
        if file := caller.f_globals.get("__file__"):
            _library_files.add(file)
        return None
    # An array was squared in its own dtype, as it is today, even if it had no dimensions.
    if name == "pow" and type(left) is np.ndarray and type(right) is int and right == 2:
        return None
    operands = as_before(name, left, right)
    if operands is None or not in_place:
        return operands
    # Where the result could not be stored, the old numpy raised an error, so no old script depends on it.
    return (left, operands[1]) if np.can_cast(_asarray(operands[1]).dtype, left.dtype, "same_kind") else None


def as_before(operation: str, *operands: Any) -> tuple[Any, ...] | None:
    """Operands for which today's rules give the old result, or None if these do."""
    cast = _cast(operation, *map(_example, operands))
    return cast and tuple(map(cast, operands))


def _example(operand: Any) -> tuple[type, Any] | None:
    """The class and the argument of a number that the old rules treat alike. An array is known by its dtype.

    Few examples stand for all numbers, so that their verdicts can be cached.
    """
    cls = type(operand)
    if cls is _ndarray:
        if operand.ndim:
            return cls, operand.dtype
        return _example(operand[()]) or (operand.dtype.type, operand[()]) if operand.dtype.kind in _RANKS else None
    if cls in _FLOATS:
        size = math.fabs(operand)
        return cls, 0.0 if size < 65000 else 65000.0 if size < 3.4e38 else size  # numpy's limits for 16 and 32 bits.
    if cls in _WHOLES:
        whole = int(operand)
        return cls, -1 << (~whole).bit_length() if whole < 0 else (1 << whole.bit_length()) - 1
    return (cls, operand) if cls is complex or cls is np.complex128 else None


@functools.lru_cache(4096)
def _cast(operation: str, *examples: Any) -> Callable[[Any], Any] | None:
    """What must be done to each operand, if anything."""
    if None in examples:
        return None
    arrays = [dtype for cls, dtype in examples if cls is _ndarray]
    if any(dtype.kind not in _RANKS for dtype in arrays):
        return None
    scalars = [cls(value) for cls, value in examples if cls is not _ndarray]
    dtype = _old_dtype(operation, arrays, list(map(_asarray, scalars)))
    if dtype == _result_type(*arrays, *scalars):
        return None
    if not arrays:
        return (lambda value: _asarray(value).item()) if dtype.kind == "O" else dtype.type
    # The operator comes here again with these. A scalar must not then count by its value a second time.
    return lambda value: value if type(value) is _ndarray and value.ndim else _asarray((value,)).astype(dtype)


def _old_dtype(operation: str, arrays: list[np.dtype], scalars: list[np.ndarray]) -> np.dtype:
    """Beside an array of its kind or a higher one, a scalar counted by its value. Otherwise it counted by its type."""
    types = [scalar.dtype for scalar in scalars]
    # An int of Python's that needs more than 64 bits is an object.
    if not arrays or not scalars or object in types or _rank(arrays) < _rank(types):
        return _common(arrays + types)
    smallest = [_min_scalar_type(scalar) for scalar in scalars]
    unsigned = _common(arrays + smallest)
    signed = _common(arrays + list(map(_signed_if_it_fits, smallest, scalars)))
    prefers_signed = unsigned.kind != "u" or operation in _SIGNED_FIRST
    return signed if prefers_signed and signed.itemsize <= unsigned.itemsize and signed.kind == "i" else unsigned


def _common(dtypes: list[np.dtype]) -> np.dtype:
    return functools.reduce(np.promote_types, dtypes)


def _rank(dtypes: list[np.dtype]) -> int:
    return max(_RANKS[dtype.kind] for dtype in dtypes)


def _signed_if_it_fits(dtype: np.dtype, value: np.ndarray) -> np.dtype:
    fits = dtype.kind == "u" and value.item() < 2 ** (8 * dtype.itemsize - 1)
    return np.dtype(f"i{dtype.itemsize}") if fits else dtype
