"""Workers that are asked together and awaited together."""

import contextlib
import math
import select
import signal
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.parallel import timeouts
from baselines_compat.parallel.timeouts import Stopwatch
from baselines_compat.support import notices
from baselines_compat.support.errors import WorkerError
from baselines_compat.vec.base import AlreadySteppingError
from baselines_compat.vec.channel import StillAtWork
from baselines_compat.vec.process import Process
from baselines_compat.vec.worker import Reply

_FINISHING_SECONDS = 0.5
_CLOSING_SECONDS = 10


class ClosedError(RuntimeError, BrokenPipeError, AssertionError):
    """stable-baselines raised the second of these, and baselines the third."""


class Pool:
    """`shares` has the env indices of each process. `timeout` is the seconds that one env may take to answer.

    Without one, the env may only be slow, so it is named after the usual timeout and given up much later.
    """

    def __init__(self, timeout: float | None) -> None:
        self._notice_after = timeouts.timeout() if timeout is None else math.inf
        self.timeout = timeouts.longest_wait(self._notice_after) if timeout is None else timeout
        self.processes: list[Process] = []
        self.shares: list[range] = []
        self._asked: list[int] = []
        self._replies: dict[int, Any] = {}
        self._poll = select.poll()
        self._worker_at: dict[int, int] = {}
        self.close = weakref.finalize(self, _close, self.processes, self._asked, self._replies)

    def add(self, process: Process, share: range) -> None:
        self._worker_at[process.channel.fileno()] = len(self.processes)
        process.channel.limit(self.timeout)
        self._poll.register(process.channel, select.POLLIN)
        self.processes.append(process)
        self.shares.append(share)

    def arrange(self) -> None:
        """Put the workers in the order of their envs, and end those that have none."""
        workers = sorted(zip(self.processes, self.shares, strict=True), key=lambda worker: worker[1].start)
        self.processes.clear()
        self.shares.clear()
        for process, share in workers:
            self._poll.unregister(process.channel)
            if share:
                self.add(process, share)
        _close([process for process, share in workers if not share], [], {})

    @property
    def busy(self) -> bool:
        return bool(self._asked)

    def check_idle(self) -> None:
        if not self.close.alive:
            raise ClosedError("This vector env is closed.")
        if self._asked:
            raise AlreadySteppingError

    def ask(self, worker: int, request: tuple, arrays: Sequence[np.ndarray] = (), plain: bool = False) -> None:
        try:
            self.processes[worker].channel.send(request, arrays, plain=plain)
        except ConnectionError:
            raise self._lost(worker) from None
        except BlockingIOError:
            raise self._hung(worker) from None
        self._asked.append(worker)

    def call(self, requests: Mapping[int, tuple]) -> list[Reply]:
        self.check_idle()
        for worker, request in requests.items():
            self.ask(worker, request)
        return self.wait()

    def wait(self) -> list[Reply]:
        """The replies, in the order asked. All are read before an env's exception is raised, so the pool works on."""
        timeouts.awaited = lambda: next(map(self._name, self._awaited()), "the workers")
        try:
            self._gather()
        finally:
            timeouts.awaited = None
        answers = [self._replies.pop(worker) for worker in self._asked]
        self._asked.clear()
        for (failure, _, _), _ in answers:
            if failure is not None:
                raise failure[0] from WorkerError(failure[1])
        return [(result, arrays) for (_, result, _), arrays in answers]

    def _gather(self) -> None:
        silence = None
        while len(self._replies) < len(self._asked):
            if ready := self._poll.poll(250):
                silence = None
                for descriptor, _ in ready:
                    self._receive(self._worker_at[descriptor])
            else:
                silence = silence or Stopwatch()
                self._check_on(self._awaited(), silence.read())

    def _awaited(self) -> list[int]:
        return [worker for worker in self._asked if worker not in self._replies]

    def _receive(self, worker: int) -> None:
        try:
            self._replies[worker] = self.processes[worker].channel.receive()
        except StillAtWork:
            pass
        except EOFError:
            raise self._lost(worker) from None
        except BlockingIOError:
            raise self._hung(worker) from None
        except Exception as error:
            failure = (error, f"the answer from {self._name(worker)} does not unpickle")
            self._replies[worker] = (failure, None, []), ()
        else:
            # Said at once, since another worker may yet fail.
            (_, _, held), _ = self._replies[worker]
            for notice in held:
                notices.say_once(notice)

    def _check_on(self, workers: list[int], waited: float) -> None:
        for worker in workers:
            # A child of the worker can hold the socket open after the worker's death.
            if self.processes[worker].status() is not None:
                raise self._lost(worker)
        if waited > self.timeout:
            raise self._hung(workers[0])
        if waited > self._notice_after:
            notices.say_once(
                f"Waited {self._notice_after:g} s for {self._name(workers[0])}. After {self.timeout:g} s, that is an "
                f"error. {timeouts.advice()}"
            )

    def _hung(self, worker: int) -> WorkerError:
        self.processes[worker].end(0)
        self.close()
        return WorkerError(f"{self._name(worker)} did not answer within {self.timeout:g} s: an env hangs.")

    def _lost(self, worker: int) -> WorkerError:
        status = self.processes[worker].status(timeout=1)
        if status is None:
            cause = "is out of reach"
        else:
            cause = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
        self.close()
        return WorkerError(f"{self._name(worker)} {cause}.")

    def _name(self, worker: int) -> str:
        share = self.shares[worker]
        envs = f"env {share[0]}" if len(share) == 1 else f"envs {share[0]} to {share[-1]}"
        return f"the worker of {envs}{self.processes[worker].place}"


def _close(processes: list[Process], asked: list[int], replies: dict[int, Any]) -> None:
    """The workers share each deadline, so that a thousand that hang take no longer than one."""
    at_work = set(asked) - set(replies)
    deadline = time.monotonic() + _FINISHING_SECONDS
    for worker, process in enumerate(processes):
        with contextlib.suppress(OSError):
            process.channel.limit(_FINISHING_SECONDS)
            if worker in at_work and not _finishes(process, deadline):
                process.end(0)
            else:
                process.channel.send(("close",))
    deadline = time.monotonic() + _CLOSING_SECONDS
    for process in processes:
        process.end(max(0.0, deadline - time.monotonic()))
    asked.clear()


def _finishes(process: Process, deadline: float) -> bool:
    """One that is still at work gets a moment to finish, so that its envs can close."""
    poll = select.poll()  # Unlike `select`, it takes descriptors above 1,023.
    poll.register(process.channel, select.POLLIN)
    if not poll.poll(max(0.0, deadline - time.monotonic()) * 1000):
        return False
    with contextlib.suppress(Exception):
        process.channel.receive()
    return True
