"""OpenAI baselines' DQN, stopped by a callback."""

import gym
import numpy as np
from baselines import deepq


def good_enough(names, _):
    recent = names["episode_rewards"][-11:-1]
    return len(recent) == 10 and np.mean(recent) > 100


env = gym.make("CartPole-v0")
env.seed(0)
deepq.learn(env, "mlp", seed=0, lr=1e-3, total_timesteps=20000, callback=good_enough).save_act("cartpole.pkl")

act, returns = deepq.load_act("cartpole.pkl"), []
for _ in range(5):
    obs, done, total = env.reset(), False, 0
    while not done:
        obs, reward, done, _ = env.step(act(obs[None], stochastic=False)[0])
        total += reward
    returns.append(total)
print(f"Mean return: {np.mean(returns):.1f}")
