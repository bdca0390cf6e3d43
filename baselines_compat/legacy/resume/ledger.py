"""Which resume points of a script have checkpoints, and which of them came last."""

import contextlib
import shutil
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from baselines_compat.checkpoints.index import newest_first
from baselines_compat.legacy.resume.folder import KIND, LOOP, VERSION, ScriptFolder
from baselines_compat.support import archive


class Entry(NamedTuple):
    seconds: float  # How long the script had run, over all its starts, at the point's last checkpoint.
    is_whole: bool  # Whether a resume can use that checkpoint as it is.
    within: Sequence[str]  # The loops around the point.
    files: list[dict[str, Any]]  # The state of the files in each checkpoint that it may still have.


class Ledger:
    """One rank's. A point is known by the name of its folder, and its entry is written before each checkpoint."""

    def __init__(self, folder: ScriptFolder, rank: int) -> None:
        self._folder = folder
        self._rank = rank
        self._name = f"entry-{rank}.zip"
        self.entries: dict[str, Entry] = {}
        for path in folder.path.glob(f"*/{self._name}"):
            with contextlib.suppress(archive.DamagedFile):
                if newest_first(path.parent):
                    self.entries[path.parent.name] = Entry(**archive.read(path, KIND, VERSION)["entry"])
        self.latest = max(self.entries, key=lambda point: self.entries[point].seconds, default=None)
        self._began = time.monotonic() - (self.entries[self.latest].seconds if self.latest else 0)

    def note(self, point: str, files: dict[str, Any], is_whole: bool, within: Sequence[str]) -> None:
        earlier = self.entries[point].files[-2:] if point in self.entries else []
        entry = self.entries[point] = Entry(time.monotonic() - self._began, is_whole, within, [*earlier, files])
        (self._folder.path / point).mkdir(exist_ok=True)
        archive.write(self._folder.path / point / self._name, KIND, VERSION, {"entry": entry._asdict()})

    def files(self) -> list[dict[str, Any]]:
        return [state for entry in self.entries.values() for state in entry.files]

    def loops(self) -> list[str]:
        return [point for point in self.entries if point.startswith(LOOP)]

    def inside(self, loop: str) -> list[str]:
        return [point for point in self.loops() if loop in self.entries[point].within]

    def remove(self, points: Iterable[str]) -> None:
        for point in list(points):
            self.entries.pop(point, None)
            path = self._folder.path / point
            if self._rank == 0 and path.exists():
                # A folder that is half removed must not pass for a damaged checkpoint.
                aside = path.rename(path.with_name(f".{point}.removed-{time.time_ns()}"))
                shutil.rmtree(aside, ignore_errors=True)
