"""mujoco-py, and old gym's bases of envs that stood on it, on today's `mujoco`."""

import ctypes.util
import os

from baselines_compat.envs import display
from baselines_compat.envs.suites.revived import import_quietly

# MuJoCo chooses how to draw when it is imported, and its default needs a display.
if not display.available() and "MUJOCO_GL" not in os.environ and ctypes.util.find_library("OSMesa"):
    os.environ["MUJOCO_GL"] = "osmesa"

import_quietly("mujoco", "mujoco")
