"""A log that stays whole while people save over it, move it or delete it, and that keeps out of another writer's.

| The file is | Result |
|---|---|
| Saved over | It is kept as `NAME.edited-N`, and rebuilt with the next row |
| Deleted | It is rebuilt with a row at least a second later, or on closing |
| Moved | Logging goes on in the new place |
| In a folder that is deleted | Logging goes on in `FOLDER-rescued-ID/` |
| Opened by another job | Logging goes on in `NAME.displaced-N` |

On a slow file system, the file is checked as seldom as every 10 s. `log.txt`, a log that is appended to and one that
forks share have no copy of their rows, and so none of this.
"""

import io
import mmap
import os
import re
import stat
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from baselines_compat.logs import monitor_names, writers
from baselines_compat.support import audit, files
from baselines_compat.support.notices import say_once

_IN_MEMORY_BYTES = 2**22
# Looking at a file on a network can be slow. It then takes no more than a hundredth of the time.
_SLOW_LOOK_SECONDS = 2e-4
# An editor may take a file away while it saves, and an `rm -r` would fail if a file came back at once.
_MISSING_SECONDS = 1.0
_MONITOR_START = re.compile(rb"t_start\W+(\d+(?:\.\d+)?)")


class _Writer:
    """What the other logs of this process know of one."""

    heading: bytes | None = b""  # All that it has written, or None once that includes a row.


_last_opened: dict[Path, _Writer] = {}


def disown(path: Path) -> None:
    """Make this process's writer leave the file alone."""
    _last_opened.pop(path, None)


def _has_rows(content: bytes) -> bool:
    return content.count(b"\n") > (2 if _MONITOR_START.search(content, 0, 1024) else 0)


def _open(path: str | os.PathLike) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)


def _open_as_writer(path: str | os.PathLike, flags: int = 0) -> int:
    descriptor = _open(path)
    writers.hold(descriptor)
    return descriptor


def _open_as_only_writer(path: str | os.PathLike, flags: int = 0) -> int:
    """An earlier writer keeps its file, without the name, so that the rows of the two never mix."""
    while True:
        descriptor = _open(path)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode) or writers.hold_alone(descriptor):
            return descriptor
        os.close(descriptor)
        with files.replacing(path):
            pass


