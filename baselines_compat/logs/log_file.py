"""A log as checkpoints see it: where it stands, and how a later job goes on from there."""

import io
import os
from pathlib import Path

from baselines_compat.logs.whole_file import WholeFile, disown


def open_log(path: str | os.PathLike, append: bool = False) -> "io.TextIOWrapper[LogFile]":
    """A text file whose `buffer` is a `LogFile`. Its line breaks are written as they are given."""
    file = io.TextIOWrapper(LogFile(path, append), encoding="utf-8", newline="")
    file.mode = "a" if append else "w"  # type: ignore[misc]
    return file


class LogFile(WholeFile):
    _is_taking_up: bool | None = None  # Whether `go_to` has given it a file.

    def keep_for_launcher(self) -> None:
        """Watch a file that was opened to append. A launcher's checkpoints save its rows, so they never move out."""
        self._copy.write(self.content())
        self._is_launchers, self._writer.heading = True, None
        self._watch()

    def changes(self) -> tuple[int, bytes]:
        """The place from which the content has changed since the last call, and the content from there on."""
        start, self._told = self._told, self._copy.tell()
        return start, self.content(start)

    def settle(self) -> None:
        """See that all its rows are in a file, for a checkpoint."""
        if self.has_copy and self.has_rows:
            self._take_back()
            self.mend()

    def place(self) -> str | bytes:
        """The way to its file from the folder that it began in, or its heading while another writer has the file."""
        self.settle()
        if self._is_as_left():
            return os.path.relpath(self.path, self._first_folder)
        return self.content()

    def go_to(self, place: str | bytes) -> None:
        """Go on at a `place` of an earlier job's. `take_up` must follow, once that file has been restored."""
        if not self.has_copy:
            return
        if isinstance(place, str):
            path = Path(os.path.normpath(self._first_folder / place))
            path.parent.mkdir(parents=True, exist_ok=True)
            if self._has_name():
                disown(self.path)
            self._go_on_in(path)
        self._is_taking_up = isinstance(place, str)
        self._keep_only(b"" if isinstance(place, str) else place)

    def take_up(self, is_restored: bool) -> None:
        """After a jump to a checkpoint, what its file holds counts as written."""
        if self.has_copy and self._has_name() and (is_restored if self._is_taking_up is None else self._is_taking_up):
            self._go_on_in(self.path)
            self._keep_only(os.pread(self.fileno(), self._left.st_size, 0))
        self._is_taking_up = None

    def _keep_only(self, content: bytes) -> None:
        self._copy.seek(0)
        self._copy.truncate()
        self._writer.heading = None if self._is_launchers else b""
        self._keep(content)
        self._told = 0
