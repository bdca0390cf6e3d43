import gym
import numpy as np
from stable_baselines import A2C, DQN
from stable_baselines.common.atari_wrappers import EpisodicLifeEnv, MaxAndSkipEnv
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.vec_env import SubprocVecEnv

lives = EpisodicLifeEnv(MaxAndSkipEnv(gym.make("Breakout-ramNoFrameskip-v0")))
fused = make_atari_env("PongNoFrameskip-v4", 1, 0)
lives.seed(0), lives.reset(), fused.reset()
seen = []


def play(locals_, globals_):
    seen.append(int(lives.step(1 + len(seen) % 3)[0].sum() + fused.step([len(seen) % 4])[0].sum()))


small = {"policy_kwargs": {"layers": [4]}, "seed": 0}
landers = SubprocVecEnv([lambda: gym.make("LunarLander-v2")] * 2)
first = A2C("MlpPolicy", landers, **small).learn(20)
second = DQN(
    "MlpPolicy", "CartPole-v1", buffer_size=16, learning_starts=8, batch_size=4, prioritized_replay=True, **small
)
second.learn(80, play)
print(*seen[-20:], *landers.step([0, 2])[0].ravel(), *second.action_probability(np.ones(4)))
