"""numpy's functions of several operands, with the old rules of `promotion` for the type of their result."""

import functools
from typing import Any

from baselines_compat.legacy.era.promotion import as_before
from baselines_compat.legacy.era.today import today

_TODAY = today("numpy")


class _Ufunc:
    """Its methods, such as `reduce` and `at`, are the real one's."""

    def __init__(self, name: str) -> None:
        self._name, self.__wrapped__ = name, getattr(_TODAY, name)
        self.__name__ = self.__wrapped__.__name__

    def __call__(self, *args: Any, **options: Any) -> Any:
        if len(args) >= 2 and (old := as_before(self.__name__, args[0], args[1])) and not options.get("dtype"):
            args = old + args[2:]
        return self.__wrapped__(*args, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __reduce__(self) -> Any:
        return _Ufunc, (self._name,)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return _TODAY.ufunc


@functools.cache
def __getattr__(name: str) -> _Ufunc:
    if not isinstance(getattr(_TODAY, name, None), _TODAY.ufunc):
        raise AttributeError(name)
    return _Ufunc(name)


def clip(*args: Any, **options: Any) -> Any:
    if options and options.keys() == set(names := ("a", "a_min", "a_max")[len(args) :]):
        args += tuple(options.pop(name) for name in names)
    if len(args) == 3 and not options:
        # Today's makes an array of a plain number to clip.
        args = (_TODAY.asarray(args[0]) if type(args[0]) in (int, float) else args[0], *args[1:])
        if old := as_before("clip", *[arg for arg in args if arg is not None]):
            given = iter(old)
            args = tuple(None if arg is None else next(given) for arg in args)
    return _TODAY.clip(*args, **options)


def where(condition: Any, *choices: Any) -> Any:
    if len(choices) == 2:
        choices = as_before("where", *choices) or choices
    return _TODAY.where(condition, *choices)
