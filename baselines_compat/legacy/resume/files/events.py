"""Turns what a process does to files into calls of its watcher.

Audit events announce each act. They come too early to follow a file or to let a call succeed, so `open` and `os.mkdir`
are wrapped too.
"""

import builtins
import contextlib
import functools
import io
import os
from collections.abc import Callable, Iterator
from typing import Any

from baselines_compat.legacy.resume.files import versions
from baselines_compat.legacy.resume.files.found import is_folder
from baselines_compat.legacy.resume.files.journal import ANYTHING
from baselines_compat.legacy.resume.files.watcher import Change, Orders, Watcher, is_chart
from baselines_compat.legacy.resume.readings.callers import replace
from baselines_compat.support import audit
from baselines_compat.swept_run import compiled_writers

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_FLAGS = {"w": os.O_TRUNC, "a": os.O_APPEND, "x": os.O_EXCL}


@functools.cache
def watch() -> Watcher:
    """This process's watcher, which is at work from the first call on."""
    watcher = Watcher()
    audit.listen(functools.partial(_on_event, watcher), *_HANDLERS)
    compiled_writers.watch()
    replace(io, "open", _following(watcher, io.open))
    builtins.open = io.open
    replace(os, "mkdir", _making_again(watcher, os.mkdir))
    os.register_at_fork(after_in_child=watcher.after_fork)
    return watcher


def watch_in_worker(orders: Orders) -> None:
    watch().obey(orders)


def _on_event(watcher: Watcher, event: str, arguments: tuple) -> None:
    if not audit.thread.is_unseen:
        with audit.unseen():
            _HANDLERS[event](watcher, *arguments)


def _on_open(watcher: Watcher, name: Any, mode: str | None, flags: int, is_followed: bool = False) -> str | None:
    """Returns the path, if it is the script's and is opened for writing."""
    if isinstance(name, int):
        return None
    if not flags & (os.O_WRONLY | os.O_TRUNC):
        watcher.note_read(name)
    if not flags & _WRITING or (path := watcher.scope.file(name)) is None:
        return None
    if flags & os.O_EXCL and os.path.lexists(path):
        if versions.size_of(path) or not watcher.take_leftover(path):
            return None
        watcher.before(Change.REMOVE, path)
        os.unlink(path)
    change = Change.EMPTY if flags & os.O_TRUNC else Change.APPEND if flags & os.O_APPEND else Change.EDIT
    if not watcher.before(change, path):
        return None
    if is_chart(path) or not (is_followed or change is Change.APPEND):
        watcher.journal.claim(path, ANYTHING)
    return path


def _on_unseen_write(change: Change, watcher: Watcher, name: Any, length: int = 0) -> None:
    if (path := watcher.scope.file(name)) and watcher.before(change, path):
        watcher.journal.claim(path, ANYTHING)


def _on_child(watcher: Watcher, name: Any, end: Callable) -> None:
    if (path := watcher.scope.file(name)) and path in watcher.known:
        watcher.with_children[path] = end


def _on_written(watcher: Watcher, name: Any) -> None:
    if (path := watcher.scope.file(name)) and path in watcher.known:
        watcher.seal(path)


def _on_temporary(watcher: Watcher, name: Any) -> None:
    if path := watcher.scope.entry(name):
        watcher.journal.note_that(path, "temporary")


def _on_remove(watcher: Watcher, name: Any, folder: int) -> None:
    watcher.scope.forget()
    if (path := watcher.scope.entry(name, folder)) and os.path.lexists(path):
        watcher.before(Change.REMOVE, path)


def _on_make(watcher: Watcher, name: Any, mode: int, folder: int) -> str | None:
    path = watcher.scope.entry(name, folder)
    if not path or os.path.lexists(path) or not os.path.isdir(os.path.dirname(path)):
        return None
    watcher.scope.forget()
    return path if watcher.before(Change.EMPTY, path) else None


def _on_link(watcher: Watcher, source: Any, name: Any, *folders: int) -> None:
    if path := _on_make(watcher, name, 0, folders[-1]):
        watcher.journal.claim(path, ANYTHING)


def _on_rename(watcher: Watcher, old: Any, new: Any, old_folder: int, new_folder: int) -> None:
    watcher.scope.forget()
    source, target = watcher.scope.entry(old, old_folder), watcher.scope.entry(new, new_folder)
    with contextlib.suppress(OSError):
        if target and os.lstat(source or old).st_dev != os.stat(os.path.dirname(target)).st_dev:
            return  # It will fail, and `shutil.move` then copies.
    if source == target:
        return
    for inner in _all_within(source) if source else [""]:
        leaving = source + inner if source and os.path.lexists(source + inner) else None
        if leaving and not watcher.before(Change.EDIT, leaving):
            continue
        if target and watcher.before(Change.REMOVE, target + inner):
            watcher.note_arrival(leaving, target + inner)


def _all_within(path: str) -> Iterator[str]:
    """What to add to a path for itself and for all that it holds."""
    yield ""
    for folder, folders, names in os.walk(path) if is_folder(path) else ():
        yield from (os.path.join(folder, name).removeprefix(path) for name in folders + names)


_HANDLERS: dict[str, Callable[..., object]] = {
    "open": _on_open,
    "os.truncate": functools.partial(_on_unseen_write, Change.EDIT),
    "os.remove": _on_remove,
    "os.rmdir": _on_remove,
    "os.rename": _on_rename,
    "os.mkdir": _on_make,
    "os.link": _on_link,
    "os.symlink": _on_link,
    "tempfile.mkstemp": _on_temporary,
    "tempfile.mkdtemp": _on_temporary,
    audit.WILL_WRITE: functools.partial(_on_unseen_write, Change.EMPTY),
    audit.CHILD_WRITES: _on_child,
    audit.HAS_WRITTEN: _on_written,
    audit.OPENED_LOG: Watcher.follow_log,
}


@functools.cache
def _flags(mode: str) -> int:
    return (os.O_RDWR if "+" in mode else os.O_WRONLY) | sum(_FLAGS.get(letter, 0) for letter in set(mode))


def _following(watcher: Watcher, plain: Callable[..., Any]) -> Callable[..., Any]:
    """`open`, with a follower on each file that it opens for writing."""

    def open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if audit.thread.is_unseen or not isinstance(mode, str) or not mode.strip("rbt"):
            return plain(file, mode, *args, **kwargs)
        if isinstance(file, str | bytes | os.PathLike) and "opener" not in kwargs:
            with audit.unseen():
                path = _on_open(watcher, file, mode, _flags(mode), is_followed=True)
                opened = plain(file, mode, *args, **kwargs)
        else:
            opened = plain(file, mode, *args, **kwargs)
            path = watcher.scope.file(opened.fileno())
        if path in watcher.journal.paths:
            watcher.follow(opened, path)
        return opened

    return open


def _making_again(watcher: Watcher, plain: Callable[..., None]) -> Callable[..., None]:
    """`os.mkdir`, which also succeeds for a folder that only an earlier start has made."""

    def mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
        try:
            plain(path, mode, dir_fd=dir_fd)
        except FileExistsError:
            real = watcher.scope.entry(path, dir_fd)
            if audit.thread.is_unseen or not (real and is_folder(real) and watcher.take_leftover(real)):
                raise

    return mkdir
