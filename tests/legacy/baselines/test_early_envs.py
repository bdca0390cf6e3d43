"""An early learner's env helpers do what they did in its time."""

import numpy as np
import pytest

from baselines_compat import envs
from baselines_compat.atari import wrappers
from baselines_compat.legacy.baselines import a2c, early_policies, ppo2
from baselines_compat.legacy.baselines.early_envs import with_skip
from baselines_compat.legacy.baselines.vec_envs import VecNormalize
from baselines_compat.support.errors import UserError
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv

PONG = "PongNoFrameskip-v4"


class Own(envs.Wrapper):
    pass


class OwnSkip(envs.Wrapper):
    def step(self, action):
        self.env.step(action)
        return self.env.step(action)


def frames_in_a_step(env):
    env.reset()
    ale = env.unwrapped.envs[0].unwrapped.ale if hasattr(env, "num_envs") else env.unwrapped.ale
    before = ale.getFrameNumber()
    env.step([0] if hasattr(env, "num_envs") else 0)
    return ale.getFrameNumber() - before


@pytest.mark.parametrize("vectorise", [DummyVecEnv, SubprocVecEnv])
def test_a_learner_that_stacks_frames_gets_the_skip_of_2017(vectorise):
    with vectorise([lambda: wrappers.wrap_deepmind(envs.make(PONG))]) as env:
        a2c.learn(early_policies.CnnPolicy, env, 0, total_timesteps=5)
        assert frames_in_a_step(env) == 4


def test_an_env_that_skips_gets_no_second_skip():
    assert frames_in_a_step(with_skip(wrappers.wrap_deepmind(wrappers.make_atari(PONG)), True)) == 4
    assert (
        frames_in_a_step(with_skip(DummyVecEnv([lambda: OwnSkip(wrappers.wrap_deepmind(envs.make(PONG)))]), True)) == 2
    )


def test_a_missing_skip_is_refused_where_it_is_in_doubt():
    for env, is_of_2017 in (
        (DummyVecEnv([lambda: wrappers.wrap_deepmind(Own(envs.make(PONG)))]), True),
        (wrappers.wrap_deepmind(envs.make(PONG)), False),
    ):
        with pytest.raises(UserError, match="shows every frame"):
            frames_in_a_step(with_skip(env, is_of_2017))


def test_early_ppo2s_returns_run_on_past_the_end_of_an_episode():
    env = VecNormalize(DummyVecEnv([lambda: envs.make("CartPole-v1")]), gamma=1)
    ppo2.learn(policy=early_policies.MlpPolicy, env=env, nsteps=200, total_timesteps=200, ent_coef=0, lr=0)
    np.testing.assert_equal(env.ret, [200])
