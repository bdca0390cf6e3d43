"""A checkpoint's own copy of each log, from which the log is rebuilt whatever people have done to it.

A copy only grows, and is a hard link to the previous checkpoint's, so a checkpoint writes only the rows that are new.
"""

import contextlib
import os
import zlib
from pathlib import Path
from typing import NamedTuple

from baselines_compat.support import archive, files


class Extent(NamedTuple):
    """The part of a copy that belongs to one checkpoint."""

    size: int = 0
    crc: int = 0


def _path(checkpoint: Path, name: str) -> Path:
    return checkpoint / f"{name}.copy"


class LogCopy:
    def __init__(self, name: str, content: bytes = b"") -> None:
        self.name = name
        self.content = bytearray(content)
        self._saved = Extent()
        self._saved_in: Path | None = None

    def update(self, start: int, content: bytes) -> None:
        """Take in a `LogFile`'s changes."""
        self.content[start:] = content
        if start < self._saved.size:
            self._saved_in = None

    def write(self, checkpoint: Path) -> Extent:
        path = _path(checkpoint, self.name)
        before = self._saved if self._link(path) else Extent()
        new = self.content[before.size :]
        try:
            with open(path, "ab") as file:
                file.write(new)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        files.sync(path)
        self._saved, self._saved_in = Extent(len(self.content), zlib.crc32(new, before.crc)), path
        return self._saved

    def _link(self, path: Path) -> bool:
        with contextlib.suppress(OSError):
            if self._saved_in is not None and self._saved_in.stat().st_size == self._saved.size:
                os.link(self._saved_in, path)
                return True
        return False


def read(checkpoint: Path, log: Path, extent: Extent) -> bytes:
    """The log as it was at the checkpoint, from its copy or else from itself."""
    copy = _path(checkpoint, log.name)
    for source in (copy, log):
        content = files.content(source)[: extent.size]
        if Extent(len(content), zlib.crc32(content)) == extent:
            return content
    raise archive.DamagedFile(f"{log} and its copy {copy} are both missing, cut off or changed.")
