"""Heartbeats between the ranks of an MPI job, so that no rank waits for ever, and so that a wait names its cause.

Each rank has a thread that trades a beat with rank 0's. A time limit on collectives would not do, since it cannot tell
a rank that is frozen from one that is busy with slow envs.

They begin when a launcher starts, or a script makes its first shared model, and need `MPI_THREAD_MULTIPLE`. They also
carry TERM and INT to a rank that missed the signal. Compiled code that hangs with the GIL freezes its process, so a
lone process that steps such an env itself needs KILL.
"""

import atexit
import os
import socket
import threading
import time
from typing import Any, NamedTuple

from baselines_compat.parallel import failure, library, timeouts
from baselines_compat.parallel.timeouts import Stopwatch
from baselines_compat.support import notices

_BEAT_SECONDS = 0.5
_MARGIN_SECONDS = 10  # An env's own timeout comes first, since it knows more.
_MOST_NAMED = 8


class Alert(NamedTuple):
    """A signal that has told a rank to stop at once."""

    epoch: int = 0  # The collectives that the rank had entered when it last forgot its alerts.
    signal: int = 0


class Beat(NamedTuple):
    host: str
    timeout: float
    collectives: int = 0  # Those that the rank has entered.
    waited: float = 0.0  # The seconds that it has spent in the last, if it is still there.
    whereabouts: str = ""
    alert: Alert = Alert()
    has_left: bool = False
    all_have_left: bool = False
    is_last: bool = False
    absent: str = ""  # From rank 0: the ranks that the others wait for.
    notices: tuple[str, ...] = ()  # New ones, for rank 0 to say.


