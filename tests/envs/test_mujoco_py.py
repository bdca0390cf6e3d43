"""`mujoco_py`, and the envs that projects built on it."""

import copy
import json
import os
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import gym
import mujoco_py
import numpy as np
import pytest
from gym.envs import mujoco, robotics

from baselines_compat.support.errors import UserError

RECORDED = Path(__file__).parent / "recorded"
BALL = '<mujoco><worldbody><body name="ball"><freejoint/><geom size="1"/></body></worldbody></mujoco>'


def test_the_simulator_gives_mujoco_pys_numbers():
    found = runpy.run_path(str(RECORDED / "simulator.py"), run_name="tests.recorded")["record"]()
    expected = json.loads((RECORDED / "simulator.json").read_text())
    assert found.pop("names") == expected.pop("names")
    for name, value in expected.items():
        assert np.shape(found[name]) == np.shape(value), name
        np.testing.assert_allclose(found[name], value, atol=1e-4, err_msg=name)


def test_a_model_finds_its_files_and_is_saved_with_its_changes(tmp_path):
    (tmp_path / "part.xml").write_text('<mujocoinclude><geom size="1" mass=2.0, name="a"/></mujocoinclude>')
    (tmp_path / "model.xml").write_text(BALL.replace('<geom size="1"/>', '<include file="part.xml"/>'))
    model = mujoco_py.load_model_from_path(str(tmp_path / "model.xml"))
    model.geom_friction[model.geom_name2id("a"), 0] = 3
    for again in (mujoco_py.load_model_from_xml(model.get_xml()), mujoco_py.load_model_from_mjb(model.get_mjb())):
        assert (again.geom_friction[0, 0], again.body_mass[1]) == (3, 2)
    model.body_mass[1] = 5
    with pytest.raises(UserError, match="cannot write a change of body_mass"):
        model.get_xml()
    with pytest.raises(ValueError, match="no body named 'bell'. It has world, ball"):
        model.body_name2id("bell")
    with pytest.raises(UserError, match="not XML.*line 1"):
        mujoco_py.load_model_from_xml(BALL[:-3])


