"""A job whose folder has been moved, deleted or taken over saves elsewhere, and ends.

A rescued folder lacks the earlier `models/`, TensorBoard's files, and a script's earlier calls of `learn`.
"""

import math
import os
import shlex
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from baselines_compat.checkpoints.folder_lock import Owner, owner_of
from baselines_compat.parallel.exits import FAILED, Exit
from baselines_compat.parallel.world import World
from baselines_compat.support import files
from baselines_compat.support.errors import UserError

_SECONDS_BETWEEN_LOOKS = 10  # Each look is some round trips to the file server, for which all ranks wait.
_REMOVAL_SECONDS = 1  # For an `rm -r` that has cut a checkpoint short to end.


class LostFolder(NamedTuple):
    """A folder is no longer its job's."""

    cause: str
    new_folder: Path  # Where the job can save instead.


class FolderWatch:
    """Tells any rank whether a folder's name still leads to the folder that `owner` locked.

    `flag` is how the user names another folder.
    """

    def __init__(self, folder: Path, owner: Owner, flag: str) -> None:
        self._folder = folder.absolute()
        self._owner = owner
        self._flag = flag
        self._next_look = -math.inf
        # This follows the folder if it is moved, and keeps its inode from being used again if it is deleted.
        self._descriptor = os.open(folder, os.O_RDONLY)
        self._identity = os.fstat(self._descriptor).st_ino
        weakref.finalize(self, os.close, self._descriptor)

    def _is_own(self, folder: Path) -> bool:
        return files.identity(folder) == self._identity and owner_of(folder) in (self._owner, None)

    def check(self) -> LostFolder | None:
        folder = self._folder
        if self._is_own(folder):
            return None
        if (moved := files.present_path(self._descriptor)) and self._is_own(moved):
            return LostFolder(f"{folder} has been moved to {moved}.", moved)
        what = f"taken over by {owner_of(folder)}" if files.identity(folder) == self._identity else "deleted"
        new_folder = Path(f"{os.path.normpath(folder)}-rescued-{self._owner.token}")
        return LostFolder(f"{folder} has been {what} since the job began.", new_folder)

    def require_own(self) -> None:
        """For a job that has nothing to save yet."""
        if lost := self.check():
            raise UserError(f"{lost.cause} Choose a {self._flag} that is left alone.")

    def is_lost(self, world: World) -> bool:
        """For use between checkpoints, as it seldom looks. All ranks call this, and the next two, together."""
        is_due = time.monotonic() >= self._next_look
        if is_due:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return world.any(world.rank == 0 and is_due and self.check() is not None)

    def _check_together(self, world: World) -> LostFolder | None:
        return world.broadcast(self.check() if world.rank == 0 else None)

    def save(self, world: World, where: str, write: Callable[[], None], move_to: Callable[[Path], None]) -> None:
        """Write a checkpoint. If the folder is lost, first move to another, and afterwards end the job."""
        if (lost := self._check_together(world)) is None:
            try:
                return write()
            except Exit:
                time.sleep(_REMOVAL_SECONDS)
                if (lost := self._check_together(world)) is None:
                    raise
        move_to(lost.new_folder)
        write()
        again = f"To continue, run the same command with {self._flag} {shlex.quote(str(lost.new_folder))}"
        raise Exit(f"{lost.cause} The job has saved {where}, and ends. {again}", FAILED)
