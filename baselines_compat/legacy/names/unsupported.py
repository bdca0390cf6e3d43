"""Old names that import, and fail only when they are used."""

from typing import NoReturn

INTERNAL = "!was a part of the old implementation that has no counterpart here."


def unsupported(path: str, reason: str) -> type:
    """A class, so that a script may also derive from it or test for it."""

    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(f"{path} {reason}")

    return type(path.rpartition(".")[2], (), {"__new__": refuse, "__doc__": f"Not supported: it {reason}"})