class Heartbeats:
    """All ranks make theirs together. `comm` is a communicator of all ranks that nothing else uses."""

    def __init__(self, comm: Any) -> None:
        self.collectives = 0
        self.is_waiting = False
        self._alert = Alert()
        self._comm = comm
        self._rank = comm.Get_rank()
        peers = range(1, comm.Get_size()) if self._rank == 0 else [0]
        first = comm.allgather(Beat(socket.gethostname(), timeouts.timeout()))
        self._beats = {rank: first[rank] for rank in [self._rank, *peers]}
        self._silences = {peer: Stopwatch() for peer in peers}
        self._wait = Stopwatch()
        self._sending: list[Any] = []
        self._leaving = threading.Event()
        self._pid = os.getpid()
        if self._rank:
            notices.hold()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        # MPI deletes this attribute first when it is finalised, but at Python's exit that comes too late.
        own = library.load().COMM_SELF
        own.Set_attr(own.Create_keyval(delete_fn=lambda *_: self._leave()), True)
        atexit.register(self._leave)

    def share_alert(self, signal: int) -> int:
        self._alert = self._alert._replace(signal=signal)
        return self._any_alert().signal

    def forget_alerts(self) -> None:
        """Beats tell of an alert for a second after the ranks have dealt with it."""
        self._alert = Alert(epoch=self.collectives)

    def _any_alert(self) -> Alert:
        """This rank's, or else another's."""
        others = [self._beats[peer].alert for peer in self._silences]
        recent = [alert for alert in others if alert.epoch >= self._alert.epoch]
        return next((alert for alert in [self._alert, *recent] if alert.signal), Alert())

    def absent(self) -> str:
        """The ranks that have not come to this one's collective."""
        if self._rank:
            leader = self._beats[0]
            return self._name([0]) if leader.collectives < self.collectives else leader.absent or "the other ranks"
        return self._name(self._behind()) or "the other ranks"

    def _run(self) -> None:
        while not self._leaving.wait(_BEAT_SECONDS):
            self._beat()

    def _leave(self) -> None:
        """Beat on until all ranks have left. Open MPI 4's mpirun can hang if a job aborts while one is finalising."""
        if self._leaving.is_set() or os.getpid() != self._pid:
            return
        self._leaving.set()
        self._thread.join()
        beat_due = 0.0
        while not self._all_have_left():
            if time.monotonic() > beat_due:
                self._beat()
                beat_due = time.monotonic() + _BEAT_SECONDS
            time.sleep(0.01)
            self._listen()
        # No beat may be left on its way when MPI ends. Rank 0's comes last of all, and lets the others finalise.
        leaving = self._own_beat()._replace(all_have_left=True)
        self._send(leaving._replace(is_last=self._rank != 0))
        while not all(self._beats[peer].is_last for peer in self._silences):
            time.sleep(0.001)
            self._listen()
            self._check_silences()
        if self._rank == 0:
            self._send(leaving._replace(is_last=True))
        library.load().Request.waitall(self._sending)
        notices.release()

    def _all_have_left(self) -> bool:
        return self._beats[0].all_have_left if self._rank else all(beat.has_left for beat in self._beats.values())

    def _beat(self) -> None:
        self._listen()
        own = self._beats[self._rank] = self._own_beat()
        if self._rank == 0:
            own = own._replace(alert=self._any_alert(), absent=self._name(self._behind()))
        self._send(own)
        self._check_silences()
        if self._rank == 0:
            self._check_waits()

    def _send(self, beat: Beat) -> None:
        beat = beat._replace(notices=tuple(notices.take_held()))
        self._sending = [request for request in self._sending if not request.Test()]
        self._sending += [self._comm.isend(beat, peer) for peer in self._silences]

    def _own_beat(self) -> Beat:
        collectives = self.collectives
        if not self.is_waiting or collectives != self._beats[self._rank].collectives:
            self._wait.reset()
        whereabouts = "" if self.is_waiting else timeouts.whereabouts()
        timeout, has_left = timeouts.timeout(), self._leaving.is_set()
        return Beat(socket.gethostname(), timeout, collectives, self._wait.read(), whereabouts, self._alert, has_left)

    def _listen(self) -> None:
        status = library.load().Status()
        while message := self._comm.improbe(status=status):
            beat = self._beats[status.Get_source()] = message.recv()
            self._silences[status.Get_source()].reset()
            for notice in beat.notices:
                notices.say_once(notice)

    def _check_silences(self) -> None:
        # All others notice a frozen rank 0. They take turns, so that few say so.
        margin = _MARGIN_SECONDS + min(self._rank, _MARGIN_SECONDS)
        silences = {peer: watch.read() for peer, watch in self._silences.items() if not self._beats[peer].is_last}
        if late := [peer for peer, seconds in silences.items() if seconds > self._beats[peer].timeout + margin]:
            seconds = silences[late[0]]
            silent = [peer for peer in silences if silences[peer] > seconds - _MARGIN_SECONDS / 2]
            reason = f"{self._name(silent)} gave no sign of life for {seconds:.0f} s: frozen, or cut off"
            failure.give_up(reason, timeouts.advice())

    def _check_waits(self) -> None:
        waiter = max(self._beats, key=lambda rank: self._beats[rank].waited)
        beat = self._beats[waiter]
        behind = [rank for rank, other in self._beats.items() if other.collectives < beat.collectives]
        if not (beat.waited and behind):
            return
        if gone := [rank for rank in behind if self._beats[rank].has_left]:
            failure.give_up(f"rank {waiter} waits for {self._name(gone)}, which has ended")
        longest = timeouts.longest_wait(beat.timeout)
        busy = f"{self._name(behind)}, busy with {self._beats[behind[0]].whereabouts}"
        if beat.waited > longest:
            failure.give_up(f"rank {waiter} has waited {longest:g} s for {busy}", timeouts.advice())
        if beat.waited > beat.timeout + 2 * _MARGIN_SECONDS:
            notices.say_once(
                f"A rank has waited over {beat.timeout:g} s for {self._name(behind)}. After {longest:g} s the job ends."
            )

    def _behind(self) -> list[int]:
        furthest = max(self.collectives, *(beat.collectives for beat in self._beats.values()))
        return [rank for rank, beat in self._beats.items() if beat.collectives < furthest]

    def _name(self, ranks: list[int]) -> str:
        names = ", ".join(f"rank {rank} on {self._beats[rank].host}" for rank in ranks[:_MOST_NAMED])
        return names + (f" and {len(ranks) - _MOST_NAMED} more" if len(ranks) > _MOST_NAMED else "")
