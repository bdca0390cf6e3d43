"""The folders and files that this job has made itself. A resume writes into no others."""

import functools
import os
import sys
from typing import Any

# Of the files, this has only those that are open for reading too. The mode of any other shows that it was emptied.
made: set[str] = set()


@functools.cache
def watch() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    """Python announces each call before it makes it."""
    if event == "os.mkdir":
        is_new = not os.path.lexists(arguments[0])
    elif event == "open":
        path, _, flags = arguments
        is_new = flags & os.O_RDWR and flags & (os.O_TRUNC | os.O_EXCL) and not isinstance(path, int)
    else:
        return
    if is_new:
        made.add(os.path.realpath(os.fsdecode(arguments[0])))
