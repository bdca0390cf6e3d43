"""Each shortcut of docs/architecture.md, with it on and off."""

import gc
import importlib
import os
import sys
import time
from functools import partial

from benchmarks import work
from benchmarks.measure import hand_in, has_gpu, ours, seconds
from benchmarks.table import Row, Table
from benchmarks.tables import q_learning, small


def breakouts(in_workers: bool = False):
    from baselines_compat import VecFrameStack, make_atari_env

    return VecFrameStack(make_atari_env(work.BREAKOUT, 8, 0, start_method="fork", use_subprocess=in_workers), 4)


def stepping() -> None:
    """The workers are forks, and so have the shortcut on or off as this process has."""
    work.stepping(breakouts(in_workers=True), 1000)


def learning(algorithm: str, env_id: str, steps: int, on_gpu: bool = False) -> None:
    import stable_baselines

    policy, env = ("CnnPolicy", breakouts(on_gpu)) if env_id == work.BREAKOUT else ("MlpPolicy", env_id)
    model = getattr(stable_baselines, algorithm)(policy, env, seed=0, n_cpu_tf_sess=1)
    work.learning(model, steps, 1024, time.perf_counter if on_gpu else time.process_time)


def simulating(env_id: str) -> None:
    from launchers.presets.gym import Mujoco

    env = Mujoco().make_env(env_id, {}, 0, lambda env: env)
    action = env.action_space.high / 2
    while True:
        env.reset()
        hand_in(1 / seconds(lambda: env.step(action), 1000, clock=time.process_time))


def own_loop(case: str) -> None:
    from benchmarks import own_loop_script as script

    call = script.CASES[case]()
    while True:
        hand_in(1000 * script.speed(call))


def use_successors_tables() -> None:
    from baselines_compat.envs.suites import toy_text

    del toy_text._Tabular.step


def loading() -> float:
    from launchers.cli.loading import load_torch

    return 1 / seconds(load_torch, clock=time.process_time)


def use_torchs_dispatch() -> None:
    from baselines_compat.networks import module

    del module.Module.__call__, module.Module.__setattr__, module.Linear.forward


def replacing(module: str, name: str, value: object = lambda *_: None):
    """Gives what replaces a name in one of our modules, such as `Network.wiring` in `networks.base`."""

    def replace() -> None:
        owner = importlib.import_module(f"baselines_compat.{module}")
        *path, last = name.split(".")
        for part in path:
            owner = getattr(owner, part)
        assert hasattr(owner, last), name
        setattr(owner, last, value)

    return replace


# The work that each shortcut is for, and what turns it off.
SHORTCUTS = {
    "openings": (stepping, replacing("atari.openings", "is_exact")),
    "pixels": (stepping, replacing("support.compiled", "pixels", None)),
    "mujoco-clock": (partial(simulating, "Swimmer-v2"), replacing("envs.suites.mujoco_clock", "stop")),
    "mujoco-bodies": (partial(simulating, "Reacher-v2"), replacing("envs.suites.mujoco_bodies", "remember")),
    "tape": (partial(learning, "SAC", "Pendulum-v0", 1000), replacing("networks.base", "Network.wiring")),
    "kernels": (
        partial(small.old_class, "SAC", {}),
        partial(os.environ.update, BASELINES_COMPAT_COMPILE="never"),
    ),
    "patches": (partial(learning, "PPO2", work.BREAKOUT, 1024), replacing("networks.patches", "_distinct")),
    "onednn": (partial(learning, "PPO2", work.BREAKOUT, 1024), replacing("networks.products", "_HAS_KERNELS", False)),
    "dispatch": (partial(learning, "TRPO", "CartPole-v1", 8192), use_torchs_dispatch),
    "operators": (
        partial(q_learning.learn, "float64", True),
        partial(sys.modules.update, {"baselines_compat.legacy.era._operators": None}),
    ),
    "tables": (partial(own_loop, "Taxi-v3 step"), use_successors_tables),
    "canvas": (partial(own_loop, "WarpFrame"), replacing("atari.canvas", "area_taps")),
    "loading": (loading, partial(setattr, gc, "disable", gc.enable)),
    "one-copy": (
        partial(work.launcher, "run_atari", 8, 1024, 3072),
        partial(os.environ.update, BASELINES_COMPAT_REDUCE="mpi"),
    ),
    "cuda-graphs": (
        partial(learning, "PPO2", work.BREAKOUT, 8192, on_gpu=True),
        replacing("networks.base", "Network.wiring"),
    ),
}


def timed(name: str, on: bool) -> float:
    """This has a process of its own, since some shortcuts are chosen once and for all."""
    task, turn_off = SHORTCUTS[name]
    if not on:
        turn_off()
    return task()


def tables():
    names = [name for name in SHORTCUTS if name != "cuda-graphs" or has_gpu()]
    rows = [Row(name, ours(timed, name, True), ours(timed, name, False), 1.1) for name in names]
    yield Table("Shortcuts", "Without", rows, rounds=5)
