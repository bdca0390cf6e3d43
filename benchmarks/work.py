"""The kinds of work that several tables time. Each gives agent steps per second."""

import contextlib
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import CORES, ROOT, hand_in, seconds

BREAKOUT = "BreakoutNoFrameskip-v4"
ENVS = 8
BEST_RANKS = max(ranks for ranks in (1, 2, 4, 8) if ranks <= CORES)


def stepping(env, steps: int = 1500, envs: int = ENVS) -> None:
    """Random play, after a warm-up. Each round has `steps` steps of every env."""
    stream, actions = np.random.default_rng(0), getattr(env, "single_action_space", env.action_space).n

    def play(steps: int) -> float:
        plan = iter(stream.integers(actions, size=(steps, envs)))
        return envs / seconds(lambda: env.step(next(plan)), steps)

    env.reset()
    play(100)
    while True:
        hand_in(play(steps))


def learning(model, steps: int, warm_up: int, clock=time.perf_counter) -> None:
    """A model of stable-baselines, old or new, learns for `steps` more steps in each round."""
    model.learn(warm_up)
    while True:
        hand_in(steps / seconds(lambda: model.learn(steps, reset_num_timesteps=False), clock=clock))


def sb3_breakout():
    from stable_baselines3.common.env_util import make_atari_env
    from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack

    return VecFrameStack(make_atari_env(f"ale_py:{BREAKOUT}", ENVS, 0, vec_env_cls=SubprocVecEnv), 4)


def launcher(name: str, ranks: int, warm_up: int, steps: int, *flags: object) -> float:
    """A launcher's speed over `steps` steps after the warm-up."""
    with launched(name, ranks, *flags) as reach:
        first, began = reach(warm_up)
        last, ended = reach(first + steps)
    return (last - first) / (ended - began)


@contextlib.contextmanager
def launched(name: str, ranks: int, *flags: object):
    """Runs a launcher until the block ends. It keeps its default length, since a short run takes fewer shortcuts.

    The block gets a function that waits for a number of steps, and gives the steps and seconds of that row of progress.
    """

    def reach(steps: int) -> tuple[int, float]:
        while job.poll() is None:
            text = progress.read_text() if progress.exists() else ""
            for row in csv.DictReader(text.split("\n")[:-1]):
                if int(row["total_timesteps"]) >= steps:
                    return int(row["total_timesteps"]), float(row["time_elapsed"])
            time.sleep(0.25)
        errors.seek(0)
        sys.exit(f"{errors.read()}\n{name} ended before step {steps}.")

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        progress = Path(folder, "progress.csv")
        mpirun = ["mpirun", "-n", ranks] if ranks > 1 else []
        command = [*mpirun, sys.executable, "-m", f"launchers.{name}", *flags, "--log-dir", folder]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": errors}
        with subprocess.Popen([*map(str, command)], cwd=ROOT, **streams) as job:
            try:
                yield reach
            finally:
                job.terminate()
