"""Old gym, stable-baselines and baselines code on today's stack. Start at `baselines_compat.cmd_util`."""

import os

from baselines_compat import _finder

__version__ = "0.1.0"

_finder.install()

# Every Python in a run of a sweep takes part in these two, a script's workers and children included.
if "BASELINES_COMPAT_CODE" in os.environ:
    from baselines_compat.swept_run.code_record import keep

    keep()
if "BASELINES_COMPAT_LEDGER" in os.environ:
    from baselines_compat.swept_run.overwrites import guard

    guard()

# Loaded on first use, since every start of Python imports this file.
_FRONT_DOOR = (
    "DummyVecEnv Monitor Protocol SubprocVecEnv VecFrameStack arg_parser atari_arg_parser get_protocol logger "
    "make_atari make_atari_env make_atari_gymnasium make_mujoco_env make_robotics_env make_vec_env mujoco_arg_parser "
    "robotics_arg_parser set_global_seeds to_gymnasium wrap_deepmind"
).split()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_ipython_extension(shell: "Any") -> None:
    """`%load_ext baselines_compat` gives a live kernel what the runner gives a notebook."""
    from importlib import import_module

    import_module("baselines_compat.legacy.notebooks.extension").load_in_kernel(shell)


def __getattr__(name: str) -> "Any":
    if name not in (*_FRONT_DOOR, "resumable"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    if name in _FRONT_DOOR:
        return getattr(import_module("baselines_compat.cmd_util"), name)
    public = import_module("baselines_compat.legacy.resume.loops.public")
    public.prepare()
    return public.resumable
