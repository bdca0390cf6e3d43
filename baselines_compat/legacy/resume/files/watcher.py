"""Records each change that this process makes to a file, and first saves what it would destroy."""

import contextlib
import enum
import io
import os
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.legacy.resume.files import versions
from baselines_compat.legacy.resume.files.follower import Follower, follow_log
from baselines_compat.legacy.resume.files.found import Found
from baselines_compat.legacy.resume.files.journal import ANYTHING, Claim, Journal
from baselines_compat.legacy.resume.files.repeats import Repeats
from baselines_compat.legacy.resume.files.scope import Scope
from baselines_compat.legacy.resume.files.versions import LARGEST_BYTES, Copies, Version
from baselines_compat.logs.log_file import LogFile
from baselines_compat.support import audit
from baselines_compat.support.notices import say_once


class Change(enum.Enum):
    APPEND = enum.auto()
    EDIT = enum.auto()
    EMPTY = enum.auto()
    REMOVE = enum.auto()  # The file loses its name, and is not itself changed.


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


def _is_anothers(path: str, left: Version) -> bool:
    """The script itself may have given the file another time."""
    if versions.is_untouched(path, left) or not os.path.lexists(path):
        return False
    return not versions.are_equal(versions.look(path), left)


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
        self.left: dict[str, Version] = {}  # How this process left the files that it rewrote.
        self.charts: set[str] = set()
        self.with_children: dict[str, Any] = {}  # The files that child processes write, and how to end each.
        self._kept: set[Version | None] = set()
        self._logs = 0  # How many have been opened.
        self._found: Found | None = None

    def obey(self, orders: Orders) -> None:
        self.orders, self._found = orders, Found(orders.store)
        self.scope.leave_out_checkpoints(orders.store.parent)
        self.journal.attach(orders.store / "journals" / orders.start)

    def begin_journal(self) -> None:
        self.journal.close()
        self.journal = Journal(self.orders and self.orders.store / "journals" / self.orders.start)
        self._kept.clear()

    def after_fork(self) -> None:
        self.begin_journal()
        self.with_children.clear()
        self.repeats = Repeats()  # Nothing would write the rows that waited here.

    def before(self, change: Change, path: str) -> bool:
        """Returns whether the path is followed."""
        if self.orders is not None and path not in self.known and not self._meet(change, path):
            return False
        self.journal.note(path)
        if is_chart(path):
            self.charts.add(path)
        left, destroys = self.left.pop(path, None), change is not Change.APPEND
        if destroys:
            self.earlier_output.discard(path)
            self.repeats.paths.discard(path)
            self.journal.note_that(path, "rewritten")
            if left is not None and _is_anothers(path, left):
                self.journal.note_that(path, "shared")
        if self.orders is not None:
            self._save_found(path, destroys, self.orders)
            if destroys:
                self._keep(path, change is Change.REMOVE, self.orders)
        return True

    def _meet(self, change: Change, path: str) -> bool:
        is_too_large = change is not Change.APPEND and versions.size_of(path) > LARGEST_BYTES
        if is_too_large and change is Change.EDIT:
            self.too_large.setdefault(path, stamp(path))
            return False
        try:
            self.known[path] = None if is_too_large else versions.look(path)
        except OSError:
            return False  # The script will meet the same error.
        self.journal.note_first_sight(path, self.known[path])
        return True

    def _save_found(self, path: str, destroys: bool, orders: Orders) -> None:
        if self._found is None or path in orders.peers or (path in orders.foreign and not destroys):
            return
        if self._found.folder.exists():
            self._found.save(path)
        else:
            self._found = None

    def _keep(self, path: str, is_doomed: bool, orders: Orders) -> None:
        if (version := self.known[path]) in self._kept:
            return
        self._kept.add(version)
        try:
            Copies(orders.store).keep(path, version, is_doomed)
        except OSError as error:
            say_once(f"{path} could not be copied ({error.strerror}), so only a later checkpoint can restore it.")

    def has_seen_all(self, descriptor: int) -> bool:
        return descriptor in self.followers and self.followers[descriptor].has_seen_all()

    def serial_of(self, descriptor: int) -> int:
        """It tells a file from an earlier one with the same descriptor and path."""
        return self.followers[descriptor].serial if descriptor in self.followers else -self._logs

    def seal(self, path: str) -> None:
        """The script has finished writing a file."""
        self.with_children.pop(path, None)
        with contextlib.suppress(OSError), audit.unseen():
            if version := versions.look(path):
                self.journal.claim(path, Claim.of(version))
                self.left[path] = version

    def take_leftover(self, path: str) -> bool:
        """Each may be made once."""
        if self.orders is None or path not in self.orders.leftovers:
            return False
        self.orders.leftovers.discard(path)
        return True

    def note_read(self, name: Any) -> None:
        if self.earlier_output and (path := self.scope.file(name)) and path in self.earlier_output:
            self.has_read_earlier_output |= versions.size_of(path) > 0

    def note_arrival(self, source: str | None, target: str) -> None:
        """A file is about to be renamed."""
        version = versions.look(source) if source else None
        self.journal.claim(target, Claim.of(version) if version else ANYTHING, is_ahead=True)
        writers = [follower for follower in list(self.followers.values()) if follower.path == source]
        for follower in writers:
            follower.path = target
        if version and version.is_file and not writers:
            self.left[target] = version

    def follow_log(self, log: LogFile, is_emptied: bool) -> None:
        if (path := self.scope.file(log.fileno())) and self.before(Change.EMPTY if is_emptied else Change.APPEND, path):
            follow_log(self, log)
            self._logs += 1

    def follow(self, file: Any, path: str) -> None:
        buffer = getattr(file, "buffer", file)
        raw = getattr(buffer, "raw", buffer)
        if isinstance(raw, LogFile):
            self.follow_log(raw, is_emptied=raw.has_copy)
        elif type(raw) is io.FileIO and raw.closefd and "close" not in vars(raw):
            follower = Follower(self, path, raw, is_text=buffer is not file)
            if not follower.appends:
                is_seen = follower.has_seen_all() and not os.fstat(raw.fileno()).st_size
                self.journal.claim(path, Claim(0, 0, 0) if is_seen else ANYTHING)
