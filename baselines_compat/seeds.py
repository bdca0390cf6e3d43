"""The process-wide random streams."""

import random
import sys

import numpy as np


def set_global_seeds(seed: int | None) -> None:
    """Seed Python, numpy and, if it is loaded, torch."""
    random.seed(None if seed is None else int(seed))
    np.random.seed(seed)
    if seed is not None and "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
