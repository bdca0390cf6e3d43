"""The workers that a script starts by itself, and commands over a `multiprocessing.Pipe`.

Each gets a second pipe, its *line*, which it answers only while it waits in `recv` with no command left to read.
So an answer shows that it is at rest, and nothing of ours ever goes over the script's own pipes.
"""

import contextlib
import fcntl
import functools
import multiprocessing.connection
import os
import select
import signal
import sys
import termios
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any, NamedTuple, Protocol

from baselines_compat.checkpoints.objects import answers
from baselines_compat.support import audit
from baselines_compat.support.frames import outwards

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)
_PATIENCE_SECONDS = 60  # For a worker to start, or to end its work. It is spent only once on one that does neither.
_AFTER_ANSWER_SECONDS = 2  # One that has spoken and still does not rest is working on its own.
_pipe, _start, _join, _recv = multiprocessing.connection.Pipe, BaseProcess.start, BaseProcess.join, Connection.recv
_peers: "weakref.WeakKeyDictionary[Connection, Callable[[], Connection | None]]" = weakref.WeakKeyDictionary()
workers: "list[Worker]" = []


class Guest(Protocol):
    """It is made in the main process, and goes to one worker, where the requests are its methods."""

    def arrive(self) -> None: ...

    def wait_in(self, frames: list[FrameType]) -> None: ...

    def actors(self) -> list[str]: ...


class Rest(NamedTuple):
    """How a worker waits."""

    end: int  # Which of those that it was handed.
    commands: int  # How many it has had.
    place: list[tuple[str, int]]


def is_known(end: Connection) -> bool:
    return end in _peers


def has_unread(end: Connection | None) -> bool:
    if end is None or end.closed or not end.readable:
        return False
    return any(fcntl.ioctl(vars(end)["_handle"], termios.FIONREAD, bytes(4)))


def _is_hung_up(line: Connection, timeout: int | None) -> bool:
    if line.closed:
        return True
    poll = select.poll()
    poll.register(line, select.POLLHUP)
    return bool(poll.poll(timeout))


class Worker:
    """As the main process sees it."""

    def __init__(self, process: BaseProcess, line: Connection, handed: list[Connection], guest: Any) -> None:
        self.process, self.line, self.guest = process, line, guest
        self.is_restless = self.is_released = False
        self._peers = [_peers[end] for end in handed]
        self._answers = [_peers[end] for end in handed if _peers[end]() not in handed]
        self._handed = weakref.WeakSet(handed)
        self._last_rest: Rest | None = None
        self._is_asked = False

    @property
    def pid(self) -> int | None:
        """`Process.pid` fails once the script has closed that."""
        return getattr(vars(self.process)["_popen"], "pid", None)

    def end_of(self, rest: Rest) -> Connection | None:
        """The script's end of the pipe on which it waits."""
        return self._peers[rest.end]()

    def rest(self, deadline: float) -> Rest | None:
        try:
            # An answer that comes too late says nothing about the present.
            if self._is_asked and not self._answer(deadline):
                return None
            self.line.send(())
            self._is_asked = True
            rest = self._answer(deadline)
            while rest and self._take_answer():
                pass
        except (EOFError, OSError):
            self.line.close()
            return None
        end = self.end_of(rest) if rest else None
        return None if end is None or has_unread(end) or self._has_spoken() else rest

    def _has_spoken(self) -> bool:
        return any(has_unread(end()) for end in self._answers)

    def _answer(self, deadline: float) -> Rest | None:
        while not self.line.poll(0.02):
            self.is_restless |= time.monotonic() > deadline
            if self.is_restless:
                return None
            if self._take_answer():  # A large one keeps the worker in `send`.
                deadline = min(deadline, time.monotonic() + _AFTER_ANSWER_SECONDS)
            elif self._has_spoken() and (self._own_end() is None or self.guest.actors()):
                return None
        self._is_asked = self.is_restless = False
        self._last_rest = self.line.recv()
        return self._last_rest

    def _own_end(self) -> Connection | None:
        """The one on which the script both commands and reads this worker, if that is known."""
        ends = [self.end_of(self._last_rest)] if self._last_rest else [peer() for peer in self._peers]
        ends = [end for end in ends if end and not end.closed and end.readable and end.writable]
        is_sole = len(ends) == 1 and not any(ends[0] in other._handed for other in workers if other is not self)
        return ends[0] if is_sole else None

    def _take_answer(self) -> bool:
        """Not while there are actors, since one of them may be about to read it."""
        if (end := self._own_end()) is None or not has_unread(end) or self.guest.actors():
            return False
        answers.take_one(end)
        return True

    def has_ended_well(self) -> bool:
        """Not if someone else has killed it."""
        if self.line.closed and not self.is_released:
            with contextlib.suppress(ValueError):  # The script has closed the `Process`.
                self.process.join(1)
                return self.process.exitcode == 0
        return self.line.closed

    def release(self) -> None:
        """From now on, signals do to it what they would have."""
        self.is_released = True
        with contextlib.suppress(OSError):
            self.line.send(None)
        self.line.close()


def at_rest() -> dict[Worker, Rest]:
    """Waits for those that are still starting or working, and takes their unread answers."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    rests = {worker: worker.rest(deadline) for worker in workers}
    _drop_ended()
    return {worker: rest for worker, rest in rests.items() if rest}


def ask(requests: Mapping[Worker, tuple]) -> list[Any]:
    """Each is the name of a guest's method, and its arguments. The workers must be at rest."""
    for worker, request in requests.items():
        worker.line.send(request)
    replies = [worker.line.recv() for worker in requests]
    for _, error in replies:
        if error:
            raise error
    return [result for result, _ in replies]


