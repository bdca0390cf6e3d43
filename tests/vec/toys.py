import os
import random
import sys
import time

import numpy as np

from baselines_compat.envs import Env, spaces
from baselines_compat.support.seeds import set_global_seeds


class Echo(Env):
    """Observes the last action, for episodes of three steps."""

    def __init__(self, space=None):
        self.observation_space = self.action_space = spaces.Discrete(100) if space is None else space
        self.steps = 0

    def seed(self, seed=None):
        return self.action_space.seed(seed)

    def reset(self):
        self.steps = 0
        return self.action_space.sample()

    def step(self, action):
        self.steps += 1
        return action, self.steps / 3, self.steps == 3, {"steps": self.steps}

    def render(self, mode="human"):
        return np.full((2, 3, 3), self.steps, np.uint8)

    def loaded(self, *names):
        return [name for name in names if name in sys.modules]

    def pid(self):
        return os.getpid()


class Fragile(Echo):
    def step(self, action):
        if action == 1:
            raise KeyError("fragile")
        if action == 2:
            os._exit(7)
        if action == 3:
            time.sleep(600)
        return super().step(action)


def draws():
    """One Gaussian from each stream, which leaves another cached, and a uniform number."""
    return [np.random.randn(), random.gauss(0, 1), np.random.rand(), random.random()]


class Noisy(Echo):
    """Draws from the global streams, as home-made envs do."""

    def __init__(self, seed=None):
        super().__init__()
        self.observation_space = spaces.Box(-9, 9, (4,), np.float64)
        if seed is not None:
            set_global_seeds(seed)

    def reset(self):
        self.steps = 0
        return draws()

    def step(self, action):
        return draws(), *super().step(action)[1:]
