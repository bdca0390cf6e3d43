"""One run of a script under `--checkpoint-dir`, from its first line to its exit. Importing this loads no torch."""

import contextlib
import hashlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from baselines_compat.checkpoints.finished_replays import FinishedReplays
from baselines_compat.checkpoints.objects import ownership
from baselines_compat.legacy.resume.files import ScriptFiles
from baselines_compat.legacy.resume.folder import FLAG, ScriptFolder
from baselines_compat.legacy.resume.readings import Readings
from baselines_compat.logs import status_file
from baselines_compat.parallel import library, world
from baselines_compat.parallel.exits import limit_parting, together
from baselines_compat.support.notices import say_once
from baselines_compat.training import requeue
from baselines_compat.training.signals import Signals
from baselines_compat.vec import inheritance

AGAIN = "To continue, run the same command."

current: "Session | None" = None


class Session:
    """`command` is the script's name or its module's, and then its arguments. `source` is its text."""

    def __init__(self, folder: Path, seconds: float, command: list[str], source: bytes, signals: Signals) -> None:
        self.world = world.current()
        self.folder = ScriptFolder(folder, self.world.rank)
        self.seconds = seconds
        self.command = command
        self.source_digest = hashlib.sha256(source).hexdigest()
        self.signals = signals
        self.process = os.getpid()
        self.calls = 0
        self.replays = FinishedReplays()
        self.is_learning = False
        with together(self.world):
            locked = self.folder.lock(self.world.size) if self.world.rank == 0 else None
        locked = self.world.broadcast(locked)
        assert locked is not None
        self.folder.join(*locked)
        self.files = ScriptFiles(self.folder.path, self.world.rank, self.folder.logs())
        self.readings = Readings(self.folder.path, self.world.rank, self.folder.entropy, is_late=False)
        self.files.begin(rewind=self.folder.has_checkpoints())
        self.readings.begin()
        self.readings.mark("top")
        ownership.watch()
        inheritance.on_start.append(ownership.watch)
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, self._end_at_once)

    def _end_at_once(self, number: int, frame: FrameType | None) -> None:
        """TERM's default, after putting back the logs that the script has emptied on its way to a checkpoint."""
        if os.getpid() == self.process:
            self.files.put_back()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def say(self, message: str) -> None:
        """Tell the user what holds for all ranks."""
        if self.world.rank == 0:
            say_once(message)

    def capture(self) -> tuple[dict[str, Any], list[str]]:
        """What a checkpoint holds beside the script's objects, and what of that it cannot bring back."""
        files, losses = self.files.capture()
        return {"files": files, "readings": self.readings.capture()}, losses

    def note_saved(self, point: Path, state: dict[str, Any]) -> None:
        """A checkpoint of `point` that holds `state` is about to be written."""
        self.files.keep_only(self.folder.note_files(point, state["files"]))

    def restore(self, state: dict[str, Any] | None) -> None:
        """Format 1 has no such state."""
        if state is not None:
            self.files.restore(state["files"])
            self.readings.restore(state["readings"])

    def caught_up(self) -> None:
        """From here on, the script does what no earlier start has saved."""
        self.files.caught_up()
        self.readings.caught_up()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The script runs inside this."""
        global current
        current = self
        try:
            yield
        except BaseException as error:
            is_success = isinstance(error, SystemExit) and not error.code
            if os.getpid() == self.process:
                (self.caught_up if is_success and self.calls else self.files.put_back)()
            raise
        if self.calls:
            self.caught_up()
        else:
            self.files.put_back()
            self.say(f"{FLAG} saved nothing, since the script's own process called no model's learn().")

    def stop(self, cause: signal.Signals) -> NoReturn:
        """Leave for a signal, after saving."""
        if self.world.rank == 0:
            status_file.update(is_stopped=True)
            say_once(requeue.request(AGAIN) if cause == signal.SIGUSR1 else AGAIN)
        self.leave(0 if cause == signal.SIGUSR1 else 128 + cause)

    def leave(self, status: int) -> NoReturn:
        """Exit without an exception, so that no `except`, `finally` or `atexit` of the script saves half a model."""
        self.files.put_back()
        self.folder.release()
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        if self.world.size > 1:
            limit_parting()
            library.leave(status)
        os._exit(status)
