"""The readings that are taken while a worker makes its envs. Each env has its own, whichever worker holds it.

Later entropy is real: no checkpoint counts a worker's draws, so a resumed env would get the same ones twice.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from baselines_compat.legacy.resume import inputs
from baselines_compat.legacy.resume.readings import callers, clocks, identity, installing, record
from baselines_compat.legacy.resume.readings.record import Record
from baselines_compat.vec.inheritance import Making


class Replaying(Making):
    """`latest` are the script's clocks at its last checkpoint, from which the workers' go on."""

    def __init__(self, latest: clocks.Times | None) -> None:
        parent = record.current
        site = callers.site("workers", callers.caller())
        self._salt = parent.draw(site, 16).hex() if site else None
        # The parent's record holds this very dict, and so what `take` adds.
        self._records: dict[str, Any] = parent.take(site, {}) if site else {}
        self._shared = {name: value for name, value in parent.constants.items() if name.startswith(("host", "SLURM"))}
        self._real_pids, self._acted_on = dict(identity.real_pids), identity.acted_on()
        self._clocks = clocks.read_all()
        self._lead = max(0, latest["time"] - self._clocks["time"]) if latest else 0
        self._made: dict[str, Any] = {}

    @contextlib.contextmanager
    def around(self, index: int) -> Iterator[None]:
        if self._salt is None:
            yield
            return
        own = Record(**self._records.get(str(index), {"salt": f"{self._salt} {index}", "constants": {**self._shared}}))
        installing.use(own)
        inputs.watch_files()
        identity.real_pids.update(self._real_pids)
        identity.acted_on_by_parent.update(self._acted_on)
        clocks.set_to(self._clocks)
        try:
            yield
        finally:
            own.close()
        self._made[str(index)] = own.to_data()
        self._clocks = clocks.read_all()
        clocks.set_to({name: now + self._lead * (name != "process_time") for name, now in self._clocks.items()})

    def notes(self) -> tuple[dict[str, Any], inputs.Read]:
        return self._made, inputs.read_here()

    def take(self, notes: tuple[dict[str, Any], inputs.Read]) -> None:
        self._records.update(notes[0])
        inputs.add(notes[1])
