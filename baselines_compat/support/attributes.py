"""Attributes of the old libraries' objects that cost nothing until they are read.

Neither kind is stored, so checkpoints do not see them. Unlike a property, both give way when a script assigns its own.
"""

from collections.abc import Callable
from typing import Any


class Computed:
    """Worked out at each read."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self._compute = compute

    def __get__(self, obj: object, owner: type | None = None) -> Any:
        return self if obj is None else self._compute(obj)


class Gone:
    """Has no counterpart here, and says what to use."""

    def __init__(self, advice: str) -> None:
        self._advice = advice

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, obj: object, owner: type | None = None) -> Any:
        if obj is None:
            return self
        raise AttributeError(f"{type(obj).__name__} has no {self._name} here. {self._advice}")


def from_inner(wrapper: object, inner: object, name: str) -> Any:
    """A wrapper's `__getattr__`, which Python also calls after `Gone` has raised, and which must keep its advice."""
    if isinstance(gone := getattr(type(wrapper), name, None), Gone):
        gone.__get__(wrapper)
    return getattr(inner, name)
