"""Saving, loading and using a model, beside the old stack."""

import os
import tempfile

import numpy as np

from benchmarks.measure import old, ours, serve
from benchmarks.table import Table, task_rows

MODELS = {
    "PPO2, 2×64 units": ("PPO2", "MlpPolicy", "CartPole-v1"),
    "DQN, 2×64 units": ("DQN", "MlpPolicy", "CartPole-v1"),
    "SAC, 2×64 units": ("SAC", "MlpPolicy", "Pendulum-v0"),
    "PPO2, the Atari CNN": ("PPO2", "CnnPolicy", "BreakoutNoFrameskip-v4"),
}
TASKS = ("save", "load", "predict, one", "predict, 256", "evaluate_policy, 200 steps")


def use(algorithm: str, policy: str, env_id: str) -> None:
    import gym
    import stable_baselines
    from stable_baselines.common.atari_wrappers import make_atari, wrap_deepmind
    from stable_baselines.common.evaluation import evaluate_policy

    class Unending(gym.Wrapper):
        """So that the work does not depend on the policy."""

        def step(self, action):
            observation, reward, done, info = self.env.step(action)
            return self.env.reset() if done else observation, reward, False, info

    env = wrap_deepmind(make_atari(env_id), frame_stack=True) if policy == "CnnPolicy" else gym.make(env_id)
    model = getattr(stable_baselines, algorithm)(policy, env, seed=0, n_cpu_tf_sess=1)
    env = gym.wrappers.TimeLimit(Unending(env), 200)
    env.reset()
    batch = np.array([np.array(env.step(env.action_space.sample())[0]) for _ in range(256)])
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.zip")
        model.save(path)
        work = (
            lambda: model.save(path),
            lambda: model.load(path),
            lambda: model.predict(batch[0]),
            lambda: model.predict(batch),
            lambda: evaluate_policy(model, env, 1),
        )
        serve({task: work[at] for at, task in enumerate(TASKS)})


def tables():
    for name, model in MODELS.items():
        yield Table(name, "The old stack", task_rows(TASKS, ours(use, *model), old(use, *model)), "ms of CPU")
