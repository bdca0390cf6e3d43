"""Putting logs back to a checkpoint, for launchers and scripts alike.

A log gets the rows that the checkpoint holds, since the later ones will be written again. What a person had changed
is kept as `NAME.edited-N`.
"""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from baselines_compat.logs import monitor_names
from baselines_compat.logs.log_file import disown
from baselines_compat.support import files

_ANY_ROWS = re.compile(rb".*", re.DOTALL)


def _without_empty_columns(rows: bytes) -> bytes:
    return re.sub(rb'(?:^"")?,*\n', b"\n", rows, flags=re.MULTILINE)


def _later_rows(found: bytes, saved: bytes) -> bytes | None:
    """What the job wrote after the checkpoint, or None if the log does not begin with the saved rows."""
    if found.startswith(saved):
        return found[len(saved) :]
    # The table may have gained columns since.
    (names, _, rows), (saved_names, _, saved_rows) = found.partition(b"\n"), saved.partition(b"\n")
    if not names.startswith(saved_names + b","):
        return None
    rows, saved_rows = _without_empty_columns(rows), _without_empty_columns(saved_rows)
    return rows[len(saved_rows) :] if rows.startswith(saved_rows) else None


def notice(path: Path, aside: Path | None) -> str:
    if aside is None:
        return f"{path} was missing or cut short, and is rebuilt from the checkpoint."
    return f"{path} had been changed, and is rebuilt from the checkpoint. The changed file is {aside}."


def _given_path(log: Path) -> tuple[Path, str] | Path:
    """The writers of one monitor path may swap its files between jobs."""
    return (log.parent, name.given) if (name := monitor_names.parse(log)) else log


class FoundLogs:
    """The logs as the last job and their user left them. A script then empties them, as it opens them again.

    What follows a checkpoint's rows is a person's addition unless it matches `own_rows`.
    """

    def __init__(self, logs: Iterable[Path], own_rows: re.Pattern[bytes] = _ANY_ROWS) -> None:
        self._found = {log: files.content(log) for log in logs}
        self._own_rows = own_rows
        self._is_edited: dict[Path, bool] = {}  # Of those that do not fit the last checkpoint that had them.

    def compare(self, saved: Mapping[Path, bytes]) -> None:
        """Take note of what a checkpoint holds."""
        of_path = defaultdict(list)
        for log, found in self._found.items():
            of_path[_given_path(log)].append(found)
        for log in filter(self._found.__contains__, saved):
            self._is_edited.pop(log, None)
            if not any(self._continues(found, saved[log]) for found in of_path[_given_path(log)]):
                self._is_edited[log] = not saved[log].startswith(self._found[log])

    def _continues(self, found: bytes, saved: bytes) -> bool:
        later = _later_rows(found, saved)
        return later is not None and (not saved or self._own_rows.fullmatch(later) is not None)

    def keep_edited(self) -> list[str]:
        """Set aside what a person had changed, and forget the rest. Returns a notice for each log that did not fit."""
        notices = [
            notice(log, files.set_aside(log, self._found[log]) if is_edited and log.parent.exists() else None)
            for log, is_edited in self._is_edited.items()
        ]
        self._found.clear()
        self._is_edited.clear()
        return notices

    def put_back(self) -> None:
        """For a job that ends before it has resumed.

        A log that has only grown is left alone, since it may belong to the run that this one was copied from.
        """
        for log, content in self._found.items():
            with contextlib.suppress(OSError):
                if _later_rows(files.content(log), content) is None:
                    # The script's open file must not see this as an edit, and undo it as it closes.
                    disown(log)
                    log.write_bytes(content)
