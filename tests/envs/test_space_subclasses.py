"""A space is known by the class that it derives from, whatever its name and attributes."""

import gym
import gymnasium
import numpy as np
import pytest
import stable_baselines

from baselines_compat.envs.spaces import kind_of
from baselines_compat.support.errors import UserError


class Cells(gym.spaces.Discrete):
    low, high = np.zeros(1), np.ones(1)


class Levels(gym.spaces.Box):
    n, nvec = 3, [3]


class MultiDiscrete(gym.Space):
    """A project's own, which only shares the name."""

    low, high = np.zeros(2), np.ones(2)


def lake(observations, actions):
    env = gym.make("FrozenLake-v0")
    env.seed(0)
    env.observation_space, env.action_space = observations, actions
    actions.seed(0)
    return env


@pytest.mark.parametrize("name", ["A2C", "DQN"])
def test_a_subclass_trains_and_loads_as_its_base_does(name, tmp_path):
    algorithm = getattr(stable_baselines, name)
    settings = {"learning_starts": 40} if name == "DQN" else {}
    plain, derived = (
        algorithm("MlpPolicy", lake(space(16), space(4)), seed=0, **settings).learn(60)
        for space in (gym.spaces.Discrete, Cells)
    )
    derived.save(tmp_path / "agent.zip")
    loaded = algorithm.load(tmp_path / "agent.zip", lake(Cells(16), Cells(4)))
    np.testing.assert_equal(loaded.get_parameters(), plain.get_parameters())


def test_kinds():
    spaces = [Levels(0, 1, (1,)), gymnasium.spaces.MultiBinary(2), MultiDiscrete((2,), int)]
    assert list(map(kind_of, spaces)) == ["Box", "MultiBinary", None]


def test_a_space_of_no_known_kind_is_not_taken_for_a_box():
    own, known = MultiDiscrete((2,), int), Cells(4)
    for env in (lake(own, known), lake(known, own)):
        with pytest.raises(UserError, match="MultiBinary"):
            stable_baselines.A2C("MlpPolicy", env)