class WholeFile(io.FileIO):
    """Keeps a private copy of all that it writes, which moves to a temporary file beyond 4 MiB.

    Before each write, it sees that the file is as it was left. One that is opened to append may have other writers,
    and so is only appended to.
    """

    send: Callable[[int, bytes], int] = staticmethod(os.write)  # Whoever keeps the script's files replaces it.

    def __init__(self, path: str | os.PathLike, append: bool) -> None:
        self._is_unseen = self._is_watched = False
        self._copy = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        super().__init__(os.fspath(path), "a", opener=_open_as_writer if append else _open_as_only_writer)
        self.path = Path(os.path.realpath(path))
        self._first_folder = self.path.parent
        self._folder = files.identity(self.path.parent)
        self._is_launchers = False
        self._process = os.getpid()
        self._is_forked = mmap.mmap(-1, 1)  # A child that writes sets it, as no process then has all the rows.
        self._told = 0
        self._next_look = 0.0
        self._missing_since: float | None = None
        self._writer = _Writer()
        self._is_regular = stat.S_ISREG(os.fstat(self.fileno()).st_mode)
        sys.audit(audit.OPENED_LOG, self, not append)
        if self._is_regular and not append:
            self.truncate(0)
            self._watch()

    def _watch(self) -> None:
        self.seek(0, os.SEEK_END)
        self._is_watched, self._left = self._is_regular, os.fstat(self.fileno())
        _last_opened[self.path] = self._writer

    def _keep(self, data: bytes) -> None:
        self._copy.write(data)
        if self._writer.heading is not None:
            self._writer.heading = None if _has_rows(content := self.content()) else content

    def write(self, data: Any) -> int:
        if os.getpid() != self._process:
            self._is_forked[0] = 1
        self._follow_forks()
        began = time.monotonic()
        looks = began >= self._next_look or not self._has_name() or self._writer.heading is not None
        self._take_back()
        # Envs that share a path open it at once. They find their places at their first rows.
        is_header = self._writer.heading == b"" and not _has_rows(bytes(data))
        if looks and not is_header and not self._is_as_left():
            self._mend(waits=True)
            began = time.monotonic()
        if self.has_copy:
            self._keep(data)
        self._is_unseen = not looks or self._missing_since is not None
        try:
            if self._missing_since is None:
                self._write_all(data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        if looks and self.has_copy and self._missing_since is None:
            self._left = os.fstat(self.fileno())
            took = time.monotonic() - began
            self._next_look = began + min(100 * took, 10) if took > _SLOW_LOOK_SECONDS else 0
        return len(data)

    def _follow_forks(self) -> None:
        """Another process that shares it may have put a new file in its place, as for a new column."""
        if self._is_watched and not self.has_copy:
            is_replaced = files.identity(self.path) != self._left.st_ino
            if is_replaced and writers.is_held_by_this_job(self.path):
                self._go_on_in(self.path)

    def _write_all(self, data: bytes) -> None:
        while data:
            data = data[self.send(self.fileno(), data) :]

    @property
    def has_rows(self) -> bool:
        """False only while it is known to have written no more than a heading."""
        return self._writer.heading is None or not self.has_copy

    @property
    def has_copy(self) -> bool:
        """A fork has none, since its parent has gone on writing."""
        return self._is_watched and not (self.closed or self._is_forked[0]) and os.getpid() == self._process

    def content(self, start: int = 0) -> bytes:
        """What has been written, whatever has become of the file."""
        if not self.has_copy:
            self._follow_forks()
            return os.pread(self.fileno(), os.fstat(self.fileno()).st_size, start) if self._is_regular else b""
        self._copy.seek(start)
        return self._copy.read()

    def rewrite(self, content: bytes) -> None:
        """Put other content in the place of all that was written."""
        if not self.has_copy:
            return self._rewrite_shared(content)
        if _has_rows(content) and content != self.content():
            self._take_back()
        self.mend()
        self._copy.seek(0)
        self._copy.truncate()
        self._keep(content)
        self._told = 0
        if self._missing_since is None and not self._is_lent():
            self._write_anew(self.path)

    def _rewrite_shared(self, content: bytes) -> None:
        """Other writers may have this very file open, so it is replaced only if appending will not do."""
        if content.startswith(found := self.content()):
            return self._write_all(content[len(found) :])
        with files.replacing(self.path) as file:
            file.write(content)
        self._go_on_in(self.path)

    def mend(self) -> None:
        """See to the file now, and not at the next write."""
        if self._is_as_left():
            self._left = os.fstat(self.fileno())
        elif not self._is_lent():
            self._mend(waits=False)
        self._is_unseen = False

    def close(self) -> None:
        if self.closed:
            return
        try:
            if self._is_watched and os.getpid() == self._process and (self._missing_since or self._has_lost_rows()):
                self.mend()
        finally:
            super().close()
            self._copy.close()

    def _has_lost_rows(self) -> bool:
        """A script may tidy a log after its last row, so only this is undone then."""
        if self._is_as_left() or not self.path.exists() or self._is_anothers():
            return False
        return self.path.read_bytes().count(b"\n") < self.content().count(b"\n")

    def _is_as_left(self) -> bool:
        if not self.has_copy:
            return True
        if not self._has_name():
            return False
        try:
            now = os.stat(self.path)
        except OSError:
            return False
        is_unchanged = self._is_unseen or now.st_mtime_ns == self._left.st_mtime_ns
        return is_unchanged and now.st_ino == self._left.st_ino and now.st_size == self._copy.tell()

    def _has_name(self) -> bool:
        return _last_opened.get(self.path) is self._writer

    def _is_lent(self) -> bool:
        """Whether a later writer of this process has the file, but no row in it, as an idle env's monitor does."""
        later = _last_opened.get(self.path, self._writer)
        if later is self._writer or later.heading is None or files.identity(self.path.parent) != self._folder:
            return False
        return files.content(self.path) == later.heading

    def _take_back(self) -> None:
        if self.has_copy and self._is_lent():
            self._write_anew(self.path)

    def _mend(self, waits: bool) -> None:
        has_folder = files.identity(self.path.parent) == self._folder
        is_missing = not (has_folder and self.path.exists())
        moved = files.present_path(self.fileno())
        if not is_missing and not self._is_anothers():
            self._rebuild()  # A person has saved over it.
        elif is_missing and has_folder and not moved and monitor_names.is_further(self.path):
            self._move_out(has_folder)  # A new monitor of the same path has cleared it away.
        elif is_missing and (has_folder or not moved) and waits and self._wait() < _MISSING_SECONDS:
            return
        elif moved and moved != self.path and not (self._is_launchers and has_folder):
            self._go_on_in(moved)  # It has been moved, alone or with its folder.
            self._write_all(self.content(self.tell()))
            self._rebuild()
        elif is_missing and has_folder:
            self._write_anew(self.path)
            say_once(f"{self.path} was deleted while it was being written, and is back with all its rows.")
        else:
            self._move_out(has_folder)

    def _wait(self) -> float:
        """Write only to the copy from now on. Returns for how many seconds that has been so."""
        self._missing_since = self._missing_since or time.monotonic()
        return time.monotonic() - self._missing_since

    def _is_anothers(self) -> bool:
        if files.identity(self.path.parent) != self._folder or not self._has_name():
            return True
        with open(self.path, "rb") as file:
            starts = [_MONITOR_START.search(content, 0, 1024) for content in (file.read(1024), self.content())]
        # Equal starts prove nothing, since two workers may read the same time from the clock.
        if starts[0] and starts[1] and starts[0][1] != starts[1][1]:
            return True
        writers.release(self.fileno())
        return writers.is_held(self.path)

    def _is_shared_within_job(self) -> bool:
        is_taken_here = _last_opened.get(self.path, self._writer) is not self._writer
        return monitor_names.is_this_jobs(self.path) or (is_taken_here and not writers.is_held(self.path))

    def _rebuild(self) -> None:
        found, content = self.path.read_bytes(), self.content()
        if found == content:
            return self._go_on_in(self.path)
        with audit.unseen():
            aside = files.set_aside(self.path, found)
        self._write_anew(self.path)
        say_once(f"{self.path} was changed while it was being written, and is rebuilt. The changed file is {aside}.")

    def _move_out(self, has_folder: bool) -> None:
        folder = self.path.parent
        if self._is_launchers:
            # A launcher saves these rows with the rest of its run.
            self._wait()
            return say_once(f"No more rows go to {folder}, as it has been deleted or another job writes there.")
        if has_folder and self._is_shared_within_job() and (further := monitor_names.create_further(self.path)):
            return self._write_anew(further)
        if has_folder:
            cause, elsewhere = "has been opened by another writer", files.numbered(self.path, "displaced")
        else:
            cause, elsewhere = "has lost its folder", Path(f"{folder}-rescued-{os.getpgrp()}", self.path.name)
            elsewhere.parent.mkdir(parents=True, exist_ok=True)
            elsewhere = files.numbered(elsewhere, "displaced") if elsewhere.exists() else elsewhere
        say_once(f"{self.path} {cause}. All its rows are now in {elsewhere}, where it goes on.")
        self._write_anew(elsewhere)

    def _write_anew(self, path: Path) -> None:
        with files.replacing(path, follow_symlinks=False) as file:
            file.write(self.content())
        self._go_on_in(path)

    def _go_on_in(self, path: Path) -> None:
        descriptor = _open_as_writer(path)
        os.dup2(descriptor, self.fileno(), inheritable=False)
        os.close(descriptor)
        self.seek(0, os.SEEK_END)
        self.path, self._folder = path, files.identity(path.parent)
        self._left, self._missing_since = os.fstat(self.fileno()), None
        _last_opened[path] = self._writer
