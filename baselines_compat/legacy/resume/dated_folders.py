"""A folder that is named after the date is new at each start of a script. It gets the earlier one's files."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

_copies: dict[Path, int] = {}  # The time that each of this job's copies was given.


def holds_other_files(folder: str, logs: Collection[str]) -> bool:
    return any(path.is_file() and str(path.resolve()) not in logs for path in Path(folder).rglob("*"))


def carry_over(old: str, new: str) -> None:
    """A file that is there already stays, unless it is our copy for an earlier call of `learn`."""
    for folder, _, names in os.walk(old):
        target = Path(new, os.path.relpath(folder, old))
        # The script may have linked its data into the new folder.
        if target.resolve().is_relative_to(Path(new).resolve()):
            target.mkdir(exist_ok=True)
            for name in names:
                _copy(Path(folder, name), target / name)


def _copy(source: Path, target: Path) -> None:
    found = target.lstat().st_mtime_ns if os.path.lexists(target) else None
    if found is None or (found == _copies.get(target) and found < source.lstat().st_mtime_ns):
        target.unlink(missing_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
        _copies[target] = target.lstat().st_mtime_ns
