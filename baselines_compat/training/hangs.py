"""Answering INT and TERM when an env or a callback does not return, so that the loop never gets to its vote."""

import contextlib
import os
import select
import signal
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

from baselines_compat.parallel import launch, timeouts, world
from baselines_compat.parallel.exits import Exit
from baselines_compat.parallel.timeouts import Stopwatch
from baselines_compat.support import notices

# With a snapshot, giving up costs nothing. Without, it costs the time since the last checkpoint, so wait for most of
# the 30 s that SLURM allows.
_SECONDS_WITH_SNAPSHOT = 2
_SECONDS_WITHOUT = 20
_TICK_SECONDS = 0.25


class HangWatch:
    """A thread that ends the process if the loop stands still after an urgent signal. It saves first, if it can."""

    def __init__(self, note: Callable[[int], None], urgent: Callable[[], signal.Signals | None]) -> None:
        """`note` takes each signal that arrives, and `urgent` gives this rank's most pressing one."""
        self._note = note
        self._urgent = urgent
        self.progress: Callable[[], object] = lambda: None  # Its value changes for as long as the loop moves.
        self.alert = 0  # The number of an urgent signal that any rank has had during this watch.
        self._save: Callable[[], None] | None = None
        self._still = Stopwatch()
        # Once the thread has given up it keeps this, which parks the loop if that comes back after all.
        self._lock = threading.RLock()

    def offer(self, save: Callable[[], None] | None) -> None:
        """Say how another thread can save from now on, or with None that it cannot."""
        with self._lock:
            self._save = save

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Saving takes as long as it takes."""
        with self._lock:
            yield
            self._still.reset()

    @contextlib.contextmanager
    def watching(self, leave: Callable[[int], NoReturn]) -> Iterator[None]:
        """`leave` ends the process with a status, from any thread."""
        # Python's handlers do not run while an env is in compiled code, but the signal's number is written here.
        arrivals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        previous = signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        is_over = threading.Event()
        thread = threading.Thread(target=self._watch, args=(arrivals, previous, is_over, leave), daemon=True)
        thread.start()
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous, warn_on_full_buffer=False)
            is_over.set()
            os.write(wakeup, b"\0")
            thread.join()
            os.close(arrivals)
            os.close(wakeup)
            self.offer(None)
            self.alert = 0
            world.forget_alerts()

    def _watch(self, arrivals: int, previous: int, is_over: threading.Event, leave: Callable[[int], NoReturn]) -> None:
        poll = select.poll()
        poll.register(arrivals, select.POLLIN)
        seen = None
        while not is_over.is_set():
            for number in os.read(arrivals, 64).strip(b"\0") if poll.poll(_TICK_SECONDS * 1000) else b"":
                self._note(number)
                if previous >= 0:
                    with contextlib.suppress(OSError):
                        os.write(previous, bytes([number]))
            # Only a rank's own signal is shared, or the ranks would keep an alert alive between them.
            self.alert = world.share_alert(self._urgent() or 0) or self.alert
            with self._lock:
                before, seen = seen, self.progress()
                if seen != before or not self.alert:
                    self._still.reset()
                elif self._still.read() > (_SECONDS_WITH_SNAPSHOT if self._save else _SECONDS_WITHOUT):
                    self._give_up(signal.Signals(self.alert), leave)

    def _give_up(self, cause: signal.Signals, leave: Callable[[int], NoReturn]) -> NoReturn:
        rank = f" on rank {launch.rank()}" if launch.has_peers() else ""
        loss = "" if self._save else " What was learnt since the last checkpoint is lost."
        notices.say(f"{cause.name} cannot wait for {timeouts.whereabouts()}{rank}.{loss}")
        try:
            if self._save:
                self._save()
        except Exit as ending:  # It may have saved elsewhere, and then says so.
            notices.say(str(ending))
        except Exception as error:
            notices.say(f"could not save: {error}")
        leave(128 + cause)
