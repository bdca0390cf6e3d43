"""An open file's writes, seen as they leave its buffer. They tell the script's bytes from anyone else's."""

import fcntl
import io
import itertools
import os
import weakref
from typing import Any, Protocol

from baselines_compat.legacy.resume.files.journal import ANYTHING, Journal
from baselines_compat.legacy.resume.files.repeats import Repeats
from baselines_compat.logs.log_file import LogFile

_serials = itertools.count(1)


class Listener(Protocol):
    journal: Journal
    repeats: Repeats
    followers: dict[int, "Follower"]

    def seal(self, path: str) -> None: ...


def append(listener: Listener, path: str, descriptor: int, data: Any) -> int:
    """`os.write` for a file that is open to append."""
    length = len(data)
    if path in listener.repeats.paths:
        data = listener.repeats.news(path, data)
    if not data:
        return length
    journal, start = listener.journal, os.fstat(descriptor).st_size
    before = journal.claim_next(path, start, data)
    written = os.write(descriptor, data)
    end = os.lseek(descriptor, 0, os.SEEK_CUR)
    if (end - written, written) != (start, len(data)):  # Another writer has come between.
        journal.claim(path, before)
        journal.claim_next(path, end - written, data[:written])
    return length - len(data) + written


def follow_log(listener: Listener, log: LogFile) -> None:
    own = weakref.proxy(log)
    log.send = lambda descriptor, data: append(listener, str(own.path), descriptor, data)


class Follower:
    """Its methods take the place of the raw file's, so the script gets the same classes as ever.

    It has only a weak reference, since many scripts leave it to the last reference to close a file.
    """

    def __init__(self, listener: Listener, path: str, raw: io.FileIO, is_text: bool) -> None:
        self.path = path
        self._listener, self._raw, self._descriptor = listener, weakref.ref(raw), raw.fileno()
        self._is_closed = False
        self.serial = next(_serials)
        self.appends = bool(fcntl.fcntl(self._descriptor, fcntl.F_GETFL) & os.O_APPEND)
        # Where the next write must come for all to have been seen. Libraries write binary files from C.
        self._end: int | None = 0 if is_text and not raw.readable() else None
        if self.appends or self._end is not None:
            raw.write = self._write  # type: ignore[method-assign]
        raw.close = self._close  # type: ignore[method-assign]
        listener.followers[self._descriptor] = self

    def _position(self) -> int:
        return os.lseek(self._descriptor, 0, os.SEEK_CUR)

    def has_seen_all(self) -> bool:
        return self.appends or self._end == self._position()

    def go_on(self) -> None:
        """From where the file now stands."""
        if self._end is not None:
            self._end = self._position()

    def _write(self, data: Any) -> int:
        if self._is_closed:
            raise ValueError("I/O operation on closed file")
        data = data if isinstance(data, bytes) else memoryview(data).cast("B")
        if self.appends:
            return append(self._listener, self.path, self._descriptor, data)
        if self._end is None or not self.has_seen_all():
            self._end = None
            self._listener.journal.claim(self.path, ANYTHING)
            return os.write(self._descriptor, data)
        self._listener.journal.claim_next(self.path, self._end, data)
        written = os.write(self._descriptor, data)
        self._end += written
        return written

    def _close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        self._listener.followers.pop(self._descriptor, None)
        if (raw := self._raw()) is None:
            os.close(self._descriptor)  # The garbage collector clears weak references first.
        else:
            io.FileIO.close(raw)
        if not self.appends:
            self._listener.seal(self.path)
