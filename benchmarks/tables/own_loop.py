"""What a script with its own loop waits for, beside gymnasium without the era, and beside the old stack."""

import subprocess
import tempfile
from functools import partial

from benchmarks.measure import PYTHONS, ROOT
from benchmarks.table import Row, Table


class Stack:
    """One process answers for all the cases, since a start takes far longer than a case."""

    def __init__(self, python: str, *flags: str) -> None:
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors}
        self._child = subprocess.Popen([python, ROOT / "benchmarks/own_loop_script.py", *flags], text=True, **streams)
        self.cases = self._answer().split("\t")

    def _answer(self) -> str:
        if not (line := self._child.stdout.readline()):
            self._errors.seek(0)
            raise SystemExit(self._errors.read())
        return line.strip()

    def speed(self, case: str) -> float:
        print(case, file=self._child.stdin, flush=True)
        return float(self._answer())


def tables():
    ours, peers = Stack(PYTHONS["ours"]), {"gymnasium, no era": Stack(PYTHONS["ours"], "--today")}
    if PYTHONS["old"]:
        peers["Old stack"] = Stack(PYTHONS["old"])
    for name, peer in peers.items():
        shared = [case for case in peer.cases if case in ours.cases]
        rows = [Row(case, partial(ours.speed, case), partial(peer.speed, case)) for case in shared]
        yield Table("Own loops", name, rows, unit="calls a ms", rounds=5)
