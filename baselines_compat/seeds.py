"""The process-wide random streams."""

import random
import sys

import numpy as np


def set_global_seeds(seed: int | None) -> None:
    """Seed Python, numpy and, if it is loaded, torch. A model with no seed of its own draws one from numpy."""
    random.seed(None if seed is None else int(seed))
    np.random.seed(seed)
    set_torch_seed(seed)


def set_torch_seed(seed: int | None) -> None:
    if seed is not None and "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
