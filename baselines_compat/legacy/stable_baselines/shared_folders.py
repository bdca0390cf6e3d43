"""Folders that several ranks write to, each with a model of its own."""

import os
import re
from pathlib import Path

from baselines_compat.parallel import launch
from baselines_compat.support.notices import say_once

_MARK = ".used-by-rank"


def announce(folder: str | os.PathLike) -> None:
    """Leave a mark for the other ranks. They cannot be asked, since they need not run the same callbacks."""
    Path(folder, f"{_MARK}{launch.rank()}").touch()


def own_name(path: str) -> str:
    """`path` for the lowest rank that uses its folder, and as in `path-rank001` for the others."""
    rank, folder = launch.rank(), Path(path).parent
    if not any((folder / f"{_MARK}{lower}").exists() for lower in range(rank)):
        return path
    say_once(f"Several ranks save models of their own in {folder}, so this one's files end in -rank{rank:03d}.")
    return f"{path}-rank{rank:03d}"


def highest_number(stem: Path) -> int:
    """Of the folders called `stem_N`."""
    matches = (re.fullmatch(rf"{re.escape(stem.name)}_(\d+)", path.name) for path in stem.parent.glob("*"))
    return max((int(match[1]) for match in matches if match), default=0)


def make_numbered(stem: Path) -> int:
    """Make the next folder called `stem_N`. Processes that start at once each get another."""
    number = highest_number(stem) + 1
    while True:
        try:
            os.makedirs(f"{stem}_{number}")
        except FileExistsError:
            number += 1
        else:
            return number
