"""What a script reads from outside: clocks, ids, temporary names and entropy.

A script that runs again gets what it got the first time. So a dated folder keeps its name, a seed from the clock is the
same, and an unseeded script reaches each resume point in the same state. Libraries go on seeing the real values.
"""

import contextlib
import functools
import random
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.legacy.resume.readings import clocks, entropy, installing, record, workers
from baselines_compat.legacy.resume.readings.record import Record
from baselines_compat.support import archive
from baselines_compat.vec import inheritance

State = dict[str, Any]
_KIND = "readings"
_VERSION = 1


class Readings:
    """`folder` is the script's checkpoint folder, and `entropy` the number that was drawn for it.

    `is_late` means that the script is already running. It then keeps the real readings, which fit those that it has.
    """

    def __init__(self, folder: Path, rank: int, entropy: int, is_late: bool) -> None:
        self.are_replayed = not is_late
        self._seeds = np.random.SeedSequence([entropy, rank])
        self._name = f"readings-{rank}.zip"
        self._record = Record(f"{entropy} {rank}")
        self.has_earlier = False  # Whether an earlier start's readings are there, and are replayed.
        with contextlib.suppress(FileNotFoundError, archive.DamagedFile):
            stored = archive.read(folder / self._name, _KIND, _VERSION)["record"]
            # A start that left no checkpoint had other entropy, and is forgotten.
            if stored["salt"] == self._record.salt:
                self._record, self.has_earlier = Record(**stored), self.are_replayed

    def begin(self) -> None:
        """Before the script's first line."""
        if not self.are_replayed:
            return
        installing.use(self._record)
        latest = self._record.constants.get("latest clocks")
        clocks.set_to(self._record.constant("first clocks", clocks.read_all()))
        inheritance.new_making = functools.partial(workers.Replaying, latest)
        python_seed, *numpy_seed = self._seeds.generate_state(5).tolist()
        random.seed(python_seed)
        np.random.seed(numpy_seed)
        entropy.seed_loaded_torch()

    def mark(self, point: str, turn: int = 0) -> None:
        """A stretch of the way begins: at a checkpoint of `point` that has been written, or at the point's end."""
        self._record.mark(point, turn)

    def capture(self) -> State:
        return {"counts": self._record.counts(), "clocks": clocks.read_all()} if self.are_replayed else {}

    def save(self, folder: Path) -> None:
        """A checkpoint is about to be written, which needs the readings that came before it."""
        if self.are_replayed:
            self._record.constants["latest clocks"] = clocks.read_all()
            archive.write(folder / self._name, _KIND, _VERSION, {"record": self._record.to_data()})

    def restore(self, state: State) -> None:
        """At a jump. The script's clocks go on from the checkpoint, and so leave out the time since."""
        if state and self.are_replayed:
            self._record.set_counts(state["counts"])
            clocks.set_to(state["clocks"])

    def caught_up(self) -> None:
        """New work begins, so no more values will be compared."""
        record.forget_unreplayed()
