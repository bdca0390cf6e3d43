"""Stops a run of a sweep before it overwrites or deletes a file that another of the sweep's runs has written.

The runs share a ledger, in which each line has a file outside their folders, and the run that wrote it.
Python imports this as it starts, so it imports no library.
"""

import contextlib
import filecmp
import functools
import json
import os
from collections.abc import Iterable

from baselines_compat.support.audit import WILL_WRITE, listen, unseen
from baselines_compat.swept_run import compiled_writers

VARIABLE = "BASELINES_COMPAT_LEDGER"  # A sweep sets it to the ledger's path and to the run's folder.
_ADVICE = (
    "Pass {folder} to the flag that chooses the script's output, or leave out --cwd. "
    "If the file holds no result, add --allow-overwrites to the sweep."
)


class _Guard:
    def __init__(self, ledger: str, run: str) -> None:
        self._ledger = ledger
        self._runs, self._run = os.path.split(run)
        self._own_folder = os.path.join(os.path.realpath(run), "")
        self._writers: dict[str, str] = {}
        self._bytes_read = 0

    def on_event(self, event: str, args: tuple) -> None:
        if event == WILL_WRITE or (event == "open" and args[2] & os.O_TRUNC):
            self._write(args[0])
        elif event == "os.rename":
            self._write(args[1], source=args[0])
        elif event == "os.remove" and args[1] == -1 and (path := self._shared(args[0])):
            self._protect([path])
        elif event == "shutil.rmtree" and (path := self._shared(args[0])):
            self._protect(file for file in self._known() if file.startswith(os.path.join(path, "")))

    def _shared(self, file: object) -> str | None:
        """The real path of a file that other runs may use too, unless it is hidden, as caches and locks are."""
        if not isinstance(file, str | bytes | os.PathLike):
            return None
        path = os.path.realpath(os.fsdecode(file))
        own_parts = path.removeprefix(os.path.commonpath([path, self._own_folder])).split(os.sep)
        is_hidden = any(part.startswith(".") or part == "__pycache__" for part in own_parts)
        return None if is_hidden or path.startswith(self._own_folder) else path

    def _known(self) -> dict[str, str]:
        with contextlib.suppress(OSError), open(self._ledger, "rb") as ledger:
            ledger.seek(self._bytes_read)
            for line in ledger:
                self._bytes_read += len(line)
                with contextlib.suppress(ValueError, TypeError):
                    self._writers.update([json.loads(line)])
        return self._writers

    def _protect(self, paths: Iterable[str], source: str | None = None) -> None:
        for path in list(paths):
            writer = self._known().get(path, self._run)
            if writer == self._run or not (os.path.isdir(f"{self._runs}/{writer}") and os.path.isfile(path)):
                continue
            if os.path.getsize(path) and not (source and filecmp.cmp(source, path, shallow=False)):
                raise RuntimeError(f"This run would destroy {path}, which the run {writer} has written. {_ADVICE}")

    def _write(self, file: object, source: str | None = None) -> None:
        if path := self._shared(file):
            self._protect([path], source)
            if self._known().get(path) != self._run:
                with contextlib.suppress(OSError), unseen(), open(self._ledger, "a") as ledger:
                    ledger.write(json.dumps([path, self._run]) + "\n")


@functools.cache
def guard() -> None:
    """From now on, in this process."""
    watcher = _Guard(*json.loads(os.environ[VARIABLE]))
    compiled_writers.watch()
    listen(watcher.on_event, WILL_WRITE, "open", "os.rename", "os.remove", "shutil.rmtree")
