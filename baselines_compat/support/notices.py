"""Things that a user must hear, and once is enough."""

import contextlib
import importlib
import os
import sys
from types import ModuleType

_MOST_NAMED = 8
_said: set[str] = set()
_held: list[str] | None = None


class MissingExtra(ImportError):
    """An optional package that is not installed."""


def say(message: str) -> None:
    """Nothing may depend on being heard. The signal that stops a job also ends a `tee` that reads its output."""
    with contextlib.suppress(OSError, ValueError):
        print(f"baselines-compat: {message}\n", end="", file=sys.stderr, flush=True)


def say_once(message: str) -> None:
    """Not a Python warning, since old scripts so often silence all of those."""
    if message in _said:
        return
    _said.add(message)
    if _held is None:
        say(message)
    else:
        _held.append(message)


def listed(items: list[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return "; ".join(items[:_MOST_NAMED]) + more


def hold() -> None:
    """Keep notices back from now on, in a process that another speaks for."""
    global _held
    _held = []


def take_held() -> list[str]:
    return [_held.pop(0) for _ in range(len(_held))] if _held else []


def release() -> None:
    """Nobody speaks for this process any more, so it says what it still holds, and all that comes."""
    global _held
    held, _held = take_held(), None
    for message in held:
        say(message)


def _speak_in_fork() -> None:
    global _held
    _held = None


os.register_at_fork(after_in_child=_speak_in_fork)


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(f"This needs {error.name}. Run: pip install 'baselines-compat[{extra}]'") from None
