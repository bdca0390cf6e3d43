"""Python's audit events about files and imports, for those who watch a run of a sweep."""

import sys
from collections.abc import Callable

_EVENTS = frozenset(("open", "exec", "import", "os.rename", "os.remove", "shutil.rmtree"))
_listeners: list[Callable[[str, tuple], None]] = []


def _hook(event: str, args: tuple) -> None:
    if event in _EVENTS:
        for listener in _listeners:
            listener(event, args)


def listen(listener: Callable[[str, tuple], None]) -> None:
    # Python calls each hook for frequent events too, such as `id`. One plain function costs the least.
    if not _listeners:
        sys.addaudithook(_hook)
    _listeners.append(listener)
