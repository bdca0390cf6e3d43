"""An env draws from `np.random` and `random` what it would in a process of its own."""

import functools
import importlib
import random

import numpy as np
import pytest

from baselines_compat.cmd_util import set_global_seeds
from baselines_compat.vec import SubprocVecEnv
from tests.vec.toys import Noisy, draws


def alone(seed, count):
    set_global_seeds(seed)
    return [draws() for _ in range(count)]


def test_envs_that_share_a_worker_keep_their_own_streams():
    with SubprocVecEnv([functools.partial(Noisy, seed) for seed in range(3)], workers=1) as env:
        seen = [env.reset(), env.step([0] * 3)[0], env._apply(lambda _: draws(), None)]
        states = env._apply(lambda _: (np.random.get_state(), random.getstate()), None)
        seen.append(env.step([0] * 3)[0])
        for index, (numpy, python) in enumerate(states):
            env._apply(lambda _, a=numpy, b=python: (np.random.set_state(a), random.setstate(b)), index)
        np.testing.assert_equal(env.reset(), seen[-1])
    np.testing.assert_equal(np.swapaxes(seen, 0, 1), [alone(seed, 4) for seed in range(3)])


@pytest.mark.parametrize("start_method", [None, "fork"])
def test_only_a_fork_starts_from_the_parents_numpy_stream(start_method):
    alone(5, 1)
    with SubprocVecEnv([Noisy] * 2, start_method, workers=1) as env:
        same = env.reset() == draws()
    assert same.tolist() == [[start_method == "fork", False] * 2] * 2


@pytest.mark.parametrize("seeds", [True, False])
def test_a_module_that_seeds_on_import_seeds_every_env(tmp_path, monkeypatch, seeds):
    first_line = "set_global_seeds(7)" if seeds else "draws()"
    (tmp_path / f"made_{seeds}.py").write_text(f"from tests.vec.toys import *\n{first_line}\nclass Own(Noisy): pass\n")
    monkeypatch.syspath_prepend(tmp_path)
    with SubprocVecEnv([importlib.import_module(f"made_{seeds}").Own] * 3, workers=1) as env:
        seen = env.reset()
    assert seen.tolist() == alone(7, 1) * 3 if seeds else len(np.unique(seen)) == seen.size
