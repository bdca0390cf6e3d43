"""A monitor gets the env's own rewards, however a wrapper steps it."""

import pytest

from baselines_compat import envs
from baselines_compat.envs.raw_rewards import RawRewards, WrappersRewards


class Twice(envs.Wrapper):
    def __init__(self, env, ways):
        super().__init__(env)
        self.ways = ways

    def step(self, action):
        for way in self.ways:
            observation, _, done, info = getattr(self, way).step(action)
        return observation, 7.0, done, info


class Settling(envs.Env):
    """Its reset takes a step, as LunarLander's does."""

    def reset(self):
        return self.step(0)[0]

    def step(self, action):
        return 0, 1.0, False, {}


@pytest.mark.parametrize("make", [lambda: envs.make("CartPole-v1"), lambda: envs.Wrapper(Settling())])
@pytest.mark.parametrize("ways", [("env", "env"), ("unwrapped", "unwrapped"), ("env", "unwrapped")])
def test_each_step_that_a_wrapper_takes_counts_once(make, ways):
    raw = RawRewards(make(), lambda env: Twice(env, ways))
    raw.reset()
    assert raw.step(0)[1] == 2
    assert WrappersRewards(raw).step(1)[1] == 7
