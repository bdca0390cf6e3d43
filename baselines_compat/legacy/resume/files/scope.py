"""Which paths may be a script's output, and where they are once its project has been moved."""

import contextlib
import os
import sys
import tempfile
from typing import Any, NamedTuple

from baselines_compat.support.user_code import installed_package

_SYSTEM = ("/dev/", "/proc/", "/sys/")
_CACHE_VARIABLES = ("XDG_CACHE_HOME", "HF_HOME", "TORCH_HOME", "KERAS_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")
_CACHES_AT_HOME = (".cache", ".config", ".keras", ".local", ".nv", ".triton")
_TEMPORARY_CACHES = ("pymp-", "torchinductor_", "__autograph_generated_file")
_CHECKPOINT_NAMES = (".", "script.zip", "unsaved", "learn-", "loop-", "files-", "readings")
_MOST_REMEMBERED = 10_000


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _standard_streams() -> set[str]:
    return {os.path.realpath(f"/proc/self/fd/{descriptor}") for descriptor in (1, 2)}


class Scope:
    def __init__(self) -> None:
        caches = [os.path.expanduser(f"~/{name}") for name in _CACHES_AT_HOME]
        caches += filter(None, [*map(os.environ.get, _CACHE_VARIABLES), sys.pycache_prefix])
        working = os.getcwd()
        self._folders = [cache for cache in map(os.path.realpath, caches) if not is_within(working, cache)]
        self._prefixes = (*_SYSTEM, *(f"{os.path.realpath(tempfile.gettempdir())}/{x}" for x in _TEMPORARY_CACHES))
        self._streams = _standard_streams()
        self._resolved: dict[str, str | None] = {}

    def leave_out_checkpoints(self, folder: str | os.PathLike) -> None:
        """The script may have its output in that folder too."""
        self._prefixes += tuple(os.path.join(folder, name) for name in _CHECKPOINT_NAMES)
        self.forget()

    def forget(self) -> None:
        """A name may lead elsewhere now."""
        self._resolved = {}

    def file(self, name: Any) -> str | None:
        """The real path that opening a name or using a descriptor leads to, unless it is left out."""
        if isinstance(name, int):
            with contextlib.suppress(OSError):
                opened = os.readlink(f"/proc/self/fd/{name}")
                return self._admitted(opened) if os.path.isfile(opened) else None
            return None
        absolute = os.fsdecode(name) if os.path.isabs(name) else f"{os.getcwd()}/{os.fsdecode(name)}"
        resolved = self._resolved
        if absolute not in resolved:
            if len(resolved) > _MOST_REMEMBERED:
                resolved.clear()
            path = None if absolute.startswith(_SYSTEM) else self._admitted(os.path.realpath(absolute))
            resolved[absolute] = path if path and (os.path.isfile(path) or not os.path.exists(path)) else None
        return resolved[absolute]

    def entry(self, name: Any, folder_descriptor: int | None = -1) -> str | None:
        """The path of a name itself, even if that is a link's."""
        base = "" if folder_descriptor in (None, -1) else f"/proc/self/fd/{folder_descriptor}"
        folder, last = os.path.split(os.path.join(base, os.fsdecode(name)).rstrip("/"))
        return self._admitted(os.path.normpath(os.path.join(os.path.realpath(folder), last)))

    def _admitted(self, path: str) -> str | None:
        is_cache = "/__pycache__/" in f"{path}/" or installed_package(path) or path.startswith(self._prefixes)
        is_left_out = is_cache or path in self._streams or any(is_within(path, folder) for folder in self._folders)
        return None if is_left_out else path


class Places(NamedTuple):
    """Where a start of the script took place."""

    working: str
    code: str
    checkpoints: str
    temporary: str

    @classmethod
    def now(cls, code: str, checkpoints: str | os.PathLike) -> "Places":
        return cls(*map(os.path.realpath, (os.curdir, code, os.fspath(checkpoints), tempfile.gettempdir())))

    def may_vanish(self, path: str) -> bool:
        """The next job may be on another machine, and find the checkpoints but not this."""
        return is_within(path, self.temporary) and not is_within(self.checkpoints, self.temporary)

    def moved(self, path: str, now: "Places") -> str:
        """Where a path of that start is for this one."""
        pairs = [(self.working, now.working), (self.code, now.code)]
        if self.temporary != now.temporary and not os.path.exists(self.temporary):
            pairs.append((self.temporary, now.temporary))  # Each job has its own.
        if folders := [(old, new) for old, new in pairs if is_within(path, old)]:
            old, new = max(folders, key=lambda pair: len(pair[0]))
            return os.path.normpath(os.path.join(new, os.path.relpath(path, old)))
        # Such as ../results, if that has come along.
        beside = os.path.normpath(os.path.join(now.working, os.path.relpath(path, self.working)))
        has_moved = self.working != now.working and self.checkpoints != now.checkpoints
        return beside if has_moved and os.path.lexists(beside) else path

    def is_original_of(self, now: "Places") -> bool:
        """Whether the project is a copy, while the run that it was copied from is still there."""
        is_elsewhere = os.path.dirname(self.checkpoints) != os.path.dirname(now.checkpoints)
        return is_elsewhere and self[:2] != now[:2] and os.path.isdir(self.checkpoints)
