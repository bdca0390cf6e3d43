"""A user's old-style package, whose env draws from numpy's global stream."""

import gym
import numpy as np


class Guess(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(3), gym.spaces.MultiDiscrete([3, 2])

    def reset(self):
        self.state = np.random.randint(3)
        return self.state

    def step(self, action):
        reward = float(action[0] == self.state)
        return self.reset(), reward, np.random.random() < 0.1, {}


gym.register("Guess-v0", entry_point=Guess)
