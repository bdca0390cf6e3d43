"""Classic control. Observations are float64, as they were in the first releases of these ids."""

from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.core import Step
from baselines_compat.envs.suites.revived import Revived


class _ShowsItsState(Revived):
    def _observe(self, observation: Any) -> np.ndarray:
        return np.array(self._bare.state, np.float64)


class CartPoleEnv(_ShowsItsState):
    today = "CartPole-v1"

    @property
    def steps_beyond_done(self) -> int | None:
        return self._bare.steps_beyond_terminated

    @steps_beyond_done.setter
    def steps_beyond_done(self, steps: int | None) -> None:
        self._bare.steps_beyond_terminated = steps


class MountainCarEnv(_ShowsItsState):
    today, positional = "MountainCar-v0", ("goal_velocity",)


class Continuous_MountainCarEnv(_ShowsItsState):
    today, positional = "MountainCarContinuous-v0", ("goal_velocity",)


class PendulumEnv(Revived):
    """Version 0 moves the pendulum before it limits its speed. Version 1 limits it first, and observes in float32."""

    _STATE_KEYS = "_version"
    today, positional = "Pendulum-v1", ("g",)
    _version = 0

    def __init__(self, *args: Any, version: int = 0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._version = version

    def step(self, action: Any) -> Step:
        if self._version == 1:
            return super().step(action)
        bare = self._bare
        limit, bare.max_speed = bare.max_speed, np.inf
        try:
            observation, reward, done, info = super().step(action)
        finally:
            bare.max_speed = limit
        if abs(bare.state[1]) > limit:
            bare.state[1] = np.copysign(limit, bare.state[1])
            observation = self._observe(bare._get_obs())
        return observation, reward, done, info

    def _observe(self, observation: Any) -> np.ndarray:
        if self._version == 1 or "_get_obs" in vars(self._bare):
            return observation
        angle, speed = self._bare.state
        return np.array([np.cos(angle), np.sin(angle), speed])


class AcrobotEnv(Revived):
    today = "Acrobot-v1"

    def _measure_spaces(self) -> None:
        high = np.array([1, 1, 1, 1, self.MAX_VEL_1, self.MAX_VEL_2], np.float32)
        self.observation_space = spaces.Box(-high, high)

    def _observe(self, observation: Any) -> np.ndarray:
        return observation.astype(np.float64)


def angle_normalize(x: Any) -> Any:
    return (x + np.pi) % (2 * np.pi) - np.pi
