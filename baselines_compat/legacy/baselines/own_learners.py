"""What a script's own copy of baselines' `a2c`, `acer` or `ppo2` imports beside its graph."""

import abc
from typing import Any

import numpy as np

from baselines_compat.legacy.common import schedules


class Scheduler(schedules.Scheduler):
    def __init__(self, v: float, nvalues: float, schedule: str) -> None:
        super().__init__(v, nvalues, schedule)

    @property
    def n(self) -> int:
        return self.step

    @property
    def v(self) -> float:
        return self.initial_value


class AbstractEnvRunner(abc.ABC):
    """Resets a vector env, and holds its latest step. A subclass's `run` collects `nsteps` more."""

    def __init__(self, *, env: Any, model: Any, nsteps: int) -> None:
        self.env = env
        self.model = model
        self.nsteps = nsteps
        self.nenv = getattr(env, "num_envs", 1)
        space = env.observation_space
        self.batch_ob_shape = (self.nenv * nsteps, *space.shape)
        self.obs = np.zeros((self.nenv, *space.shape), space.dtype)
        self.obs[:] = env.reset()
        self.states = model.initial_state
        self.dones = [False] * self.nenv

    @abc.abstractmethod
    def run(self) -> Any: ...
