"""A small process beside each rank of a spread job. It trades heartbeats, and passes signals on to rank 0.

It is not a thread of the rank, since a script can hold the interpreter's lock for minutes, and since something must
be left to kill a rank that is frozen. It runs as a script, and imports only the standard library.
"""

import contextlib
import math
import os
import select
import signal
import sys
import time
from typing import NoReturn

LEADER = "leader"
BEAT_SECONDS = 0.5
# Missed beats are counted, and not seconds, so that a job that is suspended as a whole finds nobody late.
MISSED_BEATS = 12
# A signal that several ranks get within this time is one signal.
_SAME_SIGNAL_SECONDS = 3
_BEAT = b"\0"  # Any other byte is the number of a signal.
_RANK = 0  # The descriptor on which the rank reports its signals, and which closes when it ends.


class Watchdog:
    """`peers` has the name of the rank at each descriptor: every host for rank 0, and rank 0 for a host."""

    def __init__(self, leads: bool, pid: int, peers: dict[int, str]) -> None:
        self._leads, self._pid, self._peers = leads, pid, peers
        self._missed = dict.fromkeys(peers, 0)
        self._relayed: dict[int, float] = {}  # When a host had each signal that is not yet passed on.
        self._had: dict[int, float] = {}  # When rank 0 last had each signal.

    def run(self) -> NoReturn:
        poll = select.poll()
        for descriptor in (_RANK, *self._peers):
            poll.register(descriptor, select.POLLIN)
        due = 0.0
        while True:
            for descriptor, _ in poll.poll(max(0.0, due - time.monotonic()) * 1000):
                self._hear(descriptor)
            if time.monotonic() >= due:
                due = time.monotonic() + BEAT_SECONDS
                if not self._rank_is_stopped():
                    self._beat()
                    self._pass_signals_on()

    def _hear(self, descriptor: int) -> None:
        try:
            data = os.read(descriptor, 1024)
        except OSError:
            data = b""
        if not data:
            self._part_from(descriptor)
        numbers = data.replace(_BEAT, b"")
        if descriptor != _RANK:
            self._missed[descriptor] = 0
            self._relayed = dict.fromkeys(numbers, time.monotonic()) | self._relayed
        elif self._leads:
            self._had |= dict.fromkeys(numbers, time.monotonic())
        else:
            self._send(numbers)

    def _part_from(self, descriptor: int) -> NoReturn:
        if descriptor != _RANK:
            if self._rank_is_stopped():
                self._kill_rank()
            if self._leads:
                self._kill_rank(f"{self._peers[descriptor]} has died")
        os._exit(0)

    def _beat(self) -> None:
        self._send(_BEAT)
        for descriptor, name in self._peers.items():
            self._missed[descriptor] += 1
            if self._missed[descriptor] > MISSED_BEATS:
                self._kill_rank(f"{name} is frozen or cut off: it was silent for {MISSED_BEATS * BEAT_SECONDS:g} s")

    def _send(self, data: bytes) -> None:
        for descriptor in self._peers:
            with contextlib.suppress(OSError):  # The next read finds the line closed.
                os.write(descriptor, data)

    def _pass_signals_on(self) -> None:
        now = time.monotonic()
        for number, when in list(self._relayed.items()):
            # The wait lets rank 0's own copy of the signal arrive, if there is one.
            if now - when >= BEAT_SECONDS:
                del self._relayed[number]
                if when - self._had.get(number, -math.inf) > _SAME_SIGNAL_SECONDS:
                    self._signal_rank(number)

    def _rank_is_stopped(self) -> bool:
        try:
            with open(f"/proc/{self._pid}/stat", "rb") as file:
                return file.read().rpartition(b")")[2].split()[0] == b"T"
        except OSError:
            return False

    def _signal_rank(self, number: int) -> None:
        # Once the rank has ended, its id may be another process's.
        if os.getppid() == self._pid:
            os.kill(self._pid, number)

    def _kill_rank(self, reason: str = "") -> NoReturn:
        if reason:
            with contextlib.suppress(OSError):
                os.write(2, f"baselines-compat: {reason}. Ending the job.\n".encode())
        self._signal_rank(signal.SIGKILL)
        os._exit(1)


if __name__ == "__main__":
    role, pid, *lines = sys.argv[1:]
    Watchdog(role == LEADER, int(pid), {int(line.partition(":")[0]): line.partition(":")[2] for line in lines}).run()
