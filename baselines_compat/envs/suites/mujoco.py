"""The MuJoCo envs. gymnasium's `-v4` ones have the old shapes, where `-v5` changed some."""

import contextlib
import ctypes.util
import os
import types
from collections import OrderedDict
from typing import Any

import numpy as np

from baselines_compat.envs import display, spaces
from baselines_compat.envs.suites.revived import Revived
from baselines_compat.support.errors import UserError

# MuJoCo chooses how to draw when it is imported, and its default needs a display.
if not display.available() and "MUJOCO_GL" not in os.environ and ctypes.util.find_library("OSMesa"):
    os.environ["MUJOCO_GL"] = "osmesa"


class Simulated(Revived):
    needs = ("mujoco", "mujoco")
    _STATE_KEYS = "observation_space _is_whole"

    @property
    def sim(self) -> Any:
        """The two parts of mujoco-py's simulator that scripts read."""
        return types.SimpleNamespace(model=self._bare.model, data=self._bare.data)

    def _measure_spaces(self) -> None:
        # A subclass that is not ready for this until its own `__init__` ends must set its space there.
        with contextlib.suppress(AttributeError):
            self.observation_space = self._space_of(self._first_observation())

    def _first_observation(self) -> Any:
        return self.step(np.zeros(self.action_space.shape, self.action_space.dtype))[0]

    def _space_of(self, observation: Any) -> spaces.Space:
        if isinstance(observation, dict):
            return spaces.Dict(OrderedDict((key, self._space_of(part)) for key, part in observation.items()))
        return spaces.Box(-np.inf, np.inf, np.shape(observation), np.asarray(observation).dtype)

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """gymnasium's own copy of the env is made anew, and so is at rest."""
        parts = vars(self._bare).items()
        unfit = (types.ModuleType, type(self._bare.mujoco_renderer))
        return vars(self), {name: part for name, part in parts if not (callable(part) or isinstance(part, unfit))}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        # An earlier release's pickle has only the first part.
        own, simulation = state if isinstance(state, tuple) else (state, {})
        vars(self).update(own)
        vars(self._bare).update(simulation)
        vars(self._bare.mujoco_renderer).update(model=self._bare.model, data=self._bare.data)
        self._hand_over_overrides()

    @property
    def _is_whole(self) -> bool:
        """It never changes, so only a checkpoint that makes this env sets it, once the successor is there."""
        return True

    @_is_whole.setter
    def _is_whole(self, _: bool) -> None:
        self._complete()
        vars(self._bare.mujoco_renderer).update(model=self._bare.model, data=self._bare.data)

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
