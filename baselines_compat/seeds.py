"""The process-wide random streams."""

import random
import sys

import numpy as np

_owed_to_torch: int | None = None


def set_global_seeds(seed: int | None) -> None:
    """Seed Python, numpy and torch."""
    random.seed(None if seed is None else int(seed))
    np.random.seed(seed)
    set_torch_seed(seed)


def set_torch_seed(seed: int | None) -> None:
    """Seed torch now if it is loaded, and otherwise when a model first needs it."""
    global _owed_to_torch
    _owed_to_torch = seed
    pay_torch()


def pay_torch() -> None:
    global _owed_to_torch
    if _owed_to_torch is not None and "torch" in sys.modules:
        sys.modules["torch"].manual_seed(_owed_to_torch)
        _owed_to_torch = None
