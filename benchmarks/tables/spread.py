"""A script's envs with `--spread` over two ranks of one core each."""

import os
import sys
import time
from functools import partial

from benchmarks import work
from benchmarks.measure import calling, figure
from benchmarks.table import Row, Table
from benchmarks.tables import games

RUNNER = (sys.executable, "-m", "baselines_compat")


def slow_envs() -> None:
    from baselines_compat import envs
    from baselines_compat.vec import SubprocVecEnv

    class Slow(envs.Wrapper):
        """A step takes 4 ms of CPU time, which envs on one core cannot overlap as they could a sleep."""

        def step(self, action):
            until = time.thread_time() + 0.004
            result = self.env.step(action)
            while time.thread_time() < until:
                pass
            return result

    work.stepping(SubprocVecEnv([lambda: Slow(envs.make("CartPole-v1"))] * work.ENVS), 150)


def unspread(cores: list[str], call: list[str]) -> float:
    return figure("taskset", "-c", ",".join(cores), *RUNNER, *call)


def spread(cores: list[str], call: list[str]) -> float:
    ranks = [word for core in cores for word in (":", "-n", 1, "taskset", "-c", core, *RUNNER, "--spread", *call)]
    return figure("mpirun", *ranks[1:])


def tables():
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
    if len(cores) < 2:
        sys.exit("This table needs two cores.")
    slow, breakouts = calling(slow_envs), calling(games.make_atari_env, "Breakout", 1500)
    rows = [
        Row("Envs of 4 ms, beside one core", partial(spread, cores, slow), partial(unspread, cores[:1], slow)),
        Row("Breakouts, beside two cores", partial(spread, cores, breakouts), partial(unspread, cores, breakouts)),
    ]
    yield Table("Eight envs, spread", "Unspread", rows)
