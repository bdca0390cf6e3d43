"""numpy's functions that made an array of objects of a ragged list, as `array` did."""

import functools
from typing import Any

from baselines_compat.legacy.era.today import today

_TODAY = today("numpy")
# Given one plain array, these only pass it on to its method, and that detour is most of their time.
_METHODS = ("argmax", "argmin", "max", "min", "mean", "sum")


def _converted(value: Any) -> Any:
    if isinstance(value, list | tuple) or type(value).__name__ == "deque":
        try:
            _TODAY.asarray(value)
        except ValueError:
            return _TODAY.array(value, object)
    return value


class Lenient:
    """It equals the real function, which pandas and numba look up in their tables."""

    def __init__(self, name: str) -> None:
        self.__name__, self.__wrapped__ = name, getattr(_TODAY, name)
        self._method = getattr(_TODAY.ndarray, name) if name in _METHODS else None

    def __call__(self, *args: Any, **options: Any) -> Any:
        if self._method and len(args) == 1 and type(args[0]) is _TODAY.ndarray and not options:
            return self._method(args[0])
        try:
            return self.__wrapped__(*args, **options)
        except ValueError as error:
            if "inhomogeneous shape" not in str(error):
                raise
        if self.__name__ == "concatenate":
            return self.__wrapped__(list(map(_converted, args[0])), *args[1:], **options)
        return self.__wrapped__(*map(_converted, args), **{key: _converted(value) for key, value in options.items()})

    def __eq__(self, other: object) -> bool:
        return self.__wrapped__ is getattr(other, "__wrapped__", None) or self.__wrapped__ is other

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__name__


@functools.cache
def __getattr__(name: str) -> Lenient:
    if name.startswith("_"):
        raise AttributeError(name)
    return Lenient(name)
