"""A stand-in for an object that lives in a worker."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from baselines_compat.vec import pickling

Path = tuple[str, ...]


def _apply(proxy: "EnvProxy", function: Callable[[Any], Any]) -> Any:
    """`function` of the object that the proxy stands for, run in its worker."""
    path = proxy._path  # The proxy itself cannot travel.
    return proxy._run(lambda env: function(functools.reduce(getattr, path, env)))


def _if_data(value: Any) -> tuple[bool, Any]:
    """Whether the value is data that can travel, and if so, itself. Methods and inner envs must stay."""
    if inspect.isroutine(value) or hasattr(value, "step"):
        return False, None
    try:
        pickling.dumps(value)
    except Exception:
        return False, None
    return True, value


class EnvProxy:
    """Reads, assignments and calls happen in the worker. `run(function)` returns `function(env)` from there."""

    _run: Callable[[Callable[[Any], Any]], Any]
    _path: Path

    def __init__(self, run: Callable[..., Any], path: Path = ()) -> None:
        vars(self).update(_run=run, _path=path)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        travels, value = _apply(self, lambda owner: _if_data(getattr(owner, name)))
        return value if travels else EnvProxy(self._run, (*self._path, name))

    def __setattr__(self, name: str, value: Any) -> None:
        _apply(self, lambda owner: setattr(owner, name, value))

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return _apply(self, lambda method: method(*args, **kwargs))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The remote object's class, so that `isinstance` sees through the proxy."""
        return _apply(self, type)

    def __repr__(self) -> str:
        return _apply(self, str)
