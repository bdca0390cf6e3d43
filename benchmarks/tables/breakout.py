"""`run_atari` with its defaults beside stable-baselines3, on the GPU if there is one."""

from functools import partial

from benchmarks import work
from benchmarks.measure import has_gpu, theirs
from benchmarks.table import Row, Table

BATCH = 1024


def sb3(steps: int) -> None:
    from stable_baselines3 import PPO

    settings = dict(n_steps=128, n_epochs=4, batch_size=256, learning_rate=2.5e-4, ent_coef=0.01)
    work.learning(PPO("CnnPolicy", work.sb3_breakout(), clip_range=0.1, clip_range_vf=0.1, **settings), steps, BATCH)


def tables():
    where, steps, musts = ("one GPU", 15 * BATCH, {1: 3}) if has_gpu() else ("CPUs", 3 * BATCH, {1: 2.3, 2: 3, 8: 2.3})
    peer = theirs(sb3, steps)
    rows = [
        Row(f"-n {ranks}", partial(work.launcher, "run_atari", ranks, 2 * BATCH, steps), peer, must)
        for ranks, must in musts.items()
    ]
    yield Table(f"PPO on Breakout, on {where}", "stable-baselines3", rows)