class _Inside:
    """The worker's own side."""

    def __init__(self, line: Connection, handed: list[Connection], guest: Guest) -> None:
        self._line, self._handed, self._guest = line, handed, guest
        self._commands = 0

    def bootstrap(self, process: Any, parent_sentinel: int | None = None) -> int:
        del process._bootstrap
        self._thread = threading.get_ident()
        _peers.update(dict.fromkeys(self._handed, lambda: None))
        self._put_off: set[int] = set()
        self._handlers: dict[int, Any] = {number: signal.signal(number, self._on_stop) for number in _STOPS}
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1])
        os.register_at_fork(after_in_child=self._line.close)
        Connection.recv = lambda end: self._recv(end)  # type: ignore[method-assign, assignment, arg-type]
        self._guest.arrive()
        return process._bootstrap(parent_sentinel)

    def _on_stop(self, number: int, frame: FrameType | None) -> None:
        """SLURM and the terminal signal every process. The signal waits until the main one has saved and left."""
        if _is_hung_up(self._line, 0):
            signal.signal(number, self._handlers[number] or signal.SIG_DFL)
            signal.raise_signal(number)
        elif number not in self._put_off:
            self._put_off.add(number)
            threading.Thread(target=self._stop_later, args=[number], daemon=True).start()

    def _stop_later(self, number: int) -> None:
        _is_hung_up(self._line, None)
        signal.pthread_kill(self._thread, number)

    def _recv(self, end: Connection) -> Any:
        if end in self._handed and threading.get_ident() == self._thread and not self._line.closed:
            poll = select.poll()
            poll.register(end, select.POLLIN)
            poll.register(self._line, select.POLLIN)
            while not self._line.closed and end.fileno() not in dict(poll.poll()):
                self._answer(end)
            self._commands += 1
        return _recv(end)

    def _answer(self, end: Connection) -> None:
        try:
            request = _recv(self._line)
        except (EOFError, OSError):
            os._exit(1)  # The main process is gone. A fork may hold both ends of its pipe, and would wait for ever.
        if request is None:
            return self._line.close()
        frames = list(outwards(sys._getframe(3), until=_is_start_of_worker))
        if request:
            answer: tuple = self._serve(frames, *request)
        else:
            place = [(frame.f_code.co_name, frame.f_lineno) for frame in frames]
            answer = Rest(self._handed.index(end), self._commands, place)
        with contextlib.suppress(OSError):
            self._line.send(answer)

    def _serve(self, frames: list[FrameType], method: str, *arguments: Any) -> tuple[Any, Exception | None]:
        try:
            self._guest.wait_in(frames)
            return getattr(self._guest, method)(*arguments), None
        except OSError as error:
            return None, error
        except Exception:
            return None, RuntimeError(f"In a worker:\n{traceback.format_exc()}")


def _is_start_of_worker(frame: FrameType) -> bool:
    """Above it, a fork has the frames of its parent."""
    return frame.f_globals.get("__name__") == BaseProcess.__module__


def _ends_in(values: Iterable[Any], depth: int = 3) -> Iterator[Connection]:
    for value in values:
        if type(value) is Connection and is_known(value) and not value.closed:
            yield value
        elif depth and type(value) in (tuple, list, dict):
            yield from _ends_in(value.values() if type(value) is dict else value, depth - 1)


def _noted_pipe(duplex: bool = True) -> tuple[Connection, Connection]:
    one, other = _pipe(duplex)
    _peers[one], _peers[other] = weakref.ref(other), weakref.ref(one)
    return one, other


def _on_kill(event: str, arguments: tuple) -> None:
    """The script's own signals are not put off. `Process.terminate` comes here too."""
    pid, number = arguments
    if number in _STOPS:
        _release(pid)


@functools.wraps(_join)
def _releasing_join(process: BaseProcess, timeout: float | None = None) -> None:
    """A worker that has put off a signal would otherwise wait for the script, and the script for it."""
    if timeout is None:
        _release(process.pid)
    _join(process, timeout)


def _release(pid: int | None) -> None:
    for worker in workers:
        if worker.pid == pid:
            worker.release()


def _drop_ended() -> None:
    for worker in workers:
        if _is_hung_up(worker.line, 0):
            worker.line.close()
    workers[:] = [worker for worker in workers if not worker.line.closed]


def _forget_workers() -> None:
    while workers:
        workers.pop().line.close()


@functools.cache
def watch(new_guest: Callable[[], Guest]) -> None:
    """From now on, each `Process` of this one's that is handed a pipe to read is a `Worker`."""
    main = os.getpid()

    @functools.wraps(_start)
    def start(process: Any) -> None:
        handed = list(_ends_in(vars(process).values())) if os.getpid() == main else []
        if not any(end.readable for end in handed):
            return _start(process)
        _drop_ended()
        near, far = _pipe()
        guest = new_guest()
        workers.append(Worker(process, near, handed, guest))
        process._bootstrap = functools.partial(_Inside(far, handed, guest).bootstrap, process)
        # A fresh interpreter inherits the mask. USR1 would end it while it starts, or end the fork server.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        try:
            _start(process)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            del process._bootstrap
            far.close()

    BaseProcess.start = start  # type: ignore[method-assign, assignment]
    BaseProcess.join = _releasing_join  # type: ignore[method-assign, assignment]
    multiprocessing.connection.Pipe = _noted_pipe  # type: ignore[assignment]
    answers.install()
    audit.listen(_on_kill, "os.kill")
    os.register_at_fork(after_in_child=_forget_workers)
