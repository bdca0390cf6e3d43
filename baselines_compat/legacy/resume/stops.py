"""What INT, TERM and USR1 do outside `learn`. They wait for a loop to be saved, and then go to the script's handler."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from baselines_compat.support.user_code import is_ours
from baselines_compat.training.signals import STOPS, Signals

# SLURM kills 30 s after TERM, and `script.sh` asks for USR1 120 s before the time limit.
_WAIT_SECONDS = {signal.SIGINT: 20, signal.SIGTERM: 20, signal.SIGUSR1: 90}
_PYTHONS = (signal.SIG_DFL, signal.SIG_IGN, signal.default_int_handler, None)
_set_handler, _get_handler = signal.signal, signal.getsignal


class Interrupted(KeyboardInterrupt):
    """Ends a script that could not be saved. Old scripts save their own model on a KeyboardInterrupt."""


class Stops:
    """The script sets and gets handlers as ever, but ours stay in place and call them."""

    def __init__(self, signals: Signals, before_dying: Callable[[], None], on_answer: Callable[[], None]) -> None:
        self._signals = signals
        self._before_dying = before_dying
        self._on_answer = on_answer
        self._process = os.getpid()
        self._deadline: float | None = None
        self.cause: signal.Signals | None = None  # Of the stop that the script has been told of.
        self.told_at = 0.0
        self.has_interrupted = False
        # The watch of the loops sets these three.
        self.can_save: Callable[[], bool] = bool
        self.is_training: Callable[[], bool] = bool
        self.hurry: Callable[[], object] = bool
        self._own: dict[int, Any] = {}
        for number in STOPS:
            found = _get_handler(number)
            self._adopt(number, signal.SIG_DFL if found == signals.note else found)
        signal.signal, signal.getsignal = self._signal, self._getsignal  # type: ignore[assignment]
        os.register_at_fork(after_in_child=self._leave_to_child)

    def _adopt(self, number: int, handler: Any) -> None:
        _set_handler(number, handler if handler == signal.SIG_IGN else self._receive)
        self._own[number] = handler

    def _is_scripts(self, number: int) -> bool:
        return number in self._own and not is_ours(sys._getframe(2).f_globals.get("__name__"))

    def _signal(self, number: int, handler: Any) -> Any:
        if not self._is_scripts(number) or not (callable(handler) or handler in _PYTHONS[:2]):
            return _set_handler(number, handler)
        previous = self._own[number]
        self._adopt(number, handler)
        return previous

    def _getsignal(self, number: int) -> Any:
        return self._own[number] if self._is_scripts(number) else _get_handler(number)

    def _leave_to_child(self) -> None:
        """SLURM sends USR1 to every process, and it must not end a worker."""
        for number, handler in self._own.items():
            is_fatal = handler in (signal.SIG_DFL, None)
            default = signal.SIG_IGN if number == signal.SIGUSR1 else signal.SIG_DFL
            _set_handler(number, default if is_fatal else handler)
        self._own = {}

    def has_own_handler(self, cause: signal.Signals) -> bool:
        return self._own[cause] not in _PYTHONS

    @property
    def is_waiting(self) -> bool:
        return self._signals.pending is not None

    def _receive(self, number: int, frame: FrameType | None) -> None:
        cause = signal.Signals(number)
        if os.getpid() != self._process:
            self._leave_to_child()
            return signal.raise_signal(cause)
        is_impatient = cause == self._signals.pending == signal.SIGINT
        is_overdue = self._deadline is not None and time.monotonic() > self._deadline
        # Unless the script wants it, USR1 can wait for a later loop or call of `learn`.
        can_wait = cause == signal.SIGUSR1 and not (self.has_own_handler(cause) or self.is_training())
        if self.cause or is_impatient or is_overdue or not (can_wait or self.can_save()):
            return self.pass_on(cause, frame)
        self._signals.note(cause)
        deadline = time.monotonic() + _WAIT_SECONDS[cause]
        self._deadline = min(deadline, self._deadline or deadline)
        self.hurry()

    def check(self) -> None:
        """From any thread: wake the main one if the stop has waited for too long, or has nothing left to wait for."""
        cause = self._signals.pending or self.cause
        if cause and self._deadline is not None:
            is_hopeless = not (self.cause or self.can_save()) and (cause != signal.SIGUSR1 or self.is_training())
            if is_hopeless or time.monotonic() > self._deadline:
                self._deadline = 0
                signal.pthread_kill(threading.main_thread().ident or 0, cause)

    def pass_on(self, cause: signal.Signals, frame: FrameType | None) -> None:
        """Let the script answer the stop."""
        earlier, is_overdue = self.cause, self._deadline == 0
        self._signals.forget()
        if not earlier:
            self.cause, self.told_at = cause, time.monotonic()
            self._on_answer()
        # Under SLURM, a handler that lets the script go on must not cost the job its requeue.
        must_end = not earlier and cause == signal.SIGUSR1 and "SLURM_JOB_ID" in os.environ
        self._deadline = time.monotonic() + _WAIT_SECONDS[cause] / 2 if must_end else None
        handler = self._own[cause]
        if callable(handler) and not (earlier and is_overdue):
            handler(cause, frame)
        elif is_overdue or (not earlier and (self.is_training() or cause == signal.SIGUSR1)):
            self.has_interrupted = True
            raise Interrupted(cause.name)
        elif not earlier:
            self._before_dying()
            _set_handler(cause, signal.SIG_DFL)
            signal.raise_signal(cause)
        # Otherwise the script is still answering an earlier stop. SLURM sends TERM several times.

    def forget(self) -> None:
        """The script's handler has let it go on."""
        self.cause = self._deadline = None
