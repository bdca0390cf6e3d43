"""A script's logs as its last job and its user left them. The script empties them as it opens them again."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from baselines_compat.logs import monitor_names, rebuilding
from baselines_compat.logs.log_file import disown
from baselines_compat.support import files
from baselines_compat.support.notices import say_once


def _given_path(log: Path) -> tuple[Path, str] | Path:
    return (log.parent, name.given) if (name := monitor_names.parse(log)) else log


class FoundLogs:
    def __init__(self, logs: Iterable[Path]) -> None:
        self._found = {log: files.content(log) for log in logs}
        self._is_edited: dict[Path, bool] = {}  # Of those that lack rows of the last checkpoint that restored them.

    def compare(self, restored: Iterable[str]) -> None:
        """A checkpoint has just given these logs their content."""
        for log in self._found.keys() & map(Path, restored):
            found, saved = self._found[log], files.content(log)
            self._is_edited.pop(log, None)
            if all(rebuilding.later_rows(content, saved) is None for content in self._found_for(log)):
                self._is_edited[log] = not saved.startswith(found)

    def _found_for(self, log: Path) -> list[bytes]:
        """The writers of one monitor path may swap its files between jobs."""
        return [content for other, content in self._found.items() if _given_path(other) == _given_path(log)]

    def let_go(self) -> None:
        """The logs now hold all that they should. Only those that someone had changed are kept."""
        for log, is_edited in self._is_edited.items():
            aside = files.numbered(log, "edited") if is_edited and log.parent.exists() else None
            if aside is not None:
                aside.write_bytes(self._found[log])
            say_once(rebuilding.notice(log, aside))
        self._found.clear()
        self._is_edited.clear()

    def put_back(self) -> None:
        """One that has only grown is left alone, since it may belong to the run that this one was copied from."""
        for log, content in self._found.items():
            with contextlib.suppress(OSError):
                if rebuilding.later_rows(files.content(log), content) is None:
                    # The script's open file must not see this as an edit, and undo it as it closes.
                    disown(log)
                    log.write_bytes(content)
