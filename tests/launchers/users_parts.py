"""A user's envs, wrappers and extractor, none of which is registered anywhere."""

import gym
import gymnasium
import numpy as np


class Old(gym.Env):
    """Never ends, and pays `pay` for each step."""

    observation_space = gym.spaces.Box(-10, 10, (2,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, pay=1.0, path=""):
        self.pay = pay

    def reset(self):
        return np.random.uniform(size=2).astype(np.float32)

    def step(self, action):
        return self.reset() + action, self.pay, False, {}


class New(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-10, 10, (2,))
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, length):
        self.length, self.pay = length, 1.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.np_random.random(2, np.float32), {}

    def step(self, action):
        self.steps += 1
        return self.np_random.random(2, np.float32), self.pay, self.steps == self.length, False, {}


class Bonus(gym.Wrapper):
    """Adds to the reward by chance, and by a count that outlasts episodes."""

    def __init__(self, env, scale=1.0, table=""):
        super().__init__(env)
        self.scale, self.count = scale, 0

    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        self.count += 1
        return observation, reward + self.scale * (self.count + np.random.rand()), done, info


class Twice(gymnasium.Wrapper):
    """Repeats each action, and adds to the reward by a count that outlasts episodes."""

    def __init__(self, env, pay=None):
        super().__init__(env)
        self.count = 0
        if pay is not None:
            self.unwrapped.pay = pay

    def step(self, action):
        self.count += 1
        result = self.env.step(action)
        if not any(result[2:4]):
            result = self.env.step(action)
        return result[0], result[1] + self.count / 100 + self.np_random.random(), *result[2:]


def features(shape, width):
    from torch import nn

    return nn.Sequential(nn.Linear(shape[0], width), nn.BatchNorm1d(width), nn.Dropout(0.2))
