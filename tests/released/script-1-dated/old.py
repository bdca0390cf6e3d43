import os
import time

import gym
from stable_baselines import A2C
from stable_baselines.bench import Monitor


class Timed(gym.Wrapper):
    def __init__(self, env, folder, started):
        super().__init__(env)
        self.folder, self.started, self.steps = folder, started, 0

    def step(self, action):
        self.steps += 1
        if self.steps == 40:
            os.kill(os.getpid(), 15)
        return self.env.step(action)


folder = f"logs-{time.time_ns()}"
os.mkdir(folder)
env = Timed(Monitor(gym.make("CartPole-v1"), folder), folder, time.time())
A2C("MlpPolicy", env, policy_kwargs={"layers": [4]}, seed=0).learn(100)
print(env.steps)
