"""Envs for `--eval-every`."""

import os
import signal

import gym
import numpy as np

RESETS = 0


class Counting(gym.Env):
    """Its rewards show how often any env of this process has been reset."""

    observation_space, action_space = gym.spaces.Box(-99, 99, (1,)), gym.spaces.Discrete(2)
    length = 3

    def reset(self):
        global RESETS
        RESETS += 1
        self.time = 0
        return np.random.rand(1)

    def step(self, action):
        self.time += 1
        return np.random.rand(1), 100.0 * RESETS, self.time == self.length, {}


class Endless(Counting):
    """In a worker, it sends its parent the signal that the file `signal` names, if there is one."""

    length = None

    def step(self, action):
        if os.getppid() != int(os.environ["TESTS_PID"]) and os.path.exists(path := os.environ["SIGNAL_FILE"]):
            with open(path) as file:
                os.kill(os.getppid(), signal.Signals[file.read()])
            os.remove(path)
        return super().step(action)


gym.register("Counting-v0", entry_point=Counting)
gym.register("Endless-v0", entry_point=Endless)
