"""Which envs share a worker."""

import functools
import os
import random

import gymnasium
import pytest

from baselines_compat import envs
from baselines_compat.cmd_util import Monitor, make_atari, make_atari_env, wrap_deepmind
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.independence import is_independent
from baselines_compat.envs.suites.classic_control import CartPoleEnv
from baselines_compat.legacy.baselines import vec_envs
from baselines_compat.legacy.gym.wrappers import TransformReward
from baselines_compat.vec import SubprocVecEnv, spread
from tests.helpers import rows, run
from tests.vec.toys import Echo

CHAIN = functools.partial(envs.make, "NChain-v0")


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setattr(spread, "core_count", lambda: 1)


def test_only_built_in_envs_under_built_in_wrappers_are_independent():
    cartpole = Monitor(envs.make("CartPole-v1"), None)
    assert is_independent(cartpole)
    assert is_independent(as_old(gymnasium.make("CartPole-v1")))
    assert is_independent(make_atari_env("BreakoutNoFrameskip-v4", 1, 0).envs[0])
    assert is_independent(wrap_deepmind(make_atari("BreakoutNoFrameskip-v4"), frame_stack=True))
    assert not is_independent(Monitor(Echo(), None))
    assert not is_independent(type("Own", (CartPoleEnv,), {})())
    assert not is_independent(Monitor(type("Own", (envs.Wrapper,), {})(cartpole), None))
    assert not is_independent(TransformReward(cartpole, lambda reward: reward + random.random()))
    cartpole.unwrapped.step = lambda action: None
    assert not is_independent(cartpole)


@pytest.mark.parametrize(
    ("makers", "workers", "processes"),
    [([CHAIN] * 3, None, 1), ([Echo] * 3, None, 3), ([CHAIN, Echo, CHAIN], None, 3), ([Echo] * 3, 2, 2)],
)
def test_other_envs_have_a_worker_each_unless_the_workers_are_given(makers, workers, processes):
    with SubprocVecEnv(makers, workers=workers) as env:
        assert len(set(env._apply(lambda _: os.getpid(), None))) == len(env.processes) == processes
        env.reset()
        assert ["steps" in info for info in env.step([0] * 3)[3]] == [make is Echo for make in makers]


def test_built_in_envs_that_were_made_with_other_constants_do_not_share():
    def make(length):
        from gymnasium.envs.classic_control import AcrobotEnv

        AcrobotEnv.LINK_LENGTH_1 = length
        return envs.make("Acrobot-v1")

    with SubprocVecEnv([functools.partial(make, length) for length in (2.0, 3.0)]) as env:
        assert env.get_attr("LINK_LENGTH_1") == [2.0, 3.0]


def test_in_series_is_the_envs_to_a_worker():
    with vec_envs.SubprocVecEnv([Echo] * 4, in_series=2) as env:
        assert len(env.processes) == 2


RAIL = """
import gym, numpy as np
WORLD = {}
class Rail(gym.Env):
    observation_space, action_space = gym.spaces.Box(0, 9, (1,)), gym.spaces.Discrete(2)
    def reset(self):
        WORLD["steps"] = 0
        return np.zeros(1)
    def step(self, action):
        WORLD["steps"] += 1
        return np.zeros(1), 1.0, WORLD["steps"] >= 6, {}
gym.register("Rail-v0", entry_point=Rail)
"""


def test_a_launcher_gives_each_of_a_users_envs_its_own_globals(tmp_path):
    (tmp_path / "rail.py").write_text(RAIL)
    flags = "--algo a2c --env rail:Rail-v0 --num-envs 3 --num-timesteps 45 --log-dir run".split()
    run("-m", "launchers.run_gym", *flags, cwd=tmp_path, env={"SLURM_CPUS_ON_NODE": "1"})
    lengths = [[row["l"] for row in rows(file)] for file in (tmp_path / "run").rglob("*monitor.csv")]
    assert lengths == [["6", "6"]] * 3
