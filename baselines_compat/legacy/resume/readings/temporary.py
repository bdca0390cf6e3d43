"""The names of temporary files and folders. One that an earlier start has left behind is taken over."""

import contextlib
import os
import stat
import sys
import tempfile
from collections.abc import Callable
from types import FrameType
from typing import Any

from baselines_compat.legacy.resume.readings import callers, record

_real_mkdtemp, _real_mktemp, _real_open = tempfile.mkdtemp, tempfile.mktemp, vars(tempfile)["_mkstemp_inner"]


def _path(folder: Any, prefix: Any, suffix: Any, frame: FrameType | None) -> str | None:
    site = callers.scripts_site("temporary name", frame)
    if site is None or bytes in map(type, (folder, prefix, suffix)):
        return None
    name = ("tmp" if prefix is None else prefix) + record.current.draw(site, 6).hex() + (suffix or "")
    path = os.path.join(tempfile.gettempdir() if folder is None else folder, name)
    record.unreplayed.append(path)  # Each job may have another $TMPDIR.
    return path


def _is_left_behind(path: str, is_kind: Callable[[int], bool]) -> bool:
    """On a shared machine, someone else may have put something there since."""
    with contextlib.suppress(OSError):
        found = os.lstat(path)
        return is_kind(found.st_mode) and found.st_uid == os.geteuid()
    return False


def install() -> None:
    def mkdtemp(suffix: Any = None, prefix: Any = None, dir: Any = None) -> Any:
        if path := _path(dir, prefix, suffix, callers.caller()):
            sys.audit("tempfile.mkdtemp", path)
            with contextlib.suppress(FileExistsError):
                os.mkdir(path, 0o700)
            if _is_left_behind(path, stat.S_ISDIR):
                return os.path.abspath(path) if sys.version_info >= (3, 12) else path
        return _real_mkdtemp(suffix, prefix, dir)

    def mktemp(suffix: Any = "", prefix: Any = "tmp", dir: Any = None) -> Any:
        path = _path(dir, prefix, suffix, callers.caller())
        is_free = path and (not os.path.lexists(path) or _is_left_behind(path, lambda mode: not stat.S_ISLNK(mode)))
        return path if is_free else _real_mktemp(suffix, prefix, dir)

    def open_new(folder: Any, prefix: Any, suffix: Any, flags: int, output_type: type) -> Any:
        """`mkstemp` and `NamedTemporaryFile` both call this."""
        if path := _path(folder, prefix, suffix, callers.caller()):
            sys.audit("tempfile.mkstemp", path)
            own_flags = flags & ~os.O_EXCL | os.O_TRUNC if _is_left_behind(path, stat.S_ISREG) else flags
            with contextlib.suppress(FileExistsError):
                return os.open(path, own_flags, 0o600), os.path.abspath(path)
        return _real_open(folder, prefix, suffix, flags, output_type)

    callers.replace(tempfile, "mkdtemp", mkdtemp)
    callers.replace(tempfile, "mktemp", mktemp)
    callers.replace(tempfile, "_mkstemp_inner", open_new)
