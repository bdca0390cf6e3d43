"""Whose code a class or a function is, and classes by their names."""

import functools
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_INSTALLED = {"site-packages", "dist-packages"}


def module_of(cls: object) -> str | None:
    """Some classes that are written in C name none."""
    return getattr(cls, "__module__", None)


def package_of(module: str | None) -> str:
    return str(module).partition(".")[0]


def is_ours(module: str | None) -> bool:
    return package_of(module) == "baselines_compat"


@functools.cache
def is_scripts(module: str | None) -> bool:
    """Whether a module is the script, or one of the Python files that came with it."""
    if module == "__main__":
        return True
    file = Path(getattr(sys.modules.get(str(module)), "__file__", None) or "")
    installed = file.is_relative_to(_STANDARD_LIBRARY) or not _INSTALLED.isdisjoint(file.parts)
    return file.suffix == ".py" and not installed and not is_ours(module)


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


def loaded() -> dict[str, type]:
    """Every class in this process. A checkpoint can name only these, so reading one imports nothing."""
    return {name_of(cls): cls for cls in _family(object)}
