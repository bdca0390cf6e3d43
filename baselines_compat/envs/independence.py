"""Which envs are known to keep nothing outside themselves, and so may share a process."""

import functools
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from baselines_compat.envs.from_gymnasium import FromGymnasium
from baselines_compat.support.user_code import package_of

_PYTHON = frozenset(("builtins", "abc", "typing", "contextlib"))
_LIBRARIES = _PYTHON | {"baselines_compat", "gymnasium", "gymnasium_robotics", "ale_py"}


def layers(env: Any) -> Iterator[Any]:
    """The env and all that it wraps, the outermost first."""
    while env is not None:
        yield env
        env = vars(env).get("_inner" if isinstance(env, FromGymnasium) else "env")


def _library(code: Any) -> str:
    """Where a class or a function was written. `functools.wraps` gives a function another's `__module__`."""
    code = code.func if isinstance(code, functools.partial) else code
    module = getattr(code, "__globals__", {}).get("__name__") or getattr(code, "__module__", None)
    return package_of(module)


@functools.cache
def _is_built_in(cls: type) -> bool:
    """Whether the class is a library's own, and nobody has replaced a method of it."""
    bases = [base for base in cls.__mro__ if _library(base) not in _PYTHON]
    members = [getattr(member, "fget", member) for base in bases for member in vars(base).values()]
    methods = [member for member in members if isinstance(member, FunctionType)]
    return bool(bases) and all(_library(code) in _LIBRARIES for code in bases + methods)


def is_independent(env: Any) -> bool:
    """Whether the env runs only built-in code, none of which changes a global or draws from a global stream."""
    return all(_is_built_in(layer.__class__) and not _holds_function(layer) for layer in layers(env))


def _holds_function(layer: Any) -> bool:
    """A wrapper may be given a function of the user's, as `TransformReward` is, and a script may replace a method."""
    return any(callable(value) and _library(value) not in _LIBRARIES for value in vars(layer).values())


def constants(env: Any) -> list[Any]:
    """The numbers that an independent env reads from its classes and their modules, such as `lunar_lander.FPS`."""
    owners = [owner for layer in layers(env) for owner in (type(layer), sys.modules[type(layer).__module__])]
    return [value for owner in owners for value in vars(owner).values() if isinstance(value, int | float)]
