"""How long this process waits for a worker or another rank, and what it says of a wait."""

import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable

from baselines_compat.support.errors import UserError

VARIABLE = "BASELINES_COMPAT_TIMEOUT"
_DEFAULT_SECONDS = 600
_BUSY_FACTOR = 20

_chosen: tuple[float, str] | None = None
# While the main thread waits for another process, this names it.
awaited: Callable[[], str] | None = None


def choose(seconds: float, flag: str) -> None:
    """Let a flag take the variable's place."""
    global _chosen
    _chosen = (seconds or math.inf, flag)


def timeout() -> float:
    """The seconds for which another process may give no sign of life. The user writes 0 for infinity."""
    if _chosen:
        return _chosen[0]
    text = os.environ.get(VARIABLE) or str(_DEFAULT_SECONDS)
    if not text.replace(".", "", 1).isdecimal():
        raise UserError(f"{VARIABLE} is {text!r}. Set it to a number of seconds, or to 0 to wait for ever.")
    return float(text) or math.inf


def longest_wait(timeout: float) -> float:
    """The seconds to wait for one that may only be busy, as with a script's own evaluation."""
    return max(_BUSY_FACTOR * timeout, _DEFAULT_SECONDS)


def advice() -> str:
    return f"To wait longer, raise {_chosen[1] if _chosen else VARIABLE}."


def whereabouts() -> str:
    """What holds the main thread up, for another thread to tell."""
    if name := awaited:
        return name()
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    (place,) = traceback.extract_stack(frame, limit=1)
    return f"{place.name}() at {place.filename}, line {place.lineno}"


class Stopwatch:
    """Leaves out the time for which SLURM or Ctrl-Z suspends the job. It must be read at least once a second."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._seconds = 0.0
        self._read_at = time.monotonic()

    def read(self) -> float:
        before, self._read_at = self._read_at, time.monotonic()
        self._seconds += min(self._read_at - before, 2)
        return self._seconds
