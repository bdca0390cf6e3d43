"""Changing the methods of a class, even of one that is written in C."""

import contextlib
from collections.abc import Iterator
from typing import Any

_IMMUTABLE_TYPE = 1 << 8


def set_methods(cls: type, methods: dict[str, Any]) -> None:
    with _unlocked(cls):
        for name, method in methods.items():
            setattr(cls, name, method)


@contextlib.contextmanager
def _unlocked(cls: type) -> Iterator[None]:
    """A class written in C refuses `setattr` while one of its flags is set. This clears the flag for a moment."""
    if not cls.__flags__ & _IMMUTABLE_TYPE:
        yield
        return
    import ctypes

    # The flags' place depends on the build of Python, so it is found by their value.
    places = (ctypes.c_ulong.from_address(id(cls) + at * ctypes.sizeof(ctypes.c_void_p)) for at in range(32))
    flags = next(place for place in places if place.value == cls.__flags__)
    flags.value &= ~_IMMUTABLE_TYPE
    try:
        yield
    finally:
        flags.value |= _IMMUTABLE_TYPE
