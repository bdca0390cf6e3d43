"""Python's audit events, which announce each use of a file and each import before it happens."""

import sys
from collections.abc import Callable

Listener = Callable[[str, tuple], None]
_listeners: dict[str, list[Listener]] = {}


def _hook(event: str, args: tuple) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(event, args)


def listen(listener: Listener, *events: str) -> None:
    """From now on, call `listener` with the name and the arguments of each of these events."""
    # Python calls each hook for frequent events too, such as `id`. One plain function costs the least.
    if not _listeners:
        sys.addaudithook(_hook)
    for event in events:
        _listeners.setdefault(event, []).append(listener)
