"""PPO2 on eight Pendulums in workers, with normalisation, a schedule and two callbacks. The argument is the steps."""

import sys

import numpy as np
from stable_baselines import PPO2, logger
from stable_baselines.common.callbacks import BaseCallback, EvalCallback
from stable_baselines.common.cmd_util import make_vec_env
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.common.vec_env import SubprocVecEnv, VecNormalize


class LogTorque(BaseCallback):
    """Logs how hard the agent has pushed, on average over the whole training."""

    def __init__(self):
        super().__init__()
        self.total = 0.0

    def _on_step(self):
        self.total += np.abs(self.locals["clipped_actions"]).mean()
        logger.logkv("mean_torque", self.total / self.n_calls)
        return True


steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100000
logger.configure("pendulum", ["stdout", "csv"])
env = VecNormalize(make_vec_env("Pendulum-v0", 8, seed=0, monitor_dir="pendulum", vec_env_cls=SubprocVecEnv), gamma=0.9)
eval_env = VecNormalize(make_vec_env("Pendulum-v0", seed=100), training=False, norm_reward=False)
evaluation = EvalCallback(eval_env, n_eval_episodes=2, eval_freq=500, best_model_save_path="pendulum")

model = PPO2("MlpPolicy", env, gamma=0.9, noptepochs=10, learning_rate=lambda left: 3e-3 * left, seed=0, verbose=1)
model.learn(steps, callback=[LogTorque(), evaluation])
model.save("pendulum/model")
print("Mean return: {:.1f}".format(evaluate_policy(model, eval_env)[0]))