def test_a_pool_steps_each_sim_and_an_unstable_one_raises(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log.
    sim = mujoco_py.MjSim(mujoco_py.load_model_from_xml(BALL), nsubsteps=3, udd_callback=lambda sim: {"own": 7.0})
    pool = mujoco_py.MjSimPool.create_from_sim(sim, 2)
    pool.step(1), sim.step()
    assert pool.sims[0].get_state() == sim.get_state() != pool.sims[1].get_state()
    pool.sims[1].set_state_from_flattened(sim.get_state().flatten())
    assert pool.sims[1].get_state() == sim.get_state() and pool.sims[1].udd_state == {"own": 7.0}
    sim.data.qvel[0] = np.nan
    with pytest.raises(mujoco_py.MujocoException, match="QVEL"):
        sim.step()
    sim.step()


def test_a_built_in_env_has_a_sim_and_broadcasts_actions():
    env = gym.make("HalfCheetah-v3")
    env.reset()
    saved = env.sim.get_state()
    first = env.step(np.full(6, 0.5))[0]
    for each, action in ((env, np.full((1, 6), 0.5)), (pickle.loads(pickle.dumps(env)), 0.5)):
        each.sim.set_state(saved)
        np.testing.assert_allclose(each.step(action)[0], first, atol=1e-6)
    assert env.model.body_names[env.model.body_name2id("torso")] == "torso"
    assert isinstance(env.unwrapped, mujoco.MujocoEnv)


def test_a_built_in_env_takes_another_model_and_has_its_old_infos(tmp_path):
    text = (Path(mujoco.__file__).parent / "assets/hopper.xml").read_text()
    (tmp_path / "slow.xml").write_text(text.replace('timestep="0.002"', 'timestep="0.001"'))
    env = mujoco.HopperEnv(str(tmp_path / "slow.xml"), 2.0)
    assert (env.dt, env._forward_reward_weight, env.done) == (0.004, 2.0, False)
    env.sim = mujoco_py.MjSim(mujoco_py.load_model_from_xml(text))
    env.step(np.zeros(3))
    assert env.sim.data.time == pytest.approx(0.008)
    _, reward, _, info = mujoco.AntEnv().step(np.ones(8))
    assert info["reward_ctrl"] == -4
    assert reward == pytest.approx(sum(value for key, value in info.items() if key.startswith("reward_")))
    with pytest.raises(UserError, match="contact_cost_weight has no effect"):
        mujoco.HumanoidEnv(contact_cost_weight=1.0)


class Cheetah(mujoco.MujocoEnv, gym.utils.EzPickle):
    def __init__(self):
        mujoco.MujocoEnv.__init__(self, "half_cheetah.xml", 5)
        gym.utils.EzPickle.__init__(self)

    def step(self, action):
        start = self.sim.data.qpos[0]
        self.do_simulation(action, self.frame_skip)
        reward = (self.sim.data.qpos[0] - start) / self.dt - 0.1 * np.square(action).sum()
        return self.state_vector()[1:], reward, False, {}

    def reset_model(self):
        positions = self.init_qpos + self.np_random.uniform(-0.1, 0.1, 9)
        self.set_state(positions, self.init_qvel + 0.1 * self.np_random.randn(9))
        return self.state_vector()[1:]


class EarlyCheetah(mujoco.MujocoEnv):
    reset_model = Cheetah.reset_model

    def __init__(self):
        super().__init__("half_cheetah.xml", 5)

    def _step(self, action):
        start = self.model.data.qpos[0]
        self.do_simulation(action, self.frame_skip)
        reward = (self.data.qpos[0, 0] - start[0]) / self.dt - 0.1 * np.square(action).sum()
        return self.state_vector()[1:], reward, False, {}


class PassesOverItsParent(mujoco.AntEnv):
    def __init__(self):
        self._ctrl_cost_weight = 0.5
        mujoco.MujocoEnv.__init__(self, os.path.join(os.path.dirname(mujoco.__file__), "assets/ant.xml"), 5)


class EarlyAnt(mujoco.AntEnv):
    def _step(self, action):
        assert self.model.data.qpos.shape == (15, 1)
        return super()._step(action)

    def get_body_com(self, name):
        return self.data.get_body_xpos(name)


def episode(env, steps=30):
    env.seed(3)
    actions = np.random.RandomState(0).uniform(-1, 1, (steps, *env.action_space.shape))
    return [env.reset(), *(env.step(action)[:3] for action in actions)]


@pytest.mark.parametrize(
    "own, built_in",
    [(Cheetah, "HalfCheetah"), (EarlyCheetah, "HalfCheetah"), (PassesOverItsParent, "Ant"), (EarlyAnt, "Ant")],
)
def test_an_own_env_plays_as_the_built_in_one_that_it_imitates(own, built_in):
    env, original = own(), gym.make(f"{built_in}-v2").unwrapped
    assert (env.observation_space, env.action_space) == (original.observation_space, original.action_space)
    for each in (env, pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
        np.testing.assert_equal(episode(each), episode(original))


class Reach(robotics.FetchEnv):
    def __init__(self):
        slides = {"robot0:slide0": 0.4049, "robot0:slide1": 0.48, "robot0:slide2": 0.0}
        super().__init__("fetch/reach.xml", 20, 0.2, True, False, True, 0.0, 0.15, 0.15, 0.05, slides, "dense")


def test_an_own_robot_moves_as_the_built_in_one():
    ends = []
    for env in (Reach(), robotics.FetchReachEnv("dense")):
        env.seed(0)
        start = env.reset()
        end = [env.step(np.array([0.5, -0.5, 0.5, 0]))[0] for _ in range(5)][-1]
        assert env.observation_space.contains(end)
        ends.append([part - start["achieved_goal"] for part in (end["achieved_goal"], end["desired_goal"])])
    np.testing.assert_allclose(*ends, atol=5e-3)


DRAWING = """
import gym, mujoco_py, numpy as np
model = mujoco_py.load_model_from_xml('''<mujoco><worldbody><camera name="top" pos="0 0 5"/>
  <geom size=".5" pos="0 1 0" rgba="1 0 0 1"/></worldbody></mujoco>''')
sim = mujoco_py.MjSim(model)
mujoco_py.MjViewer(sim).render()
for size in (40, 700):
    picture, depth = sim.render(size, size, camera_name="top", depth=True)
    low, high = picture[: size // 2], picture[size // 2 :]
    assert high[..., 0].sum() > 2 * high[..., 2].sum() and not low.any() and depth.min() < 1
env, other = gym.make("Hopper-v2"), gym.make("FetchReach-v1")
env.reset(), other.reset()
first = env.render("rgb_array", width=32, height=24)
assert first.shape == (24, 32, 3) and first.std() > 5
assert other.render("rgb_array").shape == (500, 500, 3)
other.close()
assert np.array_equal(env.render("rgb_array", width=32, height=24), first)
"""


def test_pictures_are_drawn_off_screen():
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["MUJOCO_GL"] = "egl"
    done = subprocess.run([sys.executable, "-c", DRAWING], env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


def test_a_built_in_robot_obeys_a_weld_that_is_switched_off():
    heights = []
    for is_active in (True, False):
        env = gym.make("FetchReach-v1")
        env.reset()
        env.sim.model.eq_active[:] = is_active
        heights.append([env.step(np.array([0.0, 0.0, 1.0, 0.0]))[0]["achieved_goal"][2] for _ in range(8)][-1])
    assert heights[0] > heights[1] + 0.1
