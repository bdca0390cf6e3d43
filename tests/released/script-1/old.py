import gym
import numpy as np
from stable_baselines import PPO2, SAC
from stable_baselines.bench import Monitor
from stable_baselines.common.callbacks import EvalCallback
from stable_baselines.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

calls = 0


def count(locals_, globals_):
    global calls
    calls += 1


def make(name):
    env = Monitor(gym.wrappers.TimeLimit(gym.make("Pendulum-v0"), 15), name)
    env.seed(0)
    return VecFrameStack(VecNormalize(DummyVecEnv([lambda: env])), 2)


small = {"policy_kwargs": {"layers": [4]}, "seed": 0}
evaluation = EvalCallback(make("eval"), n_eval_episodes=1, eval_freq=20, verbose=0)
first = PPO2("MlpPolicy", make("ppo2"), n_steps=16, **small).learn(48, [count, evaluation])
second = SAC("MlpPolicy", make("sac").venv, learning_starts=20, batch_size=4, **small).learn(100, count)
print(calls, evaluation.n_calls, len(second.replay_buffer), int(first.env.obs_rms.count))
print(*np.concatenate([first.predict(np.ones(6), deterministic=True)[0], second.predict(np.ones(3))[0]]))
