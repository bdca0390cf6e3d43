"""Classic control. Observations are float64, as they were."""

from typing import Any

import numpy as np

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
    today, positional = "Pendulum-v1", ("g",)

    def _observe(self, observation: Any) -> np.ndarray:
        if "_get_obs" in vars(self._bare):
            return observation
        angle, speed = self._bare.state
        return np.array([np.cos(angle), np.sin(angle), speed])


class AcrobotEnv(Revived):
    today = "Acrobot-v1"

    def _observe(self, observation: Any) -> np.ndarray:
        return observation.astype(np.float64)


def angle_normalize(x: Any) -> Any:
    return (x + np.pi) % (2 * np.pi) - np.pi
