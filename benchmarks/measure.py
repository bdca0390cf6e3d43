"""A measurement in a process of its own, in our Python or a peer's. The old stack's Python runs this file too."""

from __future__ import annotations

import ast
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).parent.parent
CORES = len(os.sched_getaffinity(0))
ONE_CORE = ("taskset", "-c", min(os.sched_getaffinity(0)))
PYTHONS = {"ours": sys.executable, "peers": None, "old": None}
GOES_ON, ENDS = "A figure, with more to come:", "The last figure:"
_running: set[Process] = set()


def calling(function: Callable, *args: object) -> list[str]:
    """The arguments with which Python runs a function, and prints its figure."""
    return ["-m", __name__, function.__module__, function.__name__, repr(args)]


class Process:
    """Gives the next figure of a function that runs in another process. Its arguments must be literals.

    A function that returns its figure gets a new process in each round. One that calls `hand_in` keeps its process,
    and so pays for its start only once.
    """

    def __init__(self, python: Sequence, function: Callable, args: tuple) -> None:
        self._command = [*python, *calling(function, *args)]
        self._child: subprocess.Popen | None = None

    def __call__(self, task: str = "") -> float:
        if self._child is None:
            _running.add(self)
            self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors}
            self._child = subprocess.Popen([*map(str, self._command)], cwd=ROOT, text=True, **streams)
        else:
            print(task, file=self._child.stdin, flush=True)
        for line in self._child.stdout:
            if line.startswith(ENDS):
                self.close()
            if line.startswith((GOES_ON, ENDS)):
                return float(line.split()[-1])
        self._errors.seek(0)
        sys.exit(f"{self._errors.read()}\nThis gave no figure: {self._command}")

    def doing(self, task: str) -> Callable[[], float]:
        """One of the tasks of a function that calls `serve`. They share the process."""

        def measure() -> float:
            if self._child is None:
                self()
            return self(task)

        return measure

    def close(self) -> None:
        if self._child is not None:
            _running.remove(self)
            self._child.communicate()
            self._errors.close()
            self._child = None


def close_all() -> None:
    for process in list(_running):
        process.close()


def ours(function: Callable, *args: object, under: Sequence = ()) -> Process:
    """`under` is the start of the command, such as `ONE_CORE`."""
    return Process([*under, PYTHONS["ours"]], function, args)


def theirs(function: Callable, *args: object, under: Sequence = ()) -> Process:
    return Process([*under, PYTHONS["peers"]], function, args)


def old(function: Callable, *args: object, under: Sequence = ()) -> Process | None:
    """Without `--old`, a row has no peer."""
    return PYTHONS["old"] and Process([*under, PYTHONS["old"]], function, args)


def hand_in(figure: float) -> str:
    """Give this round's figure, and sleep until the next round. After the last round, the process exits."""
    print(f"\n{GOES_ON} {figure}", flush=True)
    return (sys.stdin.readline() or sys.exit()).strip()


def serve(tasks: dict[str, Callable[[], object]]) -> None:
    """Hand in the milliseconds of CPU that a call takes, for each task that is asked for. Quick ones are repeated."""
    task, warm = hand_in(0), set()
    while True:
        if task not in warm:
            warm.add(task)
            tasks[task]()  # It may import a library.
        once = seconds(tasks[task], clock=time.process_time)
        times = int(0.1 / once)
        task = hand_in(1000 * (seconds(tasks[task], times, time.process_time) if times else once))


def seconds(work: Callable[[], object], times: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    """The mean time of a call."""
    start = clock()
    for _ in range(times):
        work()
    return (clock() - start) / times


def output(*command: object, **options: object) -> str:
    done = subprocess.run([*map(str, command)], input="", capture_output=True, text=True, **{"cwd": ROOT, **options})
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def figure(*command: object, **options: object) -> float:
    """The last word that a command prints."""
    return float(output(*command, **options).split()[-1])


def has_gpu() -> bool:
    return bool(figure(sys.executable, "-c", "import torch; print(int(torch.cuda.is_available()))"))


if __name__ == "__main__":
    module, name, arguments = sys.argv[1:]
    result = getattr(importlib.import_module(module), name)(*ast.literal_eval(arguments))
    print(f"\n{ENDS} {result}", flush=True)
