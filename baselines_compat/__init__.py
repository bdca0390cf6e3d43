"""Old gym, stable-baselines and baselines code on today's stack. Start at `baselines_compat.cmd_util`."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that importing the package costs nothing.
_FRONT_DOOR = {
    "Monitor",
    "SubprocVecEnv",
    "DummyVecEnv",
    "VecFrameStack",
    "logger",
    "make_atari",
    "make_atari_env",
    "set_global_seeds",
    "wrap_deepmind",
}


def __getattr__(name: str) -> Any:
    if name in _FRONT_DOOR:
        return getattr(importlib.import_module("baselines_compat.cmd_util"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
