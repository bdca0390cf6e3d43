"""Workers that are asked together and awaited together."""

import contextlib
import select
import signal
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat import notices
from baselines_compat.vec.base import AlreadySteppingError
from baselines_compat.vec.process import Process
from baselines_compat.vec.worker import Reply, WorkerError

_CLOSING_SECONDS = 10


class Pool:
    """`shares` has the env indices of each process. `timeout` is how long an answer may take, in seconds."""

    def __init__(self, timeout: float | None) -> None:
        self.timeout = timeout
        self.processes: list[Process] = []
        self.shares: list[range] = []
        self._asked: list[int] = []
        self._replies: dict[int, Any] = {}
        self._poll = select.poll()
        self._worker_at: dict[int, int] = {}
        self.close = weakref.finalize(self, _close, self.processes, self._asked)

    def add(self, process: Process, share: range) -> None:
        self._worker_at[process.channel.fileno()] = len(self.processes)
        self._poll.register(process.channel, select.POLLIN)
        self.processes.append(process)
        self.shares.append(share)

    @property
    def busy(self) -> bool:
        return bool(self._asked)

    def check_idle(self) -> None:
        if not self.close.alive:
            raise RuntimeError("This vector env is closed.")
        if self._asked:
            raise AlreadySteppingError

    def ask(self, worker: int, request: tuple, arrays: Sequence[np.ndarray] = (), plain: bool = False) -> None:
        try:
            self.processes[worker].channel.send(request, arrays, plain=plain)
        except ConnectionError:
            raise self._lost(worker) from None
        self._asked.append(worker)

    def call(self, requests: Mapping[int, tuple]) -> list[Reply]:
        self.check_idle()
        for worker, request in requests.items():
            self.ask(worker, request)
        return self.wait()

    def wait(self) -> list[Reply]:
        """The replies, in the order asked. All are read before an env's exception is raised, so the pool works on."""
        start, replies = time.monotonic(), self._replies
        while len(replies) < len(self._asked):
            ready = self._poll.poll(250)
            for descriptor, _ in ready:
                worker = self._worker_at[descriptor]
                replies[worker] = self._receive(worker)
            if not ready:
                self._check_on([worker for worker in self._asked if worker not in replies], time.monotonic() - start)
        answers = [replies.pop(worker) for worker in self._asked]
        self._asked.clear()
        for (failure, _, news), _ in answers:
            for notice in news:
                notices.say_once(notice)
            if failure is not None:
                raise failure[0] from WorkerError(failure[1])
        return [(result, arrays) for (_, result, _), arrays in answers]

    def _receive(self, worker: int) -> Any:
        try:
            return self.processes[worker].channel.receive()
        except EOFError:
            raise self._lost(worker) from None
        except Exception as error:
            return ((error, f"the answer from {self._name(worker)} does not unpickle"), None, []), ()

    def _check_on(self, workers: list[int], waited: float) -> None:
        for worker in workers:
            # A child of the worker can hold the socket open after the worker's death.
            if self.processes[worker].status() is not None:
                raise self._lost(worker)
        if self.timeout is not None and waited > self.timeout:
            self.close()
            raise WorkerError(f"{self._name(workers[0])} did not answer within {self.timeout:g} s: an env hangs.")

    def _lost(self, worker: int) -> WorkerError:
        status = self.processes[worker].status(patience=1)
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


def _close(processes: list[Process], asked: list[int]) -> None:
    for worker, process in enumerate(processes):
        with contextlib.suppress(OSError):
            # One that is still at work gets a moment to finish, so that its envs can close.
            if worker in asked and process.status() is None:
                if not select.select([process.channel], [], [], 0.5)[0]:
                    process.end(0)
                    continue
                with contextlib.suppress(Exception):
                    process.channel.receive()
            process.channel.send(("close",))
    for process in processes:
        process.end(_CLOSING_SECONDS)
    asked.clear()
