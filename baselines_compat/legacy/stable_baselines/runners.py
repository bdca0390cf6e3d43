"""An on-policy model's `runner`."""

from typing import Any

import numpy as np

from baselines_compat.algorithms.on_policy import memory_array
from baselines_compat.experience.collector import Collector
from baselines_compat.vec import VecEnv


class Runner(Collector):
    """The collector, with the attributes that scripts read from the old one."""

    def __init__(self, model: Any, env: VecEnv, first_env: int) -> None:
        super().__init__(env, first_env)
        self.model = model

    @property
    def obs(self) -> np.ndarray:
        return self.observations

    @property
    def dones(self) -> np.ndarray:
        return self.starts & (self.has_collected or self.segment is not None)

    @property
    def states(self) -> np.ndarray | None:
        return memory_array(self.model.learner.memory)

    @property
    def n_envs(self) -> int:
        return self.env.num_envs

    @property
    def n_steps(self) -> int:
        return self.model.learner.steps_per_iteration
