"""The default number of workers, and what makes a launcher's envs cheap to step."""

import functools
import signal

import numpy as np
import pytest

from baselines_compat import envs
from baselines_compat.envs.core import TRUNCATED
from baselines_compat.envs.state import Resumable
from baselines_compat.envs.suites import mujoco_bodies
from baselines_compat.vec import batch
from launchers.job.envs import env_maker
from launchers.job.workers import Trial, usual_workers
from launchers.presets.gym import Mujoco
from tests.helpers import run

CARTPOLE, HUMANOID, SLOW = 10e-6, 200e-6, 5e-3
CRASH = """
import ctypes
from gymnasium.envs.classic_control import CartPoleEnv
from launchers.job.envs import env_maker, make_envs
from launchers.presets.gym import Gym

def crash(*_):
    ctypes.string_at(0)

CartPoleEnv.reset = crash
make_envs([env_maker(Gym(), "CartPole-v1", {}, 0, None)], 0, 9).reset()
"""


@pytest.mark.parametrize(
    ("count", "cores", "seconds", "workers"),
    [
        (8, 1, SLOW, 0),
        (1, 64, SLOW, 0),
        (8, 64, CARTPOLE, 0),
        (8, 2, HUMANOID, 2),
        (8, 7, SLOW, 4),  # Some worker has two envs in any case.
        (8, 64, SLOW, 8),
        (1200, 64, CARTPOLE, 20),
        (8, 1, None, 8),
    ],
)
def test_workers_are_used_where_they_pay(count, cores, seconds, workers):
    assert usual_workers(count, cores, seconds) == workers


def test_only_a_built_in_env_is_stepped_on_trial():
    class Own(envs.Wrapper):
        def reset(self):
            raise AssertionError("It has been played.")

    assert Trial(lambda: Resumable(Own(envs.make("CartPole-v1")))).step_seconds() is None
    trial = Trial(env_maker(Mujoco(), "CartPole-v1", {}, 0, None))
    assert trial.step_seconds() > 0 and trial.get_total_steps() >= 5


def test_a_launchers_infos_keep_only_what_is_learnt_from():
    env = env_maker(Mujoco(), "Reacher-v2", {}, 0, None)()
    env.reset()
    *earlier, last = [env.step(np.zeros(2))[3] for _ in range(50)]
    assert not any(earlier) and last.keys() == {"episode", TRUNCATED}
    assert last["episode"]["l"] == 50 and last[TRUNCATED] is True


def test_a_crash_in_the_rank_says_where_it_was(tmp_path):
    output = run("-c", CRASH, status=-signal.SIGSEGV, cwd=tmp_path)
    assert "Segmentation fault" in output and "in crash" in output


@pytest.mark.parametrize(
    "make", [functools.partial(envs.make, "Hopper-v2"), env_maker(Mujoco(), "Hopper-v5", {}, 0, None)]
)
def test_mujocos_clock_is_stopped_and_changes_no_step(make):
    import mujoco

    def play():
        mujoco.mj_resetData(bare.model, bare.data)
        mujoco.mj_step(bare.model, bare.data, 200)
        return bare.data.qpos.tobytes(), bare.data.timer[0].duration

    bare = make().unwrapped
    without, untimed = play()
    mujoco.MjData(bare.model)  # This starts the clock again.
    with_clock, timed = play()
    assert without == with_clock and untimed == 0 < timed


def test_a_scripts_own_clock_stays():
    import mujoco

    mujoco.set_mjcb_time(clock := lambda: 0.0)
    try:
        envs.make("Hopper-v2")
        assert mujoco.get_mjcb_time() is clock
    finally:
        mujoco.set_mjcb_time(None)


@pytest.mark.parametrize("env_id", ["Reacher-v2", "Pusher-v2", "Ant-v2", "Reacher-v5"])
def test_remembered_bodies_change_no_step(monkeypatch, env_id):
    def play():
        env = env_maker(Mujoco(), env_id, {}, 0, None)()
        assert env.is_independent()
        actions = np.random.default_rng(0).uniform(-1, 1, (120, *env.action_space.shape))
        return env.reset(), [batch.step_and_reset(env, action)[:3] for action in actions]

    remembered = play()
    monkeypatch.setattr(mujoco_bodies, "remember", lambda env: None)
    np.testing.assert_equal(remembered, play())
