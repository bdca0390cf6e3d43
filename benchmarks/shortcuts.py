"""Time each shortcut of docs/architecture.md with it on and off: `shortcuts.py [NAME...]`.

One process is timed by its CPU time. The shortcuts of several ranks and of a GPU need a quiet machine.
"""

import contextlib
import os
import statistics
import sys
import time
from functools import partial
from unittest import mock

import compare
import numpy as np
import torch

from baselines_compat import make_atari_env
from baselines_compat.atari import openings
from baselines_compat.networks import module, patches
from baselines_compat.networks.base import Network
from baselines_compat.support import compiled
from baselines_compat.vec import VecFrameStack

ROUNDS = 5
BREAKOUT = "BreakoutNoFrameskip-v4"


def breakouts() -> VecFrameStack:
    return VecFrameStack(make_atari_env(BREAKOUT, 8, 0, use_subprocess=False), 4)


def stepping() -> float:
    env, plan = breakouts(), np.random.default_rng(0).integers(4, size=(600, 8))
    env.reset()
    start = time.process_time()
    for actions in plan:
        env.step(actions)
    return plan.size / (time.process_time() - start)


def learning(algorithm: str, env: str, steps: int, clock=time.process_time) -> float:
    import stable_baselines

    policy, env = ("CnnPolicy", breakouts()) if env == BREAKOUT else ("MlpPolicy", env)
    model = getattr(stable_baselines, algorithm)(policy, env, seed=0, n_cpu_tf_sess=1).learn(1024)
    start = clock()
    model.learn(steps, reset_num_timesteps=False)
    return steps / (clock() - start)


def q_learning() -> float:
    """In a new process, since numpy's operators are intercepted once and for all."""
    return 1e6 / compare.figure(sys.executable, compare.HERE / "q_table.py", "--era")


@contextlib.contextmanager
def torchs_dispatch():
    with mock.patch.multiple(module.Module, __call__=torch.nn.Module.__call__, __setattr__=torch.nn.Module.__setattr__):
        with mock.patch.object(module.Linear, "forward", torch.nn.Linear.forward):
            yield


def without(owner: object, name: str):
    return partial(mock.patch.object, owner, name, lambda *_: None)


def variable(**values: str):
    return partial(mock.patch.dict, os.environ, values)


# The work that each shortcut is for, and what turns it off.
SHORTCUTS = {
    "openings": (stepping, without(openings, "is_exact")),
    "pixels": (stepping, partial(mock.patch.object, compiled, "pixels", None)),
    "tape": (partial(learning, "SAC", "Pendulum-v0", 1000), without(Network, "wiring")),
    "patches": (partial(learning, "PPO2", BREAKOUT, 1024), without(patches, "_distinct")),
    "dispatch": (partial(learning, "TRPO", "CartPole-v1", 8192), torchs_dispatch),
    "operators": (q_learning, variable(UNCOMPILED="1")),
    "one-copy": (partial(compare.launcher, "run_atari", 8, 1024, 3), variable(BASELINES_COMPAT_REDUCE="mpi")),
}
if torch.cuda.is_available():
    SHORTCUTS["cuda-graphs"] = (
        partial(learning, "PPO2", BREAKOUT, 4096, time.perf_counter),
        without(Network, "wiring"),
    )


def main(names: list[str]) -> None:
    print(
        f"{compare.hardware()}. Medians and ranges of {ROUNDS} rounds.\n\n| Shortcut | On | Off | Ratio |\n|---|--:|--:|--:|"
    )
    for name in names or SHORTCUTS:
        measure, turned_off = SHORTCUTS[name]
        on, off = [], []
        for _ in range(ROUNDS):
            on.append(measure())
            with turned_off():
                off.append(measure())
        ratios = [a / b for a, b in zip(on, off, strict=True)]
        speeds = " | ".join(f"{statistics.median(speeds):,.0f}" for speeds in (on, off))
        print(f"| {name} | {speeds} | {compare.summary(ratios, '.2f')} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
