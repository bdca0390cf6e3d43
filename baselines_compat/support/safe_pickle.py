"""Old pickles, read as data.

Only the names in `_ALLOWED` are real. Any other becomes a `Foreign`, which records what the pickle would have done
with it, and does nothing. So nothing is imported or called on a file's word, and old bytecode stays bytes.
"""

import codecs
import collections
import io
import math
import pickle
from typing import Any

import numpy as np

from baselines_compat.support.archive import DamagedFile


class Foreign:
    """The result of calling, or making an instance of, the class or function at `path`."""

    path = ""
    args: tuple = ()
    state: Any = None

    def __new__(cls, *args: object, **kwargs: object) -> "Foreign":
        made = super().__new__(cls)
        made.args = args
        return made

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __call__(self, *args: object) -> "Foreign":
        return type(self)(self, *args)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def _ignore(self, *args: object) -> None:
        pass

    __setitem__ = append = extend = add = _ignore


def name_of(value: Any) -> str:
    """The last part of a foreign class's, function's or instance's path. Empty for anything else."""
    foreign = isinstance(value, Foreign) or (isinstance(value, type) and issubclass(value, Foreign))
    return value.path.rpartition(".")[2] if foreign else ""


class _Dtype:
    """numpy's own unpickling trusts flags in the file, so types and arrays are rebuilt from checked parts."""

    def __init__(self, name: str, *flags: object) -> None:
        self.real = np.dtype(name)
        if self.real.kind not in "biufSUO":
            raise ValueError(f"it holds an array of type {self.real}")

    def __setstate__(self, state: tuple) -> None:
        self.real = self.real.newbyteorder(state[1])


def _from_buffer(data: Any, dtype: _Dtype, shape: tuple, order: str = "C") -> np.ndarray:
    data = data.encode("latin1") if isinstance(data, str) else bytes(data)
    return np.frombuffer(data, dtype.real).reshape(shape, order="F" if order == "F" else "C").copy()


class _Array:
    def __init__(self, *ignored: object) -> None:
        self.real: np.ndarray | list | None = None

    def __setstate__(self, state: tuple) -> None:
        _, shape, dtype, fortran, data = state
        # An array of objects stays the flat list that the pickle has.
        self.real = list(data) if dtype.real.hasobject else _from_buffer(data, dtype, shape, "F" if fortran else "C")


_NUMPY: dict[str, Any] = {
    "dtype": _Dtype,
    "_reconstruct": _Array,
    "_frombuffer": _from_buffer,
    "scalar": lambda dtype, data: _from_buffer(data, dtype, ())[()],
}
_ALLOWED: dict[str, Any] = {
    "collections.OrderedDict": collections.OrderedDict,
    "_codecs.encode": lambda text, encoding: codecs.latin_1_encode(text)[0],
}


class _Unpickler(pickle._Unpickler):
    """The unpickler in Python, which a damaged length cannot talk into a huge allocation."""

    dispatch = dict(pickle._Unpickler.dispatch)

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPY:
            real = _NUMPY[name]
        elif (real := _ALLOWED.get(f"{module}.{name}")) is None:
            return type("Foreign", (Foreign,), {"path": f"{module}.{name}"})
        return lambda *args: real(*args)  # A fresh function, so that the pickle cannot alter the real one.

    def _load_bytearray(self: Any) -> None:
        self.append(self.read(int.from_bytes(self.read(8), "little")))

    def _load_build(self: Any) -> None:
        self.load_build()
        if name_of(wrapper := self.stack[-1]) == "NumpyArrayWrapper":  # joblib puts an array's bytes right after it.
            if wrapper.state.get("numpy_array_alignment_bytes"):
                self.read(self.read(1)[0])
            dtype, shape = wrapper.state["dtype"], wrapper.state["shape"]
            data = self.read(dtype.real.itemsize * math.prod(shape))
            self.stack[-1] = _from_buffer(data, dtype, shape, wrapper.state["order"])

    dispatch[pickle.BYTEARRAY8[0]], dispatch[pickle.BUILD[0]] = _load_bytearray, _load_build


def _realise(value: Any, done: dict[int, Any]) -> Any:
    """`value` with real arrays in the place of their stand-ins."""
    if isinstance(value, _Array | _Dtype):
        return _realise(value.real, done) if isinstance(value.real, list) else value.real
    if id(value) not in done:
        done[id(value)] = value
        if isinstance(value, Foreign):
            value.args, value.state = _realise(value.args, done), _realise(value.state, done)
        elif isinstance(value, dict):
            value.update({key: _realise(part, done) for key, part in value.items()})
        elif isinstance(value, list):
            value[:] = [_realise(part, done) for part in value]
        elif isinstance(value, tuple):
            done[-id(value)] = value  # Kept alive, so that its id is not reused.
            done[id(value)] = tuple(_realise(part, done) for part in value)
    return done[id(value)]


def loads(data: bytes, name: object) -> Any:
    """`name` is for messages."""
    try:
        return _realise(_Unpickler(io.BytesIO(data), encoding="latin1").load(), {})
    except Exception as error:
        raise DamagedFile(f"{name} is cut off, damaged or not a pickle ({type(error).__name__}: {error}).") from None
