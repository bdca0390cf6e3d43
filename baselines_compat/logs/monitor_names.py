"""The files of one monitor path. Each of its writers gets its own, under a name that the old readers find too.

NAME.monitor.csv                       the first writer's
NAME.rank001.monitor.csv               another rank's
NAME[.rank001].writer-002.monitor.csv  another env's, of the same job
"""

import contextlib
import itertools
import json
import os
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.logs import writers
from baselines_compat.parallel import launch
from baselines_compat.support import audit, files

EXTENSION = "monitor.csv"
_PARTS = re.compile(r"(.*?)(?:rank(\d{3,})\.)?(?:writer-(\d{3,})\.)?monitor\.(?:csv|json)", re.DOTALL)


class Name(NamedTuple):
    given: str  # What the script put before the extension.
    rank: int
    writer: int


def parse(path: str | os.PathLike) -> Name | None:
    found = _PARTS.fullmatch(os.path.basename(path))
    return Name(found[1], int(found[2] or 0), int(found[3] or 1)) if found else None


def monitor_path(filename: str | os.PathLike) -> str:
    """The file for a name, which may be a folder, a prefix or the file itself."""
    name = os.fspath(filename)
    if name.endswith(EXTENSION):
        return name
    return os.path.join(name, EXTENSION) if os.path.isdir(name) else f"{name}.{EXTENSION}"


def _ranked(path: str, rank: int) -> str:
    return f"{path.removesuffix(EXTENSION)}rank{rank:03d}.{EXTENSION}"


def written_header(path: str | os.PathLike) -> dict[str, Any]:
    """The header of a file that is as its writer left it. Any other has none."""
    with contextlib.suppress(OSError, ValueError, TypeError), audit.unseen(), open(path, "rb") as file:
        return dict(json.loads(file.readline().removeprefix(b"#")))
    return {}


def _writer_rank(path: str) -> int | None:
    for _ in range(50):  # Its header may be a moment away.
        if os.path.getsize(path):
            break
        time.sleep(0.02)
    return written_header(path).get("rank")


def create_among_ranks(path: str, rank: int) -> str:
    """Create the file that this rank may write. Rank 0 always gets `path`, and moves another rank's file aside."""
    while True:
        try:
            open(path, "x").close()
            return path
        except FileExistsError:
            pass
        with contextlib.suppress(FileNotFoundError):
            writer = _writer_rank(path)
            if writer in (rank, None):  # It is left from an earlier run, or its writer will go on beside it.
                os.unlink(path)
            elif rank:
                return _ranked(path, rank)
            else:
                os.replace(path, _ranked(path, writer))


def _family(path: Path) -> dict[Path, Name]:
    """All the files of the path that the script gave."""
    own = parse(path)
    if own is None:
        return {}
    names = {entry: parse(entry) for entry in os.listdir(path.parent) if entry.startswith(own.given)}
    return {path.with_name(entry): name for entry, name in names.items() if name and name.given == own.given}


def is_further(path: Path) -> bool:
    return (name := parse(path)) is not None and name.writer > 1


def clear_further(path: Path) -> None:
    """A monitor empties its path, and these files are part of it. A writer that goes on brings its own back."""
    for other, name in _family(Path(os.path.realpath(path))).items():
        if name.writer > 1 and name.rank == launch.rank():
            other.unlink(missing_ok=True)


def is_this_jobs(path: Path) -> bool:
    """Whether the writers that have a monitor's path now belong to this job."""
    return any(
        writers.is_held_by_this_job(other) or written_header(other).get("job") == writers.job.number
        for other in _family(path)
    )


def create_further(path: Path) -> Path | None:
    """Create the file of one more writer of `path`, if that is a monitor's."""
    if (name := parse(path)) is None:
        return None
    stem = name.given + (f"rank{rank:03d}." if (rank := launch.rank()) else "")
    names = (f"{stem}writer-{number:03d}.{EXTENSION}" for number in itertools.count(2))
    return files.create_first(map(path.with_name, names))
