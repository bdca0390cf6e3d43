"""A CartPole that crawls while there is a file called `slow`, and fails while there is one called `broken`."""

import os
import time

import gym
from gym.envs.classic_control import CartPoleEnv


class Gated(gym.Wrapper):
    def __init__(self):
        super().__init__(CartPoleEnv())

    def step(self, action):
        if os.path.exists("broken"):
            raise RuntimeError("the pole is broken")
        if os.path.exists("slow"):
            time.sleep(0.1)
        return self.env.step(action)


gym.register("Gated-v0", entry_point=Gated, max_episode_steps=100)
