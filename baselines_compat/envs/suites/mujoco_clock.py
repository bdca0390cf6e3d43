"""MuJoCo's profiler, which takes up to 40% of a small robot's step."""

import sys


def stop() -> None:
    """The bindings start its clock whenever they make an `MjData`. mujoco-py had none, so `data.timer` stayed at 0."""
    mujoco = sys.modules.get("mujoco")
    # Only a clock that a script has set shows here.
    if mujoco is not None and mujoco.get_mjcb_time() is None:
        mujoco.set_mjcb_time(None)
