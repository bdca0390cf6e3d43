"""Subclasses of the built-in envs, and envs whose API their signatures do not show."""

import copy

import gymnasium
import numpy as np
import pytest

from baselines_compat import envs
from baselines_compat.envs import spaces
from baselines_compat.envs.replay import Replayable
from baselines_compat.envs.suites import box2d, classic_control, mujoco, robotics
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.support.errors import UserError
from baselines_compat.vec import DummyVecEnv


class WithCentre(mujoco.HopperEnv):
    def _get_obs(self):
        return np.concatenate([super()._get_obs(), self.get_body_com("torso")])


class WithTime(mujoco.HopperEnv):
    def step(self, action):
        observation, *rest = super().step(action)
        return np.append(observation, self.sim.data.time), *rest


class Doomed(mujoco.HopperEnv):
    healthy_reward = property(lambda self: super().healthy_reward + 100)
    done = property(lambda self: self.sim.data.time > 0)


class ShortSighted(robotics.FetchReachEnv):
    def _get_obs(self):
        parts = super()._get_obs()
        return parts | {"observation": parts["observation"][:3]}

    def compute_reward(self, *goals_and_info):
        return 5 * super().compute_reward(*goals_and_info)


def test_a_simulated_subclass_has_the_space_of_what_it_observes():
    assert WithCentre().observation_space.shape == WithCentre().reset().shape == (14,)
    assert WithTime().observation_space.shape == (12,)
    assert mujoco.HopperEnv().observation_space.shape == mujoco.HopperEnv()._get_obs().shape == (11,)
    robot = ShortSighted()
    assert robot.observation_space["observation"].shape == robot.reset()["observation"].shape == (3,)
    robot.unwrapped.goal = np.zeros(3)
    assert robot.step(np.zeros(4))[1] == -5


def test_a_subclass_replaces_a_property_also_in_its_copies():
    env = Doomed()
    for each in (env, copy.deepcopy(env)):
        each.reset()
        _, reward, done, _ = each.step(np.zeros(3))
        assert done and reward == pytest.approx(101, abs=0.5)


def test_a_helper_that_would_be_called_too_late_is_refused():
    with pytest.raises(UserError, match="Own._env_setup would never be called"):
        type("Own", (robotics.FetchReachEnv,), {"_env_setup": print})()


def test_a_constant_that_is_assigned_to_the_class_reaches_the_physics(monkeypatch):
    monkeypatch.setattr(classic_control.AcrobotEnv, "MAX_VEL_1", 0.01, raising=False)
    env = classic_control.AcrobotEnv()
    env.reset()
    assert max(abs(env.step(0)[0][4]) for _ in range(9)) == pytest.approx(0.01)
    assert env.observation_space.high[4] == pytest.approx(0.01)


class Doubled(box2d.LunarLander):
    continuous = True

    def step(self, action):
        observation, *rest = super().step(action)
        return 2 * observation, *rest


def test_a_landers_first_observation_comes_from_its_subclasss_step():
    own, stock = Doubled(), box2d.LunarLanderContinuous()
    own.seed(0), stock.seed(0)
    assert own.action_space == stock.action_space
    np.testing.assert_equal(own.reset(), 2 * stock.reset())
    np.testing.assert_equal(copy.deepcopy(own).step(np.ones(2))[0], 2 * stock.step(np.ones(2))[0])


class Todays:
    observation_space, action_space = spaces.Discrete(2**31), spaces.Discrete(2)

    def reset(self, **kwargs):
        return kwargs.get("seed") or 0, {}

    def step(self, action):
        return 1, 2.0, False, True, {}


class Old:
    observation_space, action_space = Todays.observation_space, Todays.action_space

    def seed(self, seed=None):
        self.first = seed

    def reset(self):
        return self.first

    def step(self, action):
        return 1, 2.0, True, {}


class OldWithTodaysArguments(Old):
    def reset(self, seed=None, options=None):
        return self.first


@pytest.mark.parametrize("bases", [(Todays, gymnasium.Env), (Old, gymnasium.Env), (OldWithTodaysArguments, envs.Env)])
def test_an_envs_api_is_known_from_its_class_or_its_results(bases):
    env = envs.Wrapper(type("Own", bases, {})())
    env.seed(7)
    assert env.reset() == 7
    assert env.step(0)[:3] == (1, 2.0, True)


def test_todays_results_from_an_old_class_are_adapted_by_a_launcher_and_else_refused():
    cls = type("Own", (Todays, envs.Env), {})
    env = Replayable(TimeLimit(cls(), 5), seed=0)
    assert env.reset() > 0
    assert env.step(0)[:3] == (1, 2.0, True)
    with pytest.raises(UserError, match="Derive it from gymnasium.Env"):
        DummyVecEnv([cls]).reset()
