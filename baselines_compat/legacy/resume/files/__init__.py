"""The files that a script writes, which are part of its state."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from baselines_compat.logs.rebuilding import FoundLogs
from baselines_compat.support.notices import say_once

State = dict[str, Any]


class ScriptFiles:
    """`folder` is the script's checkpoint folder, and `logs` are those that its calls of `learn` have noted."""

    def __init__(self, folder: Path, rank: int, logs: Iterable[Path]) -> None:
        self.found_logs = FoundLogs(logs)
        self.has_read_own_output = False

    def begin(self, rewind: bool) -> None:
        """Before the script's first line."""

    def capture(self) -> tuple[State, list[str]]:
        """The state, and what it cannot bring back."""
        return {}, []

    def restore(self, state: State) -> None:
        """At a jump, after the objects have been restored."""

    def keep_only(self, states: Iterable[State]) -> None:
        """No other state will be restored."""

    def caught_up(self) -> None:
        """New work begins."""
        for notice in self.found_logs.keep_edited():
            say_once(notice)

    def put_back(self) -> None:
        """The process leaves. If it has not caught up, all is left as it was found."""
        self.found_logs.put_back()
