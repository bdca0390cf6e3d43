"""A worker process that cannot outlive its parent."""

import contextlib
import fcntl
import math
import os
import signal
import subprocess
import sys
import time
import traceback
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from baselines_compat.parallel import launch, open_files
from baselines_compat.vec.channel import Channel

# A job's stop signals reach its workers too, but only the parent may act on them.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
# Unlike multiprocessing's, this interpreter does not import the caller's script, which may have no `__main__` guard.
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from baselines_compat.vec.worker import main; main()"
_FILES_PER_WORKER = 8
_alive: "weakref.WeakSet[Process]" = weakref.WeakSet()


class Process:
    """A worker, as the vector env sees it."""

    pid: int
    place = ""  # Where it runs, in words that can follow its name, if that is not here.

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._status: int | None = None
        _alive.add(self)

    def status(self, timeout: float = 0.0) -> int | None:
        """The exit status, negative for a signal, or None if it still runs after `timeout` seconds."""
        raise NotImplementedError

    def end(self, timeout: float) -> None:
        """Let it finish for `timeout` seconds, then kill it."""
        raise NotImplementedError

    def release(self) -> None:
        self.channel.close()

    # Scripts take a worker for a `multiprocessing.Process`.
    @property
    def exitcode(self) -> int | None:
        return self.status()

    def is_alive(self) -> bool:
        return self.status() is None

    def join(self, timeout: float | None = None) -> None:
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while self.is_alive() and time.monotonic() < deadline:
            time.sleep(0.01)

    def kill(self) -> None:
        self.end(0)

    terminate = kill  # A worker ignores TERM.


@dataclass(frozen=True)
class StartSettings:
    """What a fresh worker starts in. `changes` are to the environment variables, where None removes one."""

    folder: str | None = None
    path: Sequence[str] = field(default_factory=lambda: [str(entry) for entry in sys.path])
    changes: Mapping[str, str | None] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        changed = launch.worker_environment() | dict(self.changes)
        return dict.fromkeys(_THREAD_VARIABLES, "1") | {name: v for name, v in changed.items() if v is not None}


class Child(Process):
    """A fresh interpreter running `worker.main`, or else a fork of this one running `forked`.

    Given a `line`, the worker answers on that, to another rank, and not to this process.
    """

    def __init__(
        self,
        forked: Callable[[Channel], None] | None = None,
        line: Channel | None = None,
        settings: StartSettings | None = None,
    ) -> None:
        open_files.make_room(_FILES_PER_WORKER * len(_alive))
        near, far = (line, line) if line else Channel.pair()
        lifeline, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        super().__init__(near)
        settings = settings or StartSettings()
        try:
            with stop_signals_blocked():
                if forked is None:
                    passed = (lifeline, *far.descriptors)
                    command = [sys.executable, "-c", _BOOT, ",".join(map(str, passed)), *settings.path]
                    self._child = subprocess.Popen(
                        command,
                        cwd=settings.folder,
                        env=settings.environment(),
                        pass_fds=passed,
                        stdin=subprocess.DEVNULL,
                    )
                    self.pid = self._child.pid
                else:
                    self.pid = _fork(lambda: forked(far), lifeline, settings.environment())
        finally:
            far.close()
            os.close(lifeline)

    def status(self, timeout: float = 0.0) -> int | None:
        deadline = time.monotonic() + timeout
        while self._status is None:
            try:
                pid, status = os.waitpid(self.pid, os.WNOHANG)
            except ChildProcessError:  # Someone else reaped it.
                pid, status = self.pid, 0
            if pid:
                self._status = os.waitstatus_to_exitcode(status)
                if hasattr(self, "_child"):
                    self._child.returncode = self._status
            elif time.monotonic() >= deadline:
                break
            else:
                time.sleep(0.002)
        return self._status

    def end(self, timeout: float) -> None:
        if self.status(timeout) is None:
            os.kill(self.pid, signal.SIGKILL)
            self.status(5)
        self.release()

    def release(self) -> None:
        super().release()
        self._lifeline.close()


@contextlib.contextmanager
def stop_signals_blocked() -> Iterator[None]:
    """A child inherits this mask, which covers the moments before it has its own handlers."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _fork(target: Callable[[], None], lifeline: int, environment: dict[str, str]) -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    if pid := os.fork():
        return pid
    try:
        os.environ.clear()
        os.environ.update(environment)
        set_up_worker(lifeline)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # A fork lacks OpenMP's threads, and would wait for them.
        target()
        sys.stdout.flush()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def set_up_worker(lifeline: int) -> None:
    """A worker's first act: ignore stop signals, die with the parent, and give way to it."""
    for number in STOP_SIGNALS:
        # Unlike SIG_IGN, a handler is not passed on to a simulator that the env starts.
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    # When the parent's end of the pipe closes, the kernel sends SIGIO, which ends even an env that is stuck in C.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    with contextlib.suppress(OSError):  # Without it, the worker still exits when its channel closes.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    os.set_inheritable(lifeline, False)
    # Otherwise the first worker to be woken may take the parent's core, before the parent has woken the rest.
    with contextlib.suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _disown_workers() -> None:
    # A fork that kept these ends open would keep the parent's workers alive after the parent.
    for process in _alive:
        process.release()
        process._status = 0


os.register_at_fork(after_in_child=_disown_workers)
