"""One run of a script under `--checkpoint-dir`, from its first line to its exit. Importing this loads no torch."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints.finished_replays import FinishedReplays
from baselines_compat.checkpoints.store import writing
from baselines_compat.legacy.resume import inputs
from baselines_compat.legacy.resume.ending import Ending
from baselines_compat.legacy.resume.files import ScriptFiles
from baselines_compat.legacy.resume.folder import CHECKPOINT_SECONDS, FLAG, ScriptFolder
from baselines_compat.legacy.resume.ledger import Ledger
from baselines_compat.legacy.resume.readings import Readings
from baselines_compat.legacy.tensorflow import resume as tensorflow_state
from baselines_compat.parallel import world
from baselines_compat.parallel.exits import Exit, together
from baselines_compat.parallel.world import World
from baselines_compat.support.notices import say_once
from baselines_compat.training.signals import Signals

_MOST_SKIPS_TOLD = 8
_CHEAP_SECONDS = 60

current: "Session | None" = None


@dataclass
class Options:
    folder: Path
    seconds: float | None  # Between checkpoints.
    accepts_losses: bool
    is_late: bool = False  # Whether `resumable` opens the session, with the script already running.
    code: str = ""  # The script's folder, unless that is the first in `sys.path`.


class Session:
    """`command` is the script's name or its module's, and then its arguments. `source` is its text.

    A script that has checkpoints first *catches up*: it runs from its top, and jumps at each point that has one.
    """

    def __init__(self, options: Options, command: list[str], source: bytes, signals: Signals) -> None:
        global current
        self.options, self.command, self.signals = options, command, signals
        self.world = world.current()
        self.folder = ScriptFolder(options.folder, self.world.rank)
        self.process = os.getpid()
        self.calls = 0
        self.replays = FinishedReplays()
        self.named_losses: set[str] = set()
        self.is_learning = self.is_over = self.goes_its_own_way = False
        self._skips = 0
        with together(self.world):
            locked = self.folder.lock(self.world.size) if self.world.rank == 0 else None
        locked = self.world.broadcast(locked)
        assert locked is not None
        self.folder.join(*locked)
        self.ledger = Ledger(self.folder, self.world.rank)
        self.files = ScriptFiles(self.folder.path, self.world.rank, options.code or sys.path[0])
        self.readings = Readings(self.folder.path, self.world.rank, self.folder.entropy, options.is_late)
        self.ending = Ending(self.folder, self.ledger, self.files, self.world, signals)
        self.stops = self.ending.stops
        inputs.watch(source)
        self._begin()
        current = self

    def _begin(self) -> None:
        entries = self.ledger.entries.values()
        self.is_catching_up = bool(entries)
        self._was_unsaved = self.folder.unsaved.exists()
        # Where its checkpoint is of no use, the script may have a way of its own, for which it needs its files.
        is_usable = bool(entries) and (self.accepts_losses or all(entry.is_whole for entry in entries))
        self._may_have_own_way = not is_usable and (self.is_catching_up or self._was_unsaved)
        self.files.begin(rewind=is_usable and not self.options.is_late, is_late=self.options.is_late)
        self.readings.begin()
        tensorflow_state.begin()
        if not (self.folder.has_checkpoints() or self._was_unsaved):
            self.caught_up()

    @property
    def seconds(self) -> float:
        return CHECKPOINT_SECONDS if self.options.seconds is None else self.options.seconds

    @property
    def accepts_losses(self) -> bool:
        return self.options.accepts_losses

    @property
    def accepting(self) -> str:
        """How the user accepts them."""
        return "accept_losses=True to resumable()" if self.options.is_late else "--accept-losses"

    def say(self, message: str) -> None:
        """Tell the user what holds for all ranks."""
        if self.world.rank == 0:
            say_once(message)

    def tell_skipped(self, name: str, when: str = "") -> None:
        self._skips += 1
        is_many = self._skips > _MOST_SKIPS_TOLD
        self.say(
            "More had finished, and is not run again."
            if is_many
            else f"{name} had finished{when}, and is not run again."
        )

    def capture(self) -> tuple[dict[str, Any], list[str]]:
        """What a checkpoint holds beside the script's objects, and what of that it cannot bring back."""
        files, losses = self.files.capture()
        return {"files": files, "readings": self.readings.capture()}, losses

    @contextlib.contextmanager
    def saving(
        self, ranks: World, point: str, state: dict[str, Any], is_whole: bool, within: Sequence[str] = ()
    ) -> Iterator[None]:
        """Around the writing of a checkpoint that holds `state`. It replaces those of the loops within the point."""
        with writing(ranks):
            self.readings.save(self.folder.path)
            self.ledger.note(point, state["files"], is_whole, within)
        yield
        self.ledger.remove(self.ledger.inside(point))
        self.folder.unsaved.unlink(missing_ok=True)
        self.files.keep_only(self.ledger.files())

    def restore(self, point: str, state: dict[str, Any] | None) -> None:
        """The rest of a jump, after the objects. Format 1 has no such state."""
        self.files.restore(state["files"] if state else {})
        if state:
            self.readings.restore(state["readings"])
        self.arrive(point)

    def arrive(self, point: str) -> None:
        if point == self.ledger.latest:
            self.caught_up()

    def caught_up(self) -> None:
        """From here on, the script does what no earlier start has saved."""
        self.is_catching_up = self._may_have_own_way = False
        self.files.caught_up()
        self.readings.caught_up()

    def takes_own_way(self, ranks: World) -> bool:
        """Whether the script has loaded what it saved by itself, where the runner has nothing better to give it."""
        if self._may_have_own_way and ranks.any(self.files.has_read_own_output):
            self.goes_its_own_way = True
            self.folder.unsaved.touch()
            self.ledger.remove(self.ledger.loops())
            self.caught_up()
            self.say("The script has read what it saved earlier, so it is left to resume in its own way.")
        return self.goes_its_own_way

    def give_up(self, message: str) -> None:
        """The script's training cannot be saved. Any thread may call this, on one rank alone."""
        if self.takes_own_way(World()):
            return
        self.say(message)
        if self._was_unsaved and self._may_have_own_way and not self.accepts_losses:
            self.ending.refuse(
                "The last job was stopped with nothing saved, and the script has read none of its files, so it would "
                f"start over and overwrite them. To let it, add {self.accepting}."
            )
        # A jump to an earlier loop would take away the files that the script goes on to save by itself.
        if not self.calls and all(entry.seconds < _CHEAP_SECONDS for entry in self.ledger.entries.values()):
            self.ledger.remove(self.ledger.loops())
        self.caught_up()

    def not_reached(self) -> str:
        return (
            f"The script has not come back to its last checkpoint, {self.folder.path / str(self.ledger.latest)}. It "
            f"must run the same loops and make the same calls each time. Undo what changed them, or use a new {FLAG}."
        )

    @contextlib.contextmanager
    def leaving_on_failure(self, ranks: World) -> Iterator[None]:
        """The script must not catch a refusal or a full disk, and go on as if its training had ended."""
        try:
            yield
        except Exit as failure:
            if ranks.rank == 0:
                say_once(str(failure))
            self.ending.leave(failure.status)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The script runs inside this."""
        try:
            yield
        except BaseException as error:
            if os.getpid() == self.process:
                self._end(is_success=isinstance(error, SystemExit) and not error.code)
                self.ending.pass_status(error)
            raise
        self._end(is_success=True)
        self.ending.pass_status(None)

    def _end(self, is_success: bool) -> None:
        self.is_over = True
        if self.is_catching_up and is_success and not self.stops.cause and not self.takes_own_way(World()):
            self.ending.refuse(self.not_reached())
        if is_success and not self.is_catching_up:
            self.caught_up()
            if not (self.calls or self.ledger.entries or self.stops.cause or self.goes_its_own_way):
                self.say(f"{FLAG} saved nothing, since no learn() and no loop that could be saved ran for long.")
        self.files.put_back()
