"""What a path held at one time, and the copies from which it can be made to hold that again."""

import contextlib
import os
import secrets
import shutil
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from baselines_compat.support import files

# No copy is made of a larger file of the user's, nor of a larger one that may change in place at any time.
LARGEST_BYTES = 2**30
_BLOCK_BYTES = 2**20


class Version(NamedTuple):
    """A file, a folder or a symbolic link. `None` stands for a path that has none."""

    mode: int
    size: int = 0
    crc: int = 0
    copy: str = ""  # Its name. All versions of a file that has only grown share one, which may not have been made yet.
    time: int = 0
    target: str = ""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_empty(self) -> bool:
        return not (self.size or self.target)


def are_equal(*versions: Version | None) -> bool:
    return len({one and (stat.S_IFMT(one.mode), one.size, one.crc, one.target) for one in versions}) == 1


def length(version: Version | None) -> int:
    return version.size if version else 0


def decode(fields: list | None) -> Version | None:
    return Version(*fields) if fields else None


def _blocks(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    file.seek(start)
    while start < end and (block := file.read(min(_BLOCK_BYTES, end - start))):
        start += len(block)
        yield block


def crc_of(file: IO[bytes], start: int, end: int, crc: int = 0) -> int:
    for block in _blocks(file, start, end):
        crc = zlib.crc32(block, crc)
    return crc


def size_of(path: str | Path) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def look(path: str | Path, earlier: Version | None = None, has_only_grown: bool = False) -> Version | None:
    """What is at a path now. Pipes and devices count for nothing."""
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(found.st_mode):
        return Version(found.st_mode, target=os.readlink(path))
    if not stat.S_ISREG(found.st_mode):
        return Version(found.st_mode) if stat.S_ISDIR(found.st_mode) else None
    size, start, crc, copy = found.st_size, 0, 0, secrets.token_hex(8)
    with open(path, "rb") as file:
        if earlier and earlier.is_file and earlier.size <= size:
            start, crc = earlier.size, earlier.crc if has_only_grown else crc_of(file, 0, earlier.size)
            copy = earlier.copy if crc == earlier.crc else copy
        return Version(found.st_mode, size, crc_of(file, start, size, crc), copy, found.st_mtime_ns)


def is_untouched(path: str | Path, version: Version | None) -> bool:
    """A quick way to know that a file is this version. It may still be so otherwise."""
    with contextlib.suppress(OSError):
        found = os.lstat(path)
        return version is not None and (found.st_size, found.st_mtime_ns) == (version.size, version.time)
    return False


def begins_with(path: str | Path, version: Version) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return size_of(path) >= version.size and crc_of(file, 0, version.size) == version.crc
    return False


def write(path: str, version: Version, source: Path | None) -> None:
    """Write into the very file that is there, since the script may hold it open."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, stat.S_IMODE(version.mode)), "wb") as file:
        if source is not None:
            with open(source, "rb") as content:
                file.writelines(_blocks(content, 0, version.size))
        file.truncate()
    with contextlib.suppress(PermissionError):
        os.utime(path, ns=(version.time, version.time))  # A script may look for its newest model.


def duplicate(source: str | Path, target: str | Path) -> None:
    """Copy a file or a link so that the target is whole or absent."""
    partial = Path(target).with_name(f".{secrets.token_hex(8)}{files.PARTIAL}")
    try:
        shutil.copy2(source, partial, follow_symlinks=False)
        if not partial.is_symlink():
            files.sync(partial)
        os.replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)


class Copies:
    def __init__(self, store: Path) -> None:
        self.folder = store / "copies"

    def path(self, version: Version) -> Path:
        return self.folder / version.copy

    def keep(self, source: str | Path, version: Version | None, is_doomed: bool = False) -> None:
        """Copy what has not been copied yet. A file that `is_doomed` to lose its only name gets another instead."""
        if version is None or not version.copy or (kept := size_of(self.path(version))) >= version.size:
            return
        if size_of(source) < version.size:
            return
        if is_doomed and not kept and os.lstat(source).st_nlink == 1:
            with contextlib.suppress(OSError):  # The copies may be on another file system.
                return os.link(source, self.path(version))
        self._detach(version)
        private = os.open(self.path(version), os.O_WRONLY | os.O_CREAT, stat.S_IMODE(version.mode) | 0o600)
        with open(private, "wb") as copy, open(source, "rb") as file:
            copy.seek(kept)
            copy.writelines(_blocks(file, kept, version.size))
            copy.flush()
            os.fsync(private)

    def cut(self, version: Version | None) -> None:
        """The file goes on from this version, perhaps in another way than it did before."""
        if version and version.copy and size_of(self.path(version)) > version.size:
            self._detach(version)
            os.truncate(self.path(version), version.size)

    def _detach(self, version: Version) -> None:
        """A copy that is about to change must not be a file that has other names."""
        path = self.path(version)
        if path.exists() and path.stat().st_nlink > 1:
            duplicate(path, path)
