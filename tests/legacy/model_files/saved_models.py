"""Models saved by the old stack: their weights' names, and what they answer to fixed observations.

Usage: saved_models.py [FOLDER]    (files are named ALGORITHM_ENV_anything)
"""

import contextlib
import os
import sys
import zlib

import numpy as np
import stable_baselines
from stable_baselines.common.cmd_util import make_vec_env
from stable_baselines.common.vec_env import VecNormalize


def show(values):
    return " ".join(f"{round(value, 3) + 0.0:.3f}" for value in np.ravel(values).astype(float))


def observations(space, count=4):
    rng = np.random.RandomState(0)
    if hasattr(space, "n"):
        return rng.randint(space.n, size=count)
    if space.dtype == np.uint8:
        return rng.randint(256, size=(count,) + space.shape).astype(np.uint8)
    return rng.uniform(-0.5, 0.5, (count,) + space.shape)


def main(folder):
    for name in sorted(os.listdir(folder)):
        if not (name[0].isupper() and name.endswith((".zip", ".pkl"))):
            continue
        algorithm = name.split("_")[0]
        with contextlib.redirect_stdout(sys.stderr):
            model = getattr(stable_baselines, algorithm).load(os.path.join(folder, name))
        weights = model.get_parameters()
        layout = " ".join(f"{key}{weights[key].shape}" for key in sorted(weights))
        print(name, "gamma", model.gamma, "weights", len(weights), zlib.crc32(layout.encode()))
        state = None
        for obs in observations(model.observation_space):
            batch = np.array([obs] * (model.n_envs if "lstm" in name else 1))
            chances = model.action_probability(batch, state)[0] if hasattr(model.action_space, "n") else []
            action, state = model.predict(batch, state, deterministic=True)
            print("  action", show(action[0]), "chances", show(chances) or "none")

    path = os.path.join(folder, "vec_normalize.pickle")
    if os.path.exists(path):
        env = VecNormalize.load(path, make_vec_env("Pendulum-v0", 1, 0))
        env.training = False
        print("vec_normalize", show(env.obs_rms.mean), show(env.obs_rms.var), show(env.ret_rms.var), show(env.reset()))


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "models"))
