"""Sees each change that this process makes to a file, and first saves what it would destroy."""

import builtins
import contextlib
import functools
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.legacy.resume.files import versions
from baselines_compat.legacy.resume.files.follower import Follower, follow_log
from baselines_compat.legacy.resume.files.found import Found, is_folder
from baselines_compat.legacy.resume.files.journal import ANYTHING, Claim, Journal
from baselines_compat.legacy.resume.files.repeats import Repeats
from baselines_compat.legacy.resume.files.scope import Scope
from baselines_compat.legacy.resume.files.versions import LARGEST_BYTES, Copies, Version
from baselines_compat.logs.log_file import LogFile
from baselines_compat.support import audit
from baselines_compat.support.notices import say_once
from baselines_compat.swept_run import compiled_writers

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class Orders(NamedTuple):
    """What all processes of one start are told."""

    store: Path
    start: str  # The journals' names begin with it.
    foreign: set[str]  # Paths that someone else has changed.
    peers: set[str]  # Paths that another rank restores.
    leftovers: set[str]  # Folders and empty files that the script will make, although they are there.


def is_chart(path: str) -> bool:
    """This is how TensorBoard tells its files."""
    return "tfevents" in os.path.basename(path)


def stamp(path: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        found = os.lstat(path)
        return found.st_size, found.st_mtime_ns
    return None


class Watcher:
    def __init__(self) -> None:
        self.scope = Scope()
        self.journal = Journal(None)
        self.repeats = Repeats()
        self.followers: dict[int, Follower] = {}
        self.orders: Orders | None = None
        self.known: dict[str, Version | None] = {}  # What a checkpoint may need of each path.
        self.earlier_output: set[str] = set()
        self.has_read_earlier_output = False
        self.too_large: dict[str, tuple[int, int] | None] = {}
        self.left: dict[str, tuple[int, int] | None] = {}  # How this process left the files that it rewrote.
        self.charts: set[str] = set()
        self._read_early: set[str] = set()
        self._kept: set[Version | None] = set()
        self._logs = 0
        self._found: Found | None = None

    def obey(self, orders: Orders) -> None:
        self.orders, self._found = orders, Found(orders.store)
        self.scope.leave_out_checkpoints(orders.store.parent)
        self.journal.attach(orders.store / "journals" / orders.start)
        self.has_read_earlier_output |= not self._read_early.isdisjoint(self.earlier_output)

    def begin_journal(self) -> None:
        self.journal.close()
        self.journal = Journal(self.orders and self.orders.store / "journals" / self.orders.start)
        self._kept.clear()

    def after_fork(self) -> None:
        self.begin_journal()
        self.repeats = Repeats()  # Nothing would write the rows that waited here.

    def on_event(self, event: str, arguments: tuple) -> None:
        if audit.thread.is_unseen:
            return
        audit.thread.is_unseen = True
        try:
            _HANDLERS[event](self, *arguments)
        finally:
            audit.thread.is_unseen = False

    def before_change(self, path: str, destroys: bool, is_doomed: bool = False, is_emptied: bool = False) -> bool:
        """Returns whether the path is followed. A file that `is_doomed` is about to lose its name."""
        if self.orders is not None and path not in self.known:
            is_too_large = destroys and versions.size_of(path) > LARGEST_BYTES
            if is_too_large and not (is_doomed or is_emptied):
                self.too_large.setdefault(path, stamp(path))
                return False
            try:
                self.known[path] = None if is_too_large else versions.look(path)
            except OSError:
                return False  # The script will meet the same error.
            self.journal.note_first_sight(path, self.known[path])
        self.journal.note(path)
        left = self.left.pop(path, None)
        if destroys:
            self.earlier_output.discard(path)
            self.journal.note_that(path, "rewritten")
            if left is not None and stamp(path) not in (left, None):
                self.journal.note_that(path, "shared")
        if self.orders is not None:
            self._save_found(path, destroys, self.orders)
            if destroys:
                self._keep(path, is_doomed, self.orders)
        return True

    def _save_found(self, path: str, destroys: bool, orders: Orders) -> None:
        if self._found is None or path in orders.peers or (path in orders.foreign and not destroys):
            return
        if self._found.folder.exists():
            self._found.save(path)
        else:
            self._found = None

    def _keep(self, path: str, is_doomed: bool, orders: Orders) -> None:
        self.repeats.paths.discard(path)
        if (version := self.known[path]) in self._kept:
            return
        self._kept.add(version)
        try:
            Copies(orders.store / "copies").keep(path, version, is_doomed)
        except OSError as error:
            say_once(f"{path} could not be copied ({error.strerror}), so only a later checkpoint can restore it.")

    def has_seen_all(self, descriptor: int) -> bool:
        return descriptor in self.followers and self.followers[descriptor].has_seen_all()

    def serial_of(self, descriptor: int) -> int:
        """It tells a file from an earlier one with the same descriptor and path."""
        return self.followers[descriptor].serial if descriptor in self.followers else self._logs

    def seal(self, path: str) -> None:
        """The script has finished writing a file."""
        with contextlib.suppress(OSError), audit.unseen():
            if version := versions.look(path):
                self.journal.claim(path, Claim(0, version.size, version.crc))
                self.left[path] = version.size, version.time

    def _is_leftover(self, path: str | None) -> bool:
        """Each may be made once."""
        if self.orders is None or path not in self.orders.leftovers:
            return False
        self.orders.leftovers.discard(path)
        return True

    def _on_open(self, name: Any, mode: str | None, flags: int, is_followed: bool = False) -> str | None:
        if isinstance(name, int):
            return None
        if not flags & _WRITING:
            self._on_read(name)
            return None
        if (path := self.scope.file(name)) is None:
            return None
        if flags & os.O_EXCL and os.path.lexists(path):
            if versions.size_of(path) or not self._is_leftover(path):
                return None
            self.before_change(path, destroys=True)
            os.unlink(path)
        if flags & os.O_RDWR and not flags & (os.O_TRUNC | os.O_APPEND):
            self._on_read(name)
        # `Path.touch` changes nothing.
        keeps = flags & os.O_APPEND or not flags & (os.O_WRONLY | os.O_RDWR)
        destroys = bool(flags & os.O_TRUNC or not keeps)
        if not self.before_change(path, destroys, is_emptied=bool(flags & os.O_TRUNC)):
            return None
        if is_chart(path):
            self.charts.add(path)
        if is_chart(path) or (destroys and not is_followed):
            self.journal.claim(path, ANYTHING)
        return path

    def _on_read(self, name: Any) -> None:
        if self.orders is None:
            self._read_early.add(self.scope.file(name) or "")
        elif self.earlier_output and (path := self.scope.file(name)) in self.earlier_output:
            self.has_read_earlier_output |= versions.size_of(path) > 0

    def _on_will_write(self, name: Any, length: int = 0) -> None:
        if (path := self.scope.file(name)) and self.before_change(path, destroys=True):
            self.journal.claim(path, ANYTHING)

    def _on_written(self, name: Any) -> None:
        if (path := self.scope.file(name)) in self.known:
            self.seal(path)

    def _on_temporary(self, name: Any) -> None:
        if path := self.scope.entry(name):
            self.journal.note_that(path, "temporary")

    def _on_log(self, log: Any, is_emptied: bool) -> None:
        if (path := self.scope.file(log.fileno())) and self.before_change(path, is_emptied):
            follow_log(self, log)
            self._logs -= 1

    def _on_remove(self, name: Any, folder: int = -1) -> None:
        self.scope.forget()
        if (path := self.scope.entry(name, folder)) and os.path.lexists(path):
            self.before_change(path, destroys=True, is_doomed=True)

    def _on_make(self, name: Any, folder: int = -1) -> str | None:
        self.scope.forget()
        path = self.scope.entry(name, folder)
        is_new = path and not os.path.lexists(path) and os.path.isdir(os.path.dirname(path))
        return path if path and is_new and self.before_change(path, destroys=True) else None

    def _on_link(self, source: Any, name: Any, *folders: int) -> None:
        if path := self._on_make(name, folders[-1]):
            self.journal.claim(path, ANYTHING)

    def _on_rename(self, old: Any, new: Any, old_folder: int, new_folder: int) -> None:
        self.scope.forget()
        source, target = self.scope.entry(old, old_folder), self.scope.entry(new, new_folder)
        if source == target:
            return
        for inner in _all_within(source) if source and target else [""]:
            if source and os.path.lexists(source + inner) and not self.before_change(source + inner, destroys=True):
                continue
            if target and self.before_change(target + inner, destroys=True, is_doomed=True):
                self._claim_arrival(source and source + inner, target + inner)

    def _claim_arrival(self, source: str | None, target: str) -> None:
        version = versions.look(source) if source else None
        self.journal.claim(target, Claim(0, version.size, version.crc) if version else ANYTHING, is_ahead=True)
        for follower in list(self.followers.values()):
            if follower.path == source:
                follower.path, version = target, None
        if version and version.is_file:
            self.left[target] = version.size, version.time

    def follow(self, file: Any, path: str) -> None:
        raw = getattr(buffer := getattr(file, "buffer", file), "raw", buffer)
        if isinstance(raw, LogFile):
            self._on_log(raw, is_emptied=raw.has_copy)
        elif type(raw) is io.FileIO and raw.closefd and raw.writable() and raw.fileno() not in self.followers:
            follower = Follower(self, path, raw, is_text=buffer is not file)
            if not follower.appends:
                is_seen = follower.has_seen_all() and not os.fstat(raw.fileno()).st_size
                self.journal.claim(path, Claim(0, 0, 0) if is_seen else ANYTHING)

    def opening(self, plain: Callable[..., Any]) -> Callable[..., Any]:
        """`open`, with a follower on each file that it opens for writing."""

        @functools.wraps(plain)
        def open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            if audit.thread.is_unseen or not isinstance(mode, str) or not mode.strip("rbt"):
                return plain(file, mode, *args, **kwargs)
            is_named = isinstance(file, str | bytes | os.PathLike) and "opener" not in kwargs
            if not is_named:
                opened = plain(file, mode, *args, **kwargs)
                path = self.scope.file(opened.fileno())
                path = path if path in self.journal.paths else None
            else:
                audit.thread.is_unseen = True
                try:
                    path = self._on_open(file, mode, _flags(mode), is_followed=True)
                    opened = plain(file, mode, *args, **kwargs)
                finally:
                    audit.thread.is_unseen = False
            if path is not None:
                self.follow(opened, path)
            return opened

        return open

    def making(self, plain: Callable[..., None]) -> Callable[..., None]:
        """`os.mkdir`, which also succeeds for a folder that only an earlier start has made."""

        @functools.wraps(plain)
        def mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
            try:
                plain(path, mode, dir_fd=dir_fd)
            except FileExistsError:
                real = self.scope.entry(path, dir_fd)
                if audit.thread.is_unseen or not (real and is_folder(real) and self._is_leftover(real)):
                    raise

        return mkdir


_HANDLERS: dict[str, Callable[..., object]] = {
    "open": Watcher._on_open,
    "os.truncate": Watcher._on_will_write,
    "os.remove": Watcher._on_remove,
    "os.rmdir": Watcher._on_remove,
    "os.rename": Watcher._on_rename,
    "os.mkdir": lambda watcher, name, mode, folder: watcher._on_make(name, folder),
    "os.link": Watcher._on_link,
    "os.symlink": Watcher._on_link,
    "tempfile.mkstemp": Watcher._on_temporary,
    "tempfile.mkdtemp": Watcher._on_temporary,
    audit.WILL_WRITE: Watcher._on_will_write,
    audit.HAS_WRITTEN: Watcher._on_written,
    audit.OPENED_LOG: Watcher._on_log,
}
_FLAGS = {"w": os.O_TRUNC, "a": os.O_APPEND, "x": os.O_EXCL}


@functools.cache
def _flags(mode: str) -> int:
    return (os.O_RDWR if "+" in mode else os.O_WRONLY) | sum(_FLAGS.get(letter, 0) for letter in set(mode))


def _all_within(path: str) -> Iterator[str]:
    """What to add to a path for itself and for all that it holds."""
    yield ""
    for folder, folders, names in os.walk(path) if is_folder(path) else ():
        yield from (os.path.join(folder, name).removeprefix(path) for name in folders + names)


@functools.cache
def watch() -> Watcher:
    """This process's watcher, which is at work from the first call on."""
    watcher = Watcher()
    audit.listen(watcher.on_event, *_HANDLERS)
    compiled_writers.watch()
    builtins.open = io.open = watcher.opening(io.open)
    os.mkdir = watcher.making(os.mkdir)
    os.register_at_fork(after_in_child=watcher.after_fork)
    return watcher


def watch_in_worker(orders: Orders) -> None:
    watch().obey(orders)
