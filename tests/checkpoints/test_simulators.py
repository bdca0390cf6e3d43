"""A project's own envs on mujoco-py go on exactly from a checkpoint."""

import gym
import mujoco_py
import pytest

from tests.checkpoints.test_our_classes import flat, resume, seeded, step
from tests.envs import test_mujoco_py as own


@pytest.mark.parametrize("cls", [own.Cheetah, own.EarlyCheetah, own.EarlyAnt, own.PassesOverItsParent, own.Reach])
@pytest.mark.parametrize("is_made_within", [False, True])
def test_an_own_env_goes_on(cls, is_made_within):
    def begin(script):
        script.env = None if is_made_within else seeded(cls())
        if script.env:
            script.env.reset()

    def turn(script):
        if script.turns in (0, 10):
            script.env = script.env or seeded(cls())
            script.env.reset()
            script.env.render()
            script.env.sim.model.body_mass[1] *= 1.1
        return step(script.env)

    assert resume(begin, turn) == ""


def test_a_planner_keeps_its_sims_and_saved_states():
    def begin(script):
        script.env = seeded(gym.make("Hopper-v2"))
        script.env.reset()

    def turn(script):
        if script.turns == 2:
            script.copy = mujoco_py.MjSim(script.env.model, nsubsteps=2)
            script.saved = script.env.sim.get_state()
            script.early = mujoco_py.MjModel(script.env.fullpath)
        if script.turns < 2:
            return step(script.env)
        script.copy.step(), script.early.step()
        script.env.sim.set_state(script.saved)
        return flat(step(script.env), script.copy.data.qpos, script.early.data.qpos)

    assert resume(begin, turn) == ""
