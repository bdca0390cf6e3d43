"""The process-wide random streams."""

import random
import sys
from collections.abc import Callable

import numpy as np


class LateSeed:
    """The seed of a library that may be loaded later, or never."""

    def __init__(self) -> None:
        self.value: int | None = None
        self._apply: Callable[[int | None], None] | None = None

    def set(self, seed: int | None) -> None:
        self.value = None if seed is None else int(seed)
        if self._apply is not None:
            self._apply(self.value)

    def connect(self, apply: Callable[[int | None], None]) -> None:
        """Hand over the latest seed, and every later one."""
        self._apply = apply
        if self.value is not None:
            apply(self.value)


graph_seed = LateSeed()


def set_global_seeds(seed: int | None) -> None:
    """Seed Python, numpy, TensorFlow's default graph and, if it is loaded, torch.

    A model with no seed of its own draws one from numpy.
    """
    random.seed(None if seed is None else int(seed))
    np.random.seed(seed)
    graph_seed.set(seed)
    set_torch_seed(seed)


def set_torch_seed(seed: int | None) -> None:
    if seed is not None and "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
