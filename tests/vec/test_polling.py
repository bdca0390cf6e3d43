"""A worker with a core of its own polls for its next request, but only for a moment."""

import numpy as np
import psutil
import pytest

from baselines_compat.cmd_util import make_vec_env
from baselines_compat.vec import SubprocVecEnv, spread, worker
from tests.helpers import wait_until

ACTIONS = np.random.default_rng(0).integers(2, size=(30, 2))


def cartpoles(monkeypatch, cores, workers):
    """The workers are forks, and so see what a test has patched."""
    monkeypatch.setattr(spread, "core_count", lambda: cores)
    settings = {"start_method": "fork", "workers": workers}
    return make_vec_env("CartPole-v1", 2, 0, vec_env_cls=SubprocVecEnv, vec_env_kwargs=settings)


def play(env):
    return np.array([env.reset(), *(env.step(row)[0] for row in ACTIONS)])


def is_asleep(env):
    return psutil.Process(env.processes[0].pid).status() == psutil.STATUS_SLEEPING


def test_a_polling_worker_stays_awake_and_gives_the_same_steps(monkeypatch):
    monkeypatch.setattr(worker, "_POLLING_SECONDS", 600)
    with cartpoles(monkeypatch, cores=1, workers=2) as sleepers:
        expected = play(sleepers)
    with cartpoles(monkeypatch, cores=2, workers=2) as env:
        np.testing.assert_array_equal(play(env), expected)
        assert not any(is_asleep(env) for _ in range(100))
    assert [process.exitcode for process in env.processes] == [0, 0]


@pytest.mark.parametrize("workers", [1, 2])
def test_without_a_core_of_its_own_it_sleeps(monkeypatch, workers):
    monkeypatch.setattr(worker, "_POLLING_SECONDS", 600)
    with cartpoles(monkeypatch, cores=1, workers=workers) as env:
        play(env)
        wait_until(lambda: is_asleep(env))


def test_it_sleeps_once_the_steps_stop(monkeypatch):
    with cartpoles(monkeypatch, cores=2, workers=2) as env:
        play(env)
        wait_until(lambda: is_asleep(env))
