"""Python's audit events, which announce each use of a file and each import before it happens."""

import contextlib
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator

WILL_WRITE = "baselines_compat.will_write"
HAS_WRITTEN = "baselines_compat.has_written"
CHILD_WRITES = "baselines_compat.child_writes"
OPENED_LOG = "baselines_compat.opened_log"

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


def announce_write(path: str | os.PathLike) -> None:
    """Say that a file is about to be written, replaced or removed by compiled code, which raises no event."""
    sys.audit(WILL_WRITE, path)


def announce_child(path: str | os.PathLike, end: weakref.WeakMethod) -> None:
    """As `announce_write`, for a child process that writes until `announce_written`. `end` makes it finish early."""
    announce_write(path)
    sys.audit(CHILD_WRITES, path, end)


def announce_written(path: str | os.PathLike) -> None:
    """Say that this is done, so that any later change is someone else's."""
    sys.audit(HAS_WRITTEN, path)


def announce_read(path: str | os.PathLike) -> None:
    sys.audit("open", path, "r", os.O_RDONLY)


class _Thread(threading.local):
    is_unseen = False


thread = _Thread()


@contextlib.contextmanager
def unseen() -> Iterator[None]:
    """The files that this thread uses meanwhile are not the script's, so a resume leaves them alone."""
    before, thread.is_unseen = thread.is_unseen, True
    try:
        yield
    finally:
        thread.is_unseen = before
