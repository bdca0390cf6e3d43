"""Who has a log open. Each writer locks bytes far beyond the rows, since SMB forbids reading what is locked.

`filelock` cannot do this: these locks are shared, are on single bytes of the log itself, and are only asked about.
"""

import contextlib
import fcntl
import hashlib
import multiprocessing
import os
import struct
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from baselines_compat.parallel import launch
from baselines_compat.support import audit

_LOCK = struct.Struct("hhqqi4x")
_HEADER_BYTE = 2**62 - 1
_WRITER_BYTE = 2**62
_FIRST_JOB_BYTE = 2**62 + 1


class Job(NamedTuple):
    """One start of a script, with its workers."""

    number: int
    start: float
    ranks: int


def _this_job() -> Job:
    # multiprocessing draws this key at each start, and hands it on to its children.
    digest = hashlib.sha256(multiprocessing.current_process().authkey).digest()
    return Job(int.from_bytes(digest[:6], "big"), time.time(), launch.detect().size)


job = _this_job()  # A fresh worker is given its parent's.


def _lock(descriptor: int, kind: int, byte: int, waits: bool = False) -> bool:
    """Returns False if another's lock is in the way. A file system without locks has none."""
    if sys.platform == "linux":
        command = fcntl.F_OFD_SETLKW if waits else fcntl.F_OFD_SETLK
        try:
            fcntl.fcntl(descriptor, command, _LOCK.pack(kind, os.SEEK_SET, byte, 1, 0))
        except OSError as error:
            return not isinstance(error, BlockingIOError | PermissionError)
    return True


def hold(descriptor: int) -> None:
    """Mark a file as being written, which tells it from one that a person has saved."""
    _lock(descriptor, fcntl.F_RDLCK, _WRITER_BYTE)
    _lock(descriptor, fcntl.F_RDLCK, _FIRST_JOB_BYTE + job.number)


def hold_alone(descriptor: int) -> bool:
    """As `hold`, unless the file has a writer already."""
    if is_free := _lock(descriptor, fcntl.F_WRLCK, _WRITER_BYTE):
        hold(descriptor)
    return is_free


def release(descriptor: int) -> None:
    _lock(descriptor, fcntl.F_UNLCK, _WRITER_BYTE)


def _is_locked(path: Path, byte: int) -> bool:
    if sys.platform == "linux":
        with contextlib.suppress(OSError), audit.unseen(), open(path, "rb") as file:
            found = fcntl.fcntl(file, fcntl.F_OFD_GETLK, _LOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, byte, 1, 0))
            return _LOCK.unpack(found)[0] != fcntl.F_UNLCK
    return False


def is_held(path: Path) -> bool:
    return _is_locked(path, _WRITER_BYTE)


def is_held_by_this_job(path: Path) -> bool:
    return _is_locked(path, _FIRST_JOB_BYTE + job.number)


@contextlib.contextmanager
def in_turn(descriptor: int) -> Iterator[None]:
    """Of several writers that append to a new file, only one may find it empty."""
    _lock(descriptor, fcntl.F_WRLCK, _HEADER_BYTE, waits=True)
    try:
        yield
    finally:
        _lock(descriptor, fcntl.F_UNLCK, _HEADER_BYTE)


@contextlib.contextmanager
def ranks_in_turn(path: str | os.PathLike) -> Iterator[None]:
    """Finding a file's name takes several steps, so the ranks that share its folder take them one at a time."""
    with contextlib.ExitStack() as held:
        if launch.has_peers():
            with contextlib.suppress(OSError):  # Some network file systems cannot lock a folder.
                folder = os.open(os.path.dirname(path) or ".", os.O_RDONLY)
                held.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield
