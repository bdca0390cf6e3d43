"""DQN on Breakout beside stable-baselines3."""

from functools import partial

from benchmarks import work
from benchmarks.measure import theirs
from benchmarks.table import Row, Table

BATCH = 512  # The steps between rows of progress.
FLAGS = (
    f"--algo dqn --optimizer adam --buffer-size 20000 --learning-starts 0 --report-every {BATCH} "
    "--exploration-initial-eps 0.1"
).split()


def sb3() -> None:
    """Its `train_freq` counts steps of all eight envs, so this is a gradient step for every four."""
    from stable_baselines3 import DQN

    settings = dict(buffer_size=20_000, learning_starts=0, train_freq=1, gradient_steps=2, batch_size=32)
    exploration = dict(exploration_initial_eps=0.1, exploration_final_eps=0.1)
    work.learning(DQN("CnnPolicy", work.sb3_breakout(), **settings, **exploration), 3 * BATCH, 256)


def tables():
    peer = theirs(sb3)
    rows = [
        Row(f"-n {ranks}", partial(work.launcher, "run_atari", ranks, BATCH, 3 * BATCH, *FLAGS), peer)
        for ranks in sorted({1, work.BEST_RANKS})
    ]
    yield Table("DQN on Breakout", "stable-baselines3", rows)
