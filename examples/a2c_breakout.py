"""A few steps on Atari, with monitor files and a callback that saves."""

from stable_baselines import A2C, logger
from stable_baselines.bench import load_results
from stable_baselines.common.callbacks import CheckpointCallback
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.vec_env import VecFrameStack

logger.configure("breakout")
env = VecFrameStack(make_atari_env("BreakoutNoFrameskip-v4", num_env=4, seed=0), n_stack=4)
A2C("CnnPolicy", env, verbose=1, seed=0).learn(3000, callback=CheckpointCallback(375, "breakout"))
env.close()
print("Mean return: {:.1f}".format(load_results("breakout").r.mean()))
