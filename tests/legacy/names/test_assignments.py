"""An assignment to a name of an old module takes effect, or is refused by name."""

import importlib
import pickle
from unittest import mock

import cloudpickle
import gym
import pandas as pd
import pytest
from baselines import results_plotter, run
from gym.envs.toy_text import blackjack, frozen_lake

from baselines_compat.support.errors import UserError
from tests import helpers

FALLING = """
import gym
from gym.envs.box2d import lunar_lander
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv

def height(kind):
    env = kind([lambda: gym.make("LunarLander-v2")])
    env.seed(0)
    env.reset()
    return [env.step([0])[0][0, 1] for _ in range(20)][-1]

usual = height(DummyVecEnv)
lunar_lander.FPS *= 2
if __name__ == "__main__":
    assert height(SubprocVecEnv) == height(DummyVecEnv) != usual
    lunar_lander.FPS = 50
    assert height(SubprocVecEnv) == usual
    print("it holds")
"""


def test_an_envs_constant_holds_here_and_in_workers(tmp_path):
    pytest.importorskip("Box2D")
    (tmp_path / "old.py").write_text(FALLING)
    assert "it holds" in helpers.run("-m", "baselines_compat", "old.py", cwd=tmp_path)


def test_an_envs_tables_and_functions_can_be_patched_and_put_back():
    with (
        mock.patch.object(frozen_lake, "MAPS", {"4x4": ["SG"]}),
        mock.patch.object(blackjack, "draw_card", lambda _: 2),
    ):
        assert gym.make("FrozenLake-v0").nS == 2 and gym.make("Blackjack-v0").reset()[:2] == (4, 2)
    assert gym.make("FrozenLake-v0").nS == 16
    assert len({gym.make("Blackjack-v0").reset() for _ in range(20)}) > 1


def test_the_zoo_may_add_the_name_that_its_oldest_pickles_have(monkeypatch):
    from stable_baselines.common import buffers

    monkeypatch.setattr(buffers, "Memory", buffers.ReplayBuffer, raising=False)
    assert pickle.loads(b"cstable_baselines.common.buffers\nMemory\n.") is buffers.ReplayBuffer


def test_the_plotters_window_can_be_set(monkeypatch):
    from matplotlib import pyplot

    monkeypatch.setattr(results_plotter, "EPISODES_WINDOW", 2)
    episodes = results_plotter.ts2xy(pd.DataFrame({"r": [1, 3, 7], "l": 1, "t": 0}), "episodes")
    results_plotter.plot_curves([episodes], "episodes", "reward", "")
    assert pyplot.gca().lines[0].get_ydata().tolist() == [2, 5]
    pyplot.close()


def test_baselines_run_uses_the_scripts_env_and_learner(monkeypatch):
    monkeypatch.setattr(run, "build_env", lambda args: own)
    monkeypatch.setattr("baselines.ppo2.ppo2.learn", lambda env, **settings: env)
    own = gym.make("MountainCar-v0")
    assert run.main(["--env=CartPole-v0"]) is own


@pytest.mark.parametrize(
    "path",
    [
        "gym.envs.classic_control.cartpole.GRAVITY",
        "gym.envs.classic_control.CartPoleEnv",
        "gym.envs.mujoco.mujoco_env.DEFAULT_SIZE",
        "gym.spaces.Box",
        "baselines.common.atari_wrappers.WarpFrame",
        "baselines.logger.dumpkvs",
        "stable_baselines.common.policies.nature_cnn",
        "stable_baselines.sac.sac.ReplayBuffer",
        "stable_baselines.ppo2.ppo2.Runner",
    ],
)
def test_what_nothing_would_read_is_refused(path):
    module, _, name = path.rpartition(".")
    with pytest.raises(UserError, match=f"Assigning to {path} would change nothing"):
        setattr(importlib.import_module(module), name, object())


def test_a_package_takes_new_names_and_can_be_pickled(monkeypatch):
    monkeypatch.setattr(gym.spaces, "Graph", dict, raising=False)
    assert pickle.loads(cloudpickle.dumps(gym.spaces)).Graph is dict


def test_a_helper_does_not_pass_over_the_scripts_gym_make(monkeypatch):
    from stable_baselines.common import make_vec_env

    script = {"__name__": "__main__", "gym": gym, "make": gym.make, "make_vec_env": make_vec_env}
    monkeypatch.setattr(gym, "make", eval("lambda id: make('MountainCar-v0')", script))
    assert eval("make_vec_env(lambda: gym.make('CartPole-v0'))", script).observation_space.shape == (2,)
    with pytest.raises(UserError, match="make_vec_env would make CartPole-v0 without the function"):
        eval("make_vec_env('CartPole-v0')", script)
