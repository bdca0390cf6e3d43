"""Old gym's built-in env classes, most of them served by today's gymnasium."""

import importlib.util
import os

# Scripts find the MuJoCo envs' `assets` beside the `__file__` of gym's modules. Finding this imports nothing.
MUJOCO_FILE = os.path.join(os.path.dirname(importlib.util.find_spec("gymnasium").origin), "envs/mujoco/__init__.py")  # type: ignore
