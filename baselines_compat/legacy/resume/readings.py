"""What a script reads from outside: clocks, ids, temporary names and entropy."""

import random
from pathlib import Path
from typing import Any

import numpy as np

State = dict[str, Any]


class Readings:
    """`folder` is the script's checkpoint folder. `is_late` means that the script is already running."""

    def __init__(self, folder: Path, rank: int, entropy: int, is_late: bool) -> None:
        self._seeds = None if is_late else np.random.SeedSequence([entropy, rank])

    def begin(self) -> None:
        """A script that draws its own seed or settings must draw the same ones each time."""
        if self._seeds:
            python_seed, *numpy_seed = self._seeds.generate_state(5).tolist()
            random.seed(python_seed)
            np.random.seed(numpy_seed)

    def mark(self, name: str) -> None:
        """A stretch of the way begins, which has this name at each start of the script."""

    def capture(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        """At a jump."""

    def caught_up(self) -> None:
        """New work begins."""
