"""Large data on the disk, in files that are named after their content. So what has not changed is not written again."""

import contextlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.support import digests, files
from baselines_compat.support.archive import DamagedFile

CHUNK_BYTES = 2**24
_ZEROS = ""  # The name of a chunk of zeros, which needs no file.
_KEPT = 2  # As many as there are checkpoints.
# Where this process last had each chunk. Later resume points link to the file, so a data set is on the disk once.
_places: dict[str, Path] = {}


def _is_zero(data: np.ndarray) -> bool:
    return not (data[:4096].any() or data.max())


def _has_size(path: Path, size: int) -> bool:
    return path.exists() and path.stat().st_size == size


def _names_in(state: Mapping[str, Any]) -> set[str]:
    """A tracker's state has a part for each process or env, and each part lists the chunks that it needs."""
    return {name for part in state.values() if isinstance(part, dict) for name in part.get("chunks", ())} - {_ZEROS}


class Chunks:
    """The chunks of one resume point and rank. None is ever rewritten, so a kill harms no earlier checkpoint."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder).absolute()
        self._verified: set[str] = set()
        self._needed: dict[int, set[str]] = {}  # By the number of the checkpoint.

    def write(self, data: np.ndarray) -> str:
        """Store a flat array of at most `CHUNK_BYTES` bytes. Returns its name."""
        if _is_zero(data):
            return _ZEROS
        path = self.folder / digests.sha1(data)
        if not _has_size(path, len(data)):
            self.folder.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(KeyError, OSError):
                os.link(_places[path.name], path)
                files.sync(self.folder)
        if not _has_size(path, len(data)):
            with files.replacing(path) as file:
                file.write(data.data)
        _places[path.name] = path
        return path.name

    def read_into(self, name: str, target: np.ndarray) -> None:
        """Memory that is right already is not written to, so an empty replay's pages stay unused."""
        if name != _ZEROS:
            data = np.fromfile(self.folder / name, np.uint8)
            if not np.array_equal(data[:4096], target[:4096]) or not np.array_equal(data, target):
                target[:] = data
        elif not _is_zero(target):
            target[:] = 0

    def verify(self, state: Mapping[str, Any]) -> None:
        """Raises `DamagedFile` unless all the chunks of a tracker's state are whole."""
        for name in sorted(_names_in(state) - self._verified):
            path = self.folder / name
            if not path.is_file() or path.parent != self.folder:
                raise DamagedFile(f"{path} is missing.")
            if digests.sha1(path.read_bytes()) != name:
                path.replace(path.with_suffix(".damaged"))  # Or the next checkpoint would count on it.
                raise DamagedFile(f"{path} is cut off or damaged.")
            self._verified.add(name)
            _places[name] = path

    def _files(self) -> list[Path]:
        return list(self.folder.glob("[0-9a-f]" * 40))

    def take_up(self, number: int, state: Mapping[str, Any]) -> None:
        """The job goes on from this checkpoint. The one before it may need any chunk, until it is replaced."""
        self._needed = {number - 1: {path.name for path in self._files()}, number: _names_in(state)}

    def keep(self, number: int, state: Mapping[str, Any]) -> None:
        """This checkpoint is now on the disk, in the place of the last but one."""
        self._needed = dict(sorted((self._needed | {number: _names_in(state)}).items())[-_KEPT:])
        self.drop_unsaved()

    def drop_unsaved(self, pending: Mapping[str, Any] | None = None) -> None:
        """Remove the chunks that no checkpoint needs, nor a `pending` state that may yet be saved."""
        needed = _names_in(pending or {}).union(*self._needed.values())
        for path in [*self._files(), *self.folder.glob(f".*{files.PARTIAL}")]:
            if path.name not in needed:
                _places.pop(path.name, None)
                with contextlib.suppress(OSError):
                    path.unlink()

    def move_to(self, folder: Path, pending: Mapping[str, Any] | None = None) -> None:
        """Write there from now on. It gets what is left of the chunks of a `pending` state."""
        for name in _names_in(pending or {}):
            if (self.folder / name).exists() and not (folder / name).exists():
                folder.mkdir(parents=True, exist_ok=True)
                with open(self.folder / name, "rb") as source, files.replacing(folder / name) as target:
                    shutil.copyfileobj(source, target)
        self.folder = folder.absolute()
