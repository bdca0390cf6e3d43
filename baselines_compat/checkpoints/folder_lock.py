"""One job at a time in a folder.

A lock keeps out the other jobs of one node. Some file systems grant it on every node, as Lustre's `localflock` and
NFS's `nolock` do, so the lock's file also names its owner, who touches it every 2 s. The next job waits 20 s for
that heartbeat from an owner on another node, unless it is the same job, requeued.

`filelock` cannot do this. Its `FileLock` trusts such a lock. Its `SoftFileLease` cannot tell a live owner from a dead
one before the lease has run out, and knows nothing of a requeued job or a copied folder.
"""

import contextlib
import fcntl
import json
import os
import secrets
import socket
import threading
import time
import weakref
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from baselines_compat.parallel import slurm_job
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

NAME = ".lock"
_LOCK_TIMEOUT_SECONDS = 3  # A job that was just killed may need a moment.
_HEARTBEAT_SECONDS = 2
_SILENCE_SECONDS = 20


class Owner(NamedTuple):
    process: int
    host: str
    job: str
    restarts: int
    folder: int | None  # Its inode, which all nodes agree on, and which a copy does not have.
    token: str

    def __str__(self) -> str:
        return f"process {self.process} on {self.host}" + (f" (job {self.job})" if self.job else "")


def owner_of(folder: Path) -> Owner | None:
    # On SMB, a locked file cannot be read. Its lock then holds on all nodes, so no name is needed.
    with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError, ValueError, TypeError):
        return Owner(**json.loads((folder / NAME).read_bytes()))
    return None


def _last_heartbeat(folder: Path) -> int:
    # Opening a file makes NFS ask its server, where `stat` would answer from a cache.
    with open(folder / NAME, "rb") as file:
        return os.fstat(file.fileno()).st_mtime_ns


def _possible_owner(folder: Path) -> Owner | None:
    owner = owner_of(folder)
    if owner is None or owner.folder != files.identity(folder):
        return None
    return None if owner.host == socket.gethostname() and not psutil.pid_exists(owner.process) else owner


def live_owners(folders: list[Path]) -> dict[Path, Owner]:
    """The owners that live. A file's time is the server's, so one that looks old is watched for a while."""
    owners = {folder: owner for folder in folders if (owner := _possible_owner(folder))}
    heartbeats = {folder: _last_heartbeat(folder) for folder in owners}
    silent = {folder for folder in owners if abs(time.time() - heartbeats[folder] / 1e9) >= _SILENCE_SECONDS}
    deadline = time.monotonic() + 2.5 * _HEARTBEAT_SECONDS
    while silent and time.monotonic() < deadline:
        time.sleep(_HEARTBEAT_SECONDS / 10)
        silent = {folder for folder in silent if _last_heartbeat(folder) == heartbeats[folder]}
    return {folder: owner for folder, owner in owners.items() if folder not in silent}


def _beat(descriptor: int, ended: threading.Event) -> None:
    while not ended.wait(_HEARTBEAT_SECONDS):
        with contextlib.suppress(OSError):
            os.utime(descriptor)


def _release(file: IO[str], owner: Owner, ended: threading.Event) -> None:
    if os.getpid() != owner.process:
        return
    ended.set()
    with contextlib.suppress(OSError), file:
        if owner.token.encode() in os.pread(file.fileno(), 4096, 0):
            file.truncate(0)


class FolderLock:
    """Keeps other jobs out while it lives, however this process ends. `flag` is how the user names another folder."""

    def __init__(self, folder: Path, flag: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._flag = flag
        job = (slurm_job.name(), slurm_job.restarts())
        self.owner = Owner(os.getpid(), socket.gethostname(), *job, files.identity(folder), secrets.token_hex(4))
        before = owner_of(folder)
        if before is not None and before.folder != self.owner.folder and (folder / NAME).stat().st_nlink > 1:
            (folder / NAME).unlink()  # A copy that is made of hard links would share the original's lock.
        with contextlib.ExitStack() as refused:
            file = refused.enter_context(open(folder / NAME, "a+"))
            is_locked = self._lock(file)
            if (before := owner_of(folder)) and self._may_live(before, is_locked):
                self._wait_for_end(before)
            file.truncate(0)
            print(json.dumps(self.owner._asdict()), file=file, flush=True)
            os.fsync(file.fileno())
            refused.pop_all()
        ended = threading.Event()
        threading.Thread(target=_beat, args=(file.fileno(), ended), name="folder lock", daemon=True).start()
        self.release = weakref.finalize(self, _release, file, self.owner, ended)

    def _refusal(self) -> UserError:
        owner = owner_of(self._folder) or "another job"
        return UserError(f"{self._folder} is in use by {owner}. Stop it, or use another {self._flag}.")

    def _lock(self, file: IO[str]) -> bool:
        """Whether this file system has locks."""
        deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise self._refusal() from None
                time.sleep(0.1)
            except OSError:
                return False

    def _may_live(self, other: Owner, is_locked: bool) -> bool:
        own = self.owner
        was_requeued = own.job and own.job == other.job and own.restarts > other.restarts
        return other.folder == own.folder and not was_requeued and not (is_locked and other.host == own.host)

    def _wait_for_end(self, other: Owner) -> None:
        """The nodes' clocks may differ, so only a change of the file's time is a sign of life."""
        say_once(f"{self._folder} was locked by {other}. Waiting up to {_SILENCE_SECONDS} s to see if that has ended.")
        first, deadline = _last_heartbeat(self._folder), time.monotonic() + _SILENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_HEARTBEAT_SECONDS / 10)
            heartbeat = _last_heartbeat(self._folder)
            if owner_of(self._folder) is None:
                return
            if heartbeat != first:
                raise self._refusal()
