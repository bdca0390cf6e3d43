"""A rank's side of its watchdog."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import weakref
from collections.abc import Mapping

from baselines_compat.vec.process import stop_signals_blocked
from baselines_compat.vec.spread import watchdog

_PARTING_SECONDS = 2


class Watch:
    """Starts a watchdog on `sockets`, which has the line to each rank that it is to watch, under that rank's name."""

    def __init__(self, sockets: Mapping[str, socket.socket], leads: bool) -> None:
        self._sockets = list(sockets.values())
        role = watchdog.LEADER if leads else "host"
        command = [sys.executable, "-I", "-S", watchdog.__file__, role, str(os.getpid())]
        command += [f"{line.fileno()}:{name}" for name, line in sockets.items()]
        news, self._news = os.pipe()
        # The watchdog never lifts this mask.
        with stop_signals_blocked():
            self._watchdog = subprocess.Popen(command, stdin=news, pass_fds=[line.fileno() for line in self._sockets])
        os.close(news)
        # Python writes there the number of each signal that it handles, whatever handler the script installs.
        os.set_blocking(self._news, False)
        signal.set_wakeup_fd(self._news, warn_on_full_buffer=False)
        os.register_at_fork(after_in_child=self._let_go)

    def wait(self) -> None:
        """Sleep until the watchdog ends, which it does once rank 0 has."""
        self._watchdog.wait()

    def dismiss_at_exit(self) -> None:
        # Finalizers run in reverse order at exit, so this one waits for those that close vector envs.
        weakref.finalize(self, self._dismiss)

    def _dismiss(self) -> None:
        """End the hosts ahead of this process. After a failure the launcher would kill them, and report that."""
        if not self._sockets:
            return
        self._watchdog.kill()
        self._watchdog.wait()
        for line in self._sockets:
            with contextlib.suppress(OSError):
                line.shutdown(socket.SHUT_WR)
        for line in self._sockets:
            line.settimeout(_PARTING_SECONDS)
            with contextlib.suppress(OSError):
                while line.recv(1024):
                    pass
        self._let_go()

    def _let_go(self) -> None:
        # A fork that kept these open would hide the end of this rank, and pass its own signals off as the rank's.
        if self._sockets:
            signal.set_wakeup_fd(-1)
            os.close(self._news)
        while self._sockets:
            self._sockets.pop().close()
