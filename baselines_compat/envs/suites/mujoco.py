"""The MuJoCo envs. gymnasium's `-v4` ones have the old shapes, where `-v5` changed some."""

import ctypes.util
import os
import types
from typing import Any

from baselines_compat.envs import display
from baselines_compat.envs.suites.revived import Revived
from baselines_compat.errors import UserError

# MuJoCo chooses how to draw when it is imported, and its default needs a display.
if not display.available() and "MUJOCO_GL" not in os.environ and ctypes.util.find_library("OSMesa"):
    os.environ["MUJOCO_GL"] = "osmesa"


class Simulated(Revived):
    needs = ("mujoco", "mujoco")

    @property
    def sim(self) -> Any:
        """The two parts of mujoco-py's simulator that scripts read."""
        return types.SimpleNamespace(model=self._bare.model, data=self._bare.data)

    def _prepare_drawing(self) -> None:
        if not display.available() and "MUJOCO_GL" not in os.environ:
            raise UserError(
                "MuJoCo cannot draw without a display. Set MUJOCO_GL=egl on a machine with a GPU, "
                "or install OSMesa (Debian: libosmesa6; conda-forge: mesalib)."
            )


class AntEnv(Simulated):
    today, settings = "Ant-v4", {"use_contact_forces": True}


class HalfCheetahEnv(Simulated):
    today = "HalfCheetah-v4"


class HopperEnv(Simulated):
    today = "Hopper-v4"


class HumanoidEnv(Simulated):
    today = "Humanoid-v4"


class HumanoidStandupEnv(Simulated):
    today = "HumanoidStandup-v4"


class InvertedDoublePendulumEnv(Simulated):
    today = "InvertedDoublePendulum-v4"


class InvertedPendulumEnv(Simulated):
    today = "InvertedPendulum-v4"


class PusherEnv(Simulated):
    today = "Pusher-v5"  # Pusher-v4 does not run on MuJoCo 3.


class ReacherEnv(Simulated):
    today = "Reacher-v4"


class SwimmerEnv(Simulated):
    today = "Swimmer-v4"


class Walker2dEnv(Simulated):
    today = "Walker2d-v4"
