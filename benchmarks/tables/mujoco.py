"""`run_mujoco` with its defaults beside stable-baselines3."""

from functools import partial

from benchmarks import work
from benchmarks.measure import theirs
from benchmarks.table import Row, Table

BATCH = 2048


def sb3() -> None:
    """In one process and on one thread, which is its fastest way for cheap envs."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    torch.set_num_threads(1)
    env = VecNormalize(make_vec_env("Reacher-v4", work.ENVS, 0))
    work.learning(PPO("MlpPolicy", env, n_steps=256, clip_range_vf=0.2, device="cpu"), 5 * BATCH, BATCH)


def tables():
    peer = theirs(sb3)
    rows = [
        Row(f"-n {ranks}", partial(work.launcher, "run_mujoco", ranks, 3 * BATCH, 20 * BATCH), peer, 4)
        for ranks in sorted({1, work.BEST_RANKS})
    ]
    yield Table("`run_mujoco`: PPO on Reacher", "stable-baselines3", rows)
