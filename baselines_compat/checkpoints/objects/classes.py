"""Kinds of classes, and classes by their names."""

from collections.abc import Iterator

from baselines_compat.support import moved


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


def _family(cls: type) -> Iterator[type]:
    yield cls
    children: list[type] = type.__subclasses__(cls)
    for child in children:
        yield from _family(child)


class Loaded:
    """Every class in this process. A checkpoint can name only these, so reading one imports nothing."""

    def __init__(self) -> None:
        self._by_name = {name_of(cls): cls for cls in _family(object)}

    def find(self, name: str) -> type | None:
        """`name` may be the one that the class had in an earlier release."""
        module, _, qualname = name.partition(":")
        names = [name, *(f"{successor}:{qualname}" for successor in moved.successors(module))]
        return next((self._by_name[name] for name in names if name in self._by_name), None)
