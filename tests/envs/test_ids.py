import itertools
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from baselines_compat import envs, to_gymnasium
from baselines_compat.envs import atari_ids, old_ids
from baselines_compat.support.errors import UserError
from tests.helpers import run

SHAPES = {"Reacher-v2": (11,), "Ant-v2": (111,), "Ant-v3": (111,), "Humanoid-v2": (376,), "Pusher-v2": (23,)}


def reset_and_step(env_id):
    with envs.make(env_id) as env:
        env.reset()
        observation, reward, done, info = env.step(env.action_space.sample())
    assert np.isfinite(reward) and done in (True, False) and isinstance(info, dict)
    if env.observation_space.shape is not None:
        assert np.shape(observation) == env.observation_space.shape == SHAPES.get(env_id, np.shape(observation))
    return observation


@pytest.mark.parametrize("env_id", [row["id"] for row in old_ids.rows()])
def test_every_retired_id_plays(env_id):
    if sys.version_info >= (3, 14) and "box2d" in envs.spec(env_id).entry_point:
        pytest.skip("box2d has no wheels for this Python")
    reset_and_step(env_id)


@pytest.mark.parametrize("part", range(8))
def test_every_atari_id_plays(part, every_game):
    """Loading a ROM is slow, so by default each game plays in one of the families, which take turns."""
    games = itertools.groupby(atari_ids.rows(), lambda row: row["kwargs"]["game"])
    for number, (_, rows) in enumerate(games):
        ids = [row["id"] for row in rows]
        for env_id in ids if every_game else [ids[number % len(ids)]]:
            if number % 8 == part:
                assert (reset_and_step(env_id).shape == (128,)) == ("-ram" in env_id)


def test_dropped_and_misspelt_ids_are_told_apart():
    with pytest.raises(UserError, match="no successor"):
        envs.make("Striker-v2")
    with pytest.raises(UserError, match="Did you mean Hopper-v"):
        envs.make("Hoper-v2")


def test_a_difference_is_said_once_and_a_missing_extra_is_named():
    assert run("-c", "import gym; gym.make('Hopper-v2'); gym.make('Hopper-v2')").count("physics") == 1
    script = "import sys, gym; sys.modules['mujoco'] = None; gym.make('Hopper-v2')"
    assert "pip install 'baselines-compat[mujoco]'" in run("-c", script, status=1)


@pytest.mark.parametrize("env_id", ["HalfCheetah-v5", "dm_control/cartpole-balance-v0"])
def test_todays_ids_have_the_old_api(env_id):
    if sys.version_info >= (3, 13) and "dm_control" in env_id:
        pytest.skip("dm_control has no wheels for this Python")

    def first_step():
        env = envs.make(env_id)
        env.seed(3)
        env.reset()
        observation, *_ = env.step(np.zeros(env.action_space.shape))
        return repr(observation)

    assert first_step() == first_step()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("env_id", ["CartPole-v1", "Pendulum-v0", "FrozenLake-v0", "PongNoFrameskip-v4", "Hopper-v2"])
def test_to_gymnasium_passes_the_checker(env_id):
    env = to_gymnasium(envs.make(env_id))
    check_env(env, skip_render_check=True)
    assert len(env.step(env.action_space.sample())) == 5


def test_stable_baselines3_trains_on_an_old_env():
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", to_gymnasium(envs.make("Pendulum-v0")), n_steps=256, n_epochs=1).learn(256)
    assert [episode["l"] for episode in model.ep_info_buffer] == [200]
