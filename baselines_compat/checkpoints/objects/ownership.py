"""The folders and files that this job has made itself. A resume writes into no others."""

import functools
import os
from typing import Any

from baselines_compat.support.audit import listen

# Of the files, this has only those that are open for reading too. The mode of any other shows that it was emptied.
made: set[str] = set()


@functools.cache
def watch() -> None:
    listen(_note, "os.mkdir", "open")


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    """Python announces each call before it makes it."""
    if event == "os.mkdir":
        is_new = not os.path.lexists(arguments[0])
    else:
        path, _, flags = arguments
        is_new = flags & os.O_RDWR and flags & (os.O_TRUNC | os.O_EXCL) and not isinstance(path, int)
    if is_new:
        made.add(os.path.realpath(os.fsdecode(arguments[0])))
