"""Kinds of classes, and classes by their names."""

import contextlib
import importlib
import struct
import sys
import types
from collections.abc import Iterator

from baselines_compat.support import moved

# A loop may be the first to make an env, and so to import its module.
_IMPORTED_ON_DEMAND = ("baselines_compat.", "gymnasium.envs.", "gymnasium.spaces.", "gymnasium_robotics.")
_POINTER_BYTES = struct.calcsize("P")


def module_of(cls: object) -> str | None:
    """Some classes that are written in C name none."""
    return getattr(cls, "__module__", None)


def is_env(cls: type) -> bool:
    """Whether this is an env, a vector env or a wrapper, of any library."""
    return hasattr(cls, "step") and hasattr(cls, "reset")


def is_callback(cls: type) -> bool:
    return hasattr(cls, "on_training_start")


def derives_from(cls: type, *names: str) -> bool:
    """`issubclass` by name, for libraries that must not be imported just to ask."""
    return any(name_of(base) in names for base in cls.__mro__)


def name_of(cls: type) -> str:
    return f"{module_of(cls)}:{cls.__qualname__}"


def slots_of(cls: type) -> list[str]:
    members = [member for base in cls.__mro__ if "__slots__" in vars(base) for member in vars(base).values()]
    return [member.__name__ for member in members if isinstance(member, types.MemberDescriptorType)]


def is_plain(cls: type) -> bool:
    """Whether an instance has room for nothing but its attributes and slots. `pickle` asks the same."""
    pointers = len(slots_of(cls)) + (cls.__dictoffset__ > 0) + (cls.__weakrefoffset__ > 0)
    fits = cls.__basicsize__ <= object.__basicsize__ + pointers * _POINTER_BYTES and not cls.__itemsize__
    return fits or derives_from(cls, "_thread:_local")


def has_pickle_protocol(cls: type) -> bool:
    methods = {"__getnewargs__", "__getstate__", "__reduce__", "__reduce_ex__"}
    return name_of(cls) == "itertools:count" or any(methods & vars(base).keys() for base in cls.__mro__[:-1])


def loaded_module(name: str) -> types.ModuleType:
    """Raises KeyError for a module that is not loaded, unless it is one of torch's, of ours or of a built-in env."""
    if name not in sys.modules:
        with contextlib.suppress(ImportError):
            if name.partition(".")[0] in ("torch", "mujoco"):
                importlib.import_module(name.partition(".")[0])
            elif name.startswith(_IMPORTED_ON_DEMAND) and not name.endswith("__main__"):
                importlib.import_module(name)
    return sys.modules[name]


def _family(cls: type) -> Iterator[type]:
    yield cls
    children: list[type] = type.__subclasses__(cls)
    for child in children:
        yield from _family(child)


class Loaded:
    """Every class in this process. A checkpoint can name only these, and those that `loaded_module` may import."""

    def __init__(self) -> None:
        self._by_name = {name_of(cls): cls for cls in _family(object)}

    def find(self, name: str) -> type | None:
        """`name` may be the one that the class had in an earlier release."""
        module, _, qualname = name.partition(":")
        names = [name, *(f"{successor}:{qualname}" for successor in moved.successors(module))]
        if module not in sys.modules and self._by_name.keys().isdisjoint(names):
            with contextlib.suppress(KeyError):
                loaded_module(module)
                self._by_name = Loaded()._by_name
        return next((self._by_name[name] for name in names if name in self._by_name), None)
