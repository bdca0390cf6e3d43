"""A script's checkpoint folder.

script.zip             the format's version, and the entropy that an unseeded script starts from
learn-N/STEPS/         the checkpoints of the Nth call of `learn`, laid out as a launcher's
learn-N/notes-R.zip    rank R's TensorBoard folder in that call, and a digest of its first weights
loop-SITE-N/NUMBER/    the checkpoints of the Nth run of a loop, laid out likewise
POINT/chunks-R/        rank R's large data in those of either kind of point
POINT/entry-R.zip      the point's entry in rank R's ledger
files-R/               what rank R needs to restore the files that it writes
unsaved                is there if a job was requeued with nothing saved, so that the script must resume by itself

Where ranks train models of their own, rank R's folders are called learn-N-rankR.
"""

import contextlib
import secrets
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.checkpoints.folder_lock import FolderLock, Owner
from baselines_compat.checkpoints.rescue import FolderWatch
from baselines_compat.support import archive, files
from baselines_compat.support.errors import UserError

KIND = "script"
VERSION = 2
FLAG = "--checkpoint-dir"
CHECKPOINT_SECONDS = 300
LOOP = "loop-"


class Notes(NamedTuple):
    board_number: int | None
    weights: str  # A digest of those that the call began with.


class ScriptFolder:
    def __init__(self, path: Path, rank: int) -> None:
        # The script may change its working directory.
        self.path = path.absolute()
        self._notes_name = f"notes-{rank}.zip"
        self._lock: FolderLock | None = None

    @property
    def _start(self) -> Path:
        return self.path / "script.zip"

    @property
    def unsaved(self) -> Path:
        return self.path / "unsaved"

    def lock(self, ranks: int) -> tuple[dict[str, Any], Owner]:
        """Rank 0's first task. Returns what all ranks need to `join`."""
        files.check_writable(self.path)
        self._lock = FolderLock(self.path, FLAG)
        for point in [*self.path.glob("learn-*"), *self.path.glob(f"{LOOP}*")]:
            for unfinished in point.rglob(f".*{files.PARTIAL}"):
                unfinished.unlink()
        has_checkpoints = self.has_checkpoints()
        if has_checkpoints and not self._start.exists():
            raise UserError(f"{self._start} is missing. Restore it from a backup, or use a new {FLAG}.")
        if not has_checkpoints:
            if self._start.exists():
                archive.read(self._start, KIND, VERSION)  # It refuses a file of the user's that has this name.
            archive.write(self._start, KIND, VERSION, {"entropy": secrets.randbits(128), "ranks": ranks})
        stored = archive.read(self._start, KIND, VERSION)
        if stored["ranks"] != ranks:
            raise UserError(
                f"The number of ranks that each run the script was {stored['ranks']} in {self.path}, and is now "
                f"{ranks}. Start it as before, or use a new {FLAG}."
            )
        return stored, self._lock.owner

    def has_checkpoints(self) -> bool:
        return any(any(self.path.glob(f"{kind}*/*/manifest.zip")) for kind in ("learn-", LOOP))

    def join(self, stored: dict[str, Any], owner: Owner) -> None:
        self._stored = stored
        self.entropy: int = stored["entropy"]
        self.watch = FolderWatch(self.path, owner, FLAG)

    def release(self) -> None:
        if self._lock is not None:
            self._lock.release()

    def move_to(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        archive.write(self._start, KIND, VERSION, self._stored)

    def learn(self, ordinal: int, leader: int) -> Path:
        """`leader` is the first of the ranks that train the model."""
        self.watch.require_own()
        if not self._start.exists():
            raise UserError(f"{self._start} has been deleted since the job began. Choose a {FLAG} that is left alone.")
        return self.path / (f"learn-{ordinal}-rank{leader}" if leader else f"learn-{ordinal}")

    def read_notes(self, learn: Path) -> Notes:
        with contextlib.suppress(FileNotFoundError, archive.DamagedFile):
            stored: dict[str, Any] = archive.read(learn / self._notes_name, KIND, VERSION)
            return Notes(stored["board_number"], stored["weights"])
        return Notes(None, "")

    def write_notes(self, learn: Path, notes: Notes) -> None:
        learn.mkdir(exist_ok=True)
        archive.write(learn / self._notes_name, KIND, VERSION, notes._asdict())

    def call_that_began_with(self, weights: str) -> Path | None:
        return next((learn for learn in self.path.glob("learn-*") if self.read_notes(learn).weights == weights), None)
