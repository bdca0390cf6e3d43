"""Runs that take turns on this machine's cores, under one progress bar."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from tqdm import tqdm

from baselines_compat.parallel import cores, memory
from launchers.slurm.supervisor import Ending, shell_status
from launchers.slurm.tasks import listed_gpus
from launchers.sweep import status
from launchers.sweep.run import Run

_POLL_SECONDS = 0.2
# A terminal sends these to all of a command's processes.
_TO_THE_GROUP = (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
_NAMES_A_GPU = re.compile(r"cuda:\d|^--[\w-]*gpu")


class Slot(NamedTuple):
    """What one run at a time may use. It has no GPUs where there are none to deal out."""

    cores: set[int]
    gpus: list[str]


def core_sets(runs: int, at_once: int | None, run_bytes: int) -> list[set[int]]:
    """The cores of each run that is under way. Threads change the rounding, so a run keeps its number of them."""
    own = sorted(cores.affinity())[: cores.whole_cores(cores.core_share())]
    fitting = max(memory.limit() // max(run_bytes, 1), 1)
    count = min(runs, at_once or min(len(own), fitting))
    share = max(len(own) // count, 1)
    return [{own[(slot * share + core) % len(own)] for core in range(share)} for slot in range(count)]


def _visible_gpus() -> list[str]:
    if (listed := listed_gpus()) is not None:
        return listed
    import torch  # It takes seconds.

    return [str(index) for index in range(torch.cuda.device_count())]


def slots(runs: int, at_once: int | None, run_bytes: int) -> list[Slot]:
    own_cores = core_sets(runs, at_once, run_bytes)
    count = len(own_cores)
    gpus = _visible_gpus() if count > 1 else []
    return [Slot(own, gpus[at % max(len(gpus), 1) :: count]) for at, own in enumerate(own_cores)]


def _start(run: Run, slot: Slot) -> subprocess.Popen:
    cwd, env = run.cwd_and_environment()
    # A GPU that the user has chosen must keep its number.
    if slot.gpus and not any(map(_NAMES_A_GPU.search, run.task.arguments)):
        env["CUDA_VISIBLE_DEVICES"] = ",".join(slot.gpus)
    every_core = cores.affinity()
    os.sched_setaffinity(0, slot.cores)  # The child inherits them.
    try:
        with open(run.output, "a") as output:
            command = [sys.executable, *run.command(ranks=1)]
            # In a group of its own, a run gets each signal once, from the sweep. A second could cut its saving short.
            return subprocess.Popen(
                command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, preexec_fn=os.setpgrp
            )
    finally:
        os.sched_setaffinity(0, every_core)


def _share_done(run: Run) -> float:
    reading = run.reading()
    return min(reading.steps / max(reading.total, 1), 1)


class Turns:
    def __init__(self, runs: list[Run], slots: list[Slot]) -> None:
        self._waiting = deque(runs)
        self._free = deque(slots)
        self._running: dict[subprocess.Popen, tuple[Run, Slot]] = {}
        self._ended = 0
        self.failed: list[Run] = []
        self.signal = 0
        self._received: deque[int] = deque()
        layout = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left"
        self._bar = tqdm(desc="starting", total=len(runs), bar_format=layout, smoothing=0, disable=None)

    def take(self) -> None:
        """Until all have ended or, after a signal, those under way have saved."""
        for number in (*_TO_THE_GROUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGTSTP):
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # As HUP is under nohup.
                signal.signal(number, lambda received, _: self._received.append(received))
        with self._bar:
            while self._running or (self._waiting and not self.signal):
                while self._waiting and self._free and not (self.signal or self._received):
                    self._begin(self._waiting.popleft())
                time.sleep(_POLL_SECONDS)
                while self._received:
                    self._pass_on(self._received.popleft())
                for process in [process for process in self._running if process.poll() is not None]:
                    run, slot = self._running.pop(process)
                    self._free.append(slot)
                    run.end(Ending(shell_status(process.returncode), was_terminated=bool(self.signal)))
                    self._tell_end(run)
                self._draw()

    def _begin(self, run: Run) -> None:
        if run.begin():
            slot = self._free.popleft()
            self._running[_start(run, slot)] = (run, slot)
        else:
            self._tell_end(run)

    def _pass_on(self, number: int) -> None:
        if number == signal.SIGTSTP:
            self._send(signal.SIGSTOP, os.killpg)
            signal.raise_signal(signal.SIGSTOP)
            self._send(signal.SIGCONT, os.killpg)
        else:
            self.signal = number
            self._send(number, os.killpg if number in _TO_THE_GROUP else os.kill)

    def _send(self, number: int, kill: Callable[[int, int], None]) -> None:
        for process in self._running:
            with contextlib.suppress(ProcessLookupError):
                kill(process.pid, number)

    def _tell_end(self, run: Run) -> None:
        standing = status.of_ended(run)
        self._ended += standing.state == "finished" or not self.signal
        if standing.state != "finished":
            self.failed.append(run)
        self._bar.write(f"{run.folder.name}: {standing.state}{standing.detail and '. '}{standing.detail}")
        sys.stdout.flush()

    def _draw(self) -> None:
        self._bar.n = self._ended + sum(_share_done(run) for run, _ in self._running.values())
        self._bar.set_description_str(f"{self._ended} of {self._bar.total} runs ended, {len(self._running)} running")
