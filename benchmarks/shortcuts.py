"""Time each shortcut of docs/architecture.md with it on and off: `shortcuts.py [NAME...]`.

Use a quiet machine.
"""

import os
import statistics
import sys
import time
from functools import partial

import cases
import compare
import q_table
import torch

from baselines_compat import VecFrameStack, make_atari_env
from baselines_compat.atari import openings
from baselines_compat.networks import module, patches
from baselines_compat.networks.base import Network
from baselines_compat.support import compiled

ROUNDS = 5
BREAKOUT = "BreakoutNoFrameskip-v4"


def breakouts(in_workers: bool = False):
    return VecFrameStack(make_atari_env(BREAKOUT, 8, 0, start_method="fork", use_subprocess=in_workers), 4)


def stepping() -> float:
    """The workers are forks, and so have the shortcut on or off as this process has."""
    return cases.stepping(breakouts(in_workers=True), actions=4)


def learning(algorithm: str, env_id: str, steps: int, on_gpu: bool = False) -> float:
    import stable_baselines

    policy, env = ("CnnPolicy", breakouts(on_gpu)) if env_id == BREAKOUT else ("MlpPolicy", env_id)
    model = getattr(stable_baselines, algorithm)(policy, env, seed=0, n_cpu_tf_sess=1).learn(1024)
    clock = time.perf_counter if on_gpu else time.process_time
    start = clock()
    model.learn(steps, reset_num_timesteps=False)
    return steps / (clock() - start)


def q_learning() -> float:
    import gym  # noqa: F401

    return 1e6 / q_table.microseconds("float64")


def use_torchs_dispatch() -> None:
    del module.Module.__call__, module.Module.__setattr__, module.Linear.forward


def disabling(owner: object, name: str):
    return partial(setattr, owner, name, lambda *_: None)


# The work that each shortcut is for, and what turns it off.
SHORTCUTS = {
    "openings": (stepping, disabling(openings, "is_exact")),
    "pixels": (stepping, partial(setattr, compiled, "pixels", None)),
    "tape": (partial(learning, "SAC", "Pendulum-v0", 1000), disabling(Network, "wiring")),
    "patches": (partial(learning, "PPO2", BREAKOUT, 1024), disabling(patches, "_distinct")),
    "dispatch": (partial(learning, "TRPO", "CartPole-v1", 8192), use_torchs_dispatch),
    "operators": (q_learning, partial(sys.modules.update, {"baselines_compat.legacy.era._operators": None})),
    "one-copy": (
        partial(compare.launcher, "run_atari", 8, 1024, 3),
        partial(os.environ.update, BASELINES_COMPAT_REDUCE="mpi"),
    ),
}
if torch.cuda.is_available():
    SHORTCUTS["cuda-graphs"] = (partial(learning, "PPO2", BREAKOUT, 8192, on_gpu=True), disabling(Network, "wiring"))


def report(name: str) -> None:
    """Each measurement has a process of its own, since some shortcuts are chosen once and for all."""
    measure = partial(compare.figure, sys.executable, __file__)
    on, off = zip(*((measure("--on", name), measure("--off", name)) for _ in range(ROUNDS)), strict=True)
    ratio = compare.summary([a / b for a, b in zip(on, off, strict=True)], ".2f")
    print(f"| {name} | {statistics.median(on):,.0f} | {statistics.median(off):,.0f} | {ratio} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] in (["--on"], ["--off"]):
        work, turn_off = SHORTCUTS[sys.argv[2]]
        if sys.argv[1] == "--off":
            turn_off()
        print(work())
    else:
        print(f"{compare.hardware()}. Medians and ranges of {ROUNDS} rounds.\n")
        print("| Shortcut | Steps/s on | Off | Ratio |\n|---|--:|--:|--:|")
        for name in sys.argv[1:] or SHORTCUTS:
            report(name)
