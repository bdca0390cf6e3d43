"""One unchanged script for both stacks: `old_script.py CASE STEPS [SEED]` trains, and prints a score and steps/s.

The score is the mean return of the last 20 episodes of training or, for HER, the success rate of 100 after it.
"""

import sys
import time

import gym
import numpy as np
import stable_baselines
from stable_baselines.bench import Monitor
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.noise import NormalActionNoise
from stable_baselines.common.vec_env import VecFrameStack

NOISE = {"action_noise": NormalActionNoise(np.zeros(1), 0.1 * np.ones(1))}
CASES = {
    "PPO2": ("CartPole-v1", {}),
    "PPO1": ("CartPole-v1", {}),
    "A2C": ("CartPole-v1", {}),
    "DQN": ("CartPole-v1", {}),
    "TRPO": ("CartPole-v1", {"vf_stepsize": 1e-3}),
    "SAC": ("Pendulum-v0", {"learning_rate": 1e-3}),
    "TD3": ("Pendulum-v0", dict(NOISE, learning_rate=1e-3, gamma=0.98)),
    "DDPG": ("Pendulum-v0", dict(NOISE, actor_lr=1e-3, tau=0.01, gamma=0.98)),
    "HER": ("FetchReach-v0", {"model_class": stable_baselines.SAC, "gamma": 0.95, "learning_rate": 1e-3}),
    "HER-bits": (None, {"model_class": stable_baselines.DQN}),
}


def successes(model, env):
    for _ in range(100):
        observation, done = env.reset(), False
        while not done:
            observation, _, done, info = env.step(model.predict(observation)[0])
        yield info["is_success"]


def main(case, steps, seed="0"):
    if case == "PPO2-Breakout":
        env = VecFrameStack(make_atari_env("BreakoutNoFrameskip-v4", 8, int(seed)), 4)
        model = stable_baselines.PPO2("CnnPolicy", env, seed=int(seed)).learn(1024)
    else:
        env_id, settings = CASES[case]
        env = Monitor(gym.make(env_id) if env_id else BitFlippingEnv(10, max_steps=10), None)
        model = getattr(stable_baselines, case.split("-")[0])("MlpPolicy", env, seed=int(seed), **settings)
    start = time.time()
    model.learn(int(steps))
    speed = int(steps) / (time.time() - start)
    if case == "PPO2-Breakout":
        scores = [episode["r"] for episode in model.ep_info_buf]
    else:
        scores = list(successes(model, env)) if case.startswith("HER") else env.get_episode_rewards()[-20:]
    print(np.mean(scores), speed)


if __name__ == "__main__":
    main(*sys.argv[1:])
