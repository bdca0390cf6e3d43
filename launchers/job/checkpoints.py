"""The last two checkpoints of a run."""

from pathlib import Path
from typing import Any

from baselines_compat import archive
from baselines_compat.errors import UserError

KIND, VERSION = "checkpoint", 1
KEPT = 2


def _newest_first(folder: Path) -> list[Path]:
    numbered = [path for path in folder.glob("*.zip") if path.stem.isdigit()]
    return sorted(numbered, key=lambda path: int(path.stem), reverse=True)


def save(folder: Path, state: dict[str, Any]) -> None:
    folder.mkdir(exist_ok=True)
    archive.write(folder / f"{state['timesteps']:012d}.zip", KIND, VERSION, state)
    for old in _newest_first(folder)[KEPT:]:
        old.unlink()


def load(folder: Path) -> tuple[dict[str, Any] | None, list[str]]:
    """The newest whole checkpoint, if there are any, and a warning for each damaged one."""
    damaged: dict[Path, Exception] = {}
    for path in _newest_first(folder):
        try:
            state = archive.read(path, KIND, VERSION)
        except archive.DamagedFile as error:
            damaged[path] = error
            continue
        for broken in damaged:  # Set aside, so that it does not count among those kept.
            broken.rename(broken.with_suffix(".damaged"))
        return state, [f"{error} Falling back on {path.name}." for error in damaged.values()]
    if damaged:
        reasons = " ".join(map(str, damaged.values()))
        raise UserError(f"No checkpoint can be read. {reasons} Restore one from a backup, or use a new --log-dir.")
    return None, []
