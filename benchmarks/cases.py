"""One measurement, in a process of its own: `cases.py NAME [ARGUMENT...]` prints a figure.

Each case imports what it needs, since ours and the peers' run in different environments.
"""

import sys
import time

import numpy as np

BREAKOUT = "BreakoutNoFrameskip-v4"
ENVS = 8


def stepping(env, actions: int, envs: int = ENVS, steps: int = 1500) -> float:
    """Agent steps per second under random play, after a warm-up."""
    plan = np.random.default_rng(0).integers(actions, size=(steps + 100, envs))
    env.reset()
    for row in plan[:100]:
        env.step(row)
    start = time.perf_counter()
    for row in plan[100:]:
        env.step(row)
    return steps * envs / (time.perf_counter() - start)


def our_stepping(envs: str = "8", steps: str = "1500") -> float:
    from baselines_compat.cmd_util import VecFrameStack, make_atari_env

    return stepping(VecFrameStack(make_atari_env(BREAKOUT, int(envs), 0), 4), 4, int(envs), int(steps))


def sb3_breakout(subprocess: bool):
    from stable_baselines3.common.env_util import make_atari_env
    from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack

    vectorise = SubprocVecEnv if subprocess else None
    return VecFrameStack(make_atari_env(f"ale_py:{BREAKOUT}", ENVS, 0, vec_env_cls=vectorise), 4)


def sb3_stepping() -> float:
    return stepping(sb3_breakout(subprocess=True), 4)


def sb3_learning(model, updates: int) -> float:
    batch = model.n_steps * model.n_envs
    model.learn(batch)
    start = time.perf_counter()
    model.learn(updates * batch, reset_num_timesteps=False)
    return updates * batch / (time.perf_counter() - start)


def sb3_atari(updates: str) -> float:
    from stable_baselines3 import PPO

    settings = dict(n_steps=128, n_epochs=4, batch_size=256, learning_rate=2.5e-4, ent_coef=0.01)
    model = PPO("CnnPolicy", sb3_breakout(subprocess=True), clip_range=0.1, clip_range_vf=0.1, **settings)
    return sb3_learning(model, int(updates))


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
