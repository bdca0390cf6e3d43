"""A small file in which a run tells its sweep how far it is. It is no part of the run's results."""

import contextlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from baselines_compat.support import audit

VARIABLE = "BASELINES_COMPAT_STATUS_FILE"  # A sweep sets it to the file's path.


class Status(NamedTuple):
    steps: int = 0
    total: int = 0
    speed: float = 0.0
    is_stopped: bool = False  # A script that saves after USR1 exits with 0, as a finished one does.


def read(path: Path) -> Status:
    try:
        return Status(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return Status()


def change(path: Path, **changes: float) -> None:
    """A failure must not cost the run."""
    aside = Path(f"{path}.new")
    with contextlib.suppress(OSError), audit.unseen():
        aside.write_text(json.dumps(read(path)._asdict() | changes))
        aside.replace(path)


def update(**changes: float) -> None:
    """Change this run's own status. Outside a sweep there is none."""
    if name := os.environ.get(VARIABLE):
        change(Path(name), **changes)
