"""How a script's process ends after a stop or a refusal, and when its job is requeued."""

import atexit
import contextlib
import os
import signal
import sys
from typing import NoReturn

from baselines_compat.legacy.resume.files import ScriptFiles
from baselines_compat.legacy.resume.folder import ScriptFolder
from baselines_compat.legacy.resume.ledger import Ledger
from baselines_compat.legacy.resume.stops import Interrupted, Stops
from baselines_compat.logs import status_file
from baselines_compat.parallel import library
from baselines_compat.parallel.exits import BAD_INPUT, limit_parting
from baselines_compat.parallel.world import World
from baselines_compat.support.notices import say_once
from baselines_compat.training import requeue
from baselines_compat.training.signals import Signals

AGAIN = "To continue, run the same command."
_exit = os._exit


def _status(cause: signal.Signals) -> int:
    return 0 if cause == signal.SIGUSR1 else 128 + cause


class Ending:
    def __init__(
        self, folder: ScriptFolder, ledger: Ledger, files: ScriptFiles, world: World, signals: Signals
    ) -> None:
        self._folder, self._ledger, self._files, self._world = folder, ledger, files, world
        self._process = os.getpid()
        self.stops = Stops(signals, files.put_back, self._watch_for_exit)
        # A requeue brings TERM at once, so it comes after the script's own exit handlers.
        atexit.register(self._follow_up)

    def _watch_for_exit(self) -> None:
        """The script is about to answer a stop, which its handler may do by `os._exit`."""

        def exit_(status: int) -> NoReturn:
            self._follow_up()
            _exit(status)

        os._exit = exit_  # type: ignore[assignment]

    def _follow_up(self) -> None:
        if self.stops.cause and os.getpid() == self._process and self._world.rank == 0:
            status_file.update(is_stopped=True)
            if self.stops.cause == signal.SIGUSR1 and requeue.is_possible():
                if not self._ledger.entries:
                    self._folder.unsaved.touch()
                say_once(requeue.request(AGAIN))

    def pass_status(self, error: BaseException | None) -> None:
        """A script that a stop has interrupted ends with that stop's status, even if it caught the exception."""
        cause = self.stops.cause
        is_quiet = error is None or (isinstance(error, SystemExit) and not error.code)
        if cause and (isinstance(error, Interrupted) or (is_quiet and self.stops.has_interrupted)):
            sys.exit(_status(cause))

    def stop(self, cause: signal.Signals) -> NoReturn:
        """Leave for a signal, after saving."""
        if self._world.rank == 0:
            status_file.update(is_stopped=True)
            say_once(requeue.request(AGAIN) if cause == signal.SIGUSR1 else AGAIN)
        self.leave(_status(cause))

    def refuse(self, message: str) -> NoReturn:
        if self._world.rank == 0:
            say_once(message)
        self.leave(BAD_INPUT)

    def leave(self, status: int) -> NoReturn:
        """Exit without an exception, so that no `except`, `finally` or `atexit` of the script saves half a model."""
        self._files.put_back()
        self._folder.release()
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        if self._world.size > 1:
            limit_parting()
            library.leave(status)
        _exit(status)
