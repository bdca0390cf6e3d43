"""Large data on the disk, in files that are named after their content. So what has not changed is not written again."""

import contextlib
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.support import files
from baselines_compat.support.archive import DamagedFile

CHUNK_BYTES = 2**24
_ZEROS = ""  # The name of a chunk of zeros, which needs no file.


def _name_of(data: Any) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


def _is_zero(data: np.ndarray) -> bool:
    return not (data[:4096].any() or data.max())


def _names_in(state: Mapping[str, Any]) -> set[str]:
    """A tracker's state has a part for each process or env, and each part lists the chunks that it needs."""
    return {name for part in state.values() if isinstance(part, dict) for name in part.get("chunks", ())} - {_ZEROS}


class Chunks:
    """The chunks of one resume point and rank. Only `keep_only` removes any, so a kill harms no earlier checkpoint."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder).absolute()
        self._verified: set[str] = set()

    def write(self, data: np.ndarray) -> str:
        """Store a flat array of at most `CHUNK_BYTES` bytes. Returns its name."""
        if _is_zero(data):
            return _ZEROS
        path = self.folder / _name_of(data)
        if not (path.exists() and path.stat().st_size == len(data)):
            self.folder.mkdir(parents=True, exist_ok=True)
            with files.replacing(path) as file:
                file.write(data.data)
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
            if _name_of(path.read_bytes()) != name:
                path.replace(path.with_suffix(".damaged"))  # Or the next checkpoint would count on it.
                raise DamagedFile(f"{path} is cut off or damaged.")
            self._verified.add(name)

    def keep_only(self, states: Iterable[Mapping[str, Any]]) -> None:
        """Remove the chunks that none of these states of a tracker needs."""
        needed = {name for state in states for name in _names_in(state)}
        for path in [*self.folder.glob("[0-9a-f]" * 40), *self.folder.glob(f".*{files.PARTIAL}")]:
            if path.name not in needed:
                with contextlib.suppress(OSError):
                    path.unlink()
