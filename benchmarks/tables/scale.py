"""How speed and memory change with more envs, steps, replay and ranks."""

import itertools
from functools import partial

import numpy as np

from benchmarks import work
from benchmarks.measure import hand_in, ours, seconds
from benchmarks.table import Row, Table
from benchmarks.tables import dqn, games


def replay(size: int) -> None:
    """DQN's cost of replay on Atari frames, in a full ring: four transitions added for each batch that is taken."""
    from baselines_compat.envs import spaces
    from baselines_compat.experience.ring import Ring
    from baselines_compat.experience.segment import Transition
    from baselines_compat.parallel import memory

    def add(count: int) -> None:
        for before, after in itertools.islice(pairs, count):
            ring.add(Transition(before, 0, 0.0, after, False))

    memory.keep_freed_blocks()  # As the trainer does. Otherwise this would time page faults.
    stream = np.random.default_rng(0)
    ring = Ring(size, spaces.Box(0, 255, (84, 84, 4), np.uint8), spaces.Discrete(4))
    frames = stream.integers(256, size=(84, 84, 104), dtype=np.uint8)
    stacks = [np.ascontiguousarray(frames[..., first : first + 4]) for first in range(101)]
    pairs = itertools.cycle(itertools.pairwise(stacks))
    add(size)
    while True:
        hand_in(4 / seconds(lambda: (add(4), ring.take(stream.integers(len(ring), size=32))), 2000))


def gigabytes(ranks: int, *flags: str) -> float:
    """The whole job's proportional set size."""
    import psutil

    with work.launched("run_atari", ranks, *flags) as reach:
        reach(2048)
        return sum(process.memory_full_info().pss for process in psutil.Process().children(recursive=True)) / 1e9


def tables():
    stepping = partial(ours, games.make_atari_env, "Breakout")
    yield Table("Stepping Breakout", "8 envs", [Row("80 envs", stepping(100, 80), stepping(1000))])
    training = partial(partial, work.launcher, "run_atari", work.BEST_RANKS)
    usual = training(1024, 3072)
    rows = [
        Row("80 envs", training(10240, 10240, "--num-envs", 80), usual),
        Row("After 30 updates", training(30 * 1024, 3072), usual),
    ]
    yield Table("PPO on Breakout", "8 envs, at the start", rows)
    yield Table("Replay", "20,000", [Row("200,000 transitions", ours(replay, 200_000), ours(replay, 20_000))])
    rows = [Row(f"PPO, -n {ranks}", partial(gigabytes, ranks)) for ranks in (1, 2, 8)]
    rows += [Row(f"DQN, -n {ranks}", partial(gigabytes, ranks, *dqn.FLAGS)) for ranks in (1, 2)]
    yield Table("Memory of `run_atari`", "", rows, "GB", rounds=1)
