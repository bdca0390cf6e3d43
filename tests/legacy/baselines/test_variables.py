"""baselines' `tf_util.save_state` and `load_state`."""

import json

import gym
import numpy as np
import pytest
from baselines.common import tf_util
from baselines.common.vec_env import VecNormalize
from baselines.ppo1.mlp_policy import MlpPolicy
from baselines.ppo2 import ppo2
from stable_baselines.common import make_vec_env

from baselines_compat.legacy.baselines import env_statistics, variables
from baselines_compat.legacy.tensorflow import api
from baselines_compat.support.errors import UserError
from tests.helpers import ROOT

RELEASED = ROOT / "tests/released/variables-1"


@pytest.fixture(autouse=True)
def no_earlier_models(monkeypatch):
    monkeypatch.setattr(variables, "_models", {})


def policy(scope="pi", width=4):
    env = gym.make("Pendulum-v0")
    return MlpPolicy(scope, env.observation_space, env.action_space, hid_size=width, num_hid_layers=1)


def answer(pi):
    action, value = pi.act(False, np.ones(3))
    return [action.item(), float(value)]


def test_each_policy_gets_the_weights_of_its_own_scope(tmp_path):
    saved = [answer(policy(scope)) for scope in ("left", "right")]
    tf_util.save_state(tmp_path / "folder/state")
    right, left = policy("right"), policy("left")
    assert answer(left) != saved[0] != saved[1]
    tf_util.load_state(tmp_path / "folder/state")
    assert [answer(left), answer(right)] == saved


def test_a_released_file_answers_as_it_did():
    pi = policy()
    tf_util.load_state(RELEASED / "state")
    assert answer(pi) == pytest.approx(json.loads((RELEASED / "answer.json").read_text()), rel=1e-4)


def test_another_networks_file_is_refused_and_changes_nothing():
    pi = policy(width=5)
    before = answer(pi)
    with pytest.raises(ValueError, match="shape"):
        tf_util.load_state(RELEASED / "state")
    assert answer(pi) == before


def test_without_tensorflow_its_checkpoint_is_refused_with_advice(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "is_installed", lambda: False)
    policy()
    (tmp_path / "model.index").touch()
    with pytest.raises(UserError, match="TensorFlow checkpoint.*pip install"):
        tf_util.load_state(tmp_path / "model")


def test_weights_are_not_loaded_without_their_statistics(tmp_path):
    def learn(env, **options):
        return ppo2.learn(network="mlp", env=env, total_timesteps=0, num_hidden=4, **options)

    env = VecNormalize(make_vec_env("CartPole-v0"), use_tf=True)
    env.ob_rms.mean, env.ob_rms.count = np.full(4, 3.0), 1e9
    learn(env).save(path := tmp_path / "model")
    env_statistics._latest.clear()
    with pytest.raises(UserError, match="needs its statistics"):
        learn(make_vec_env("CartPole-v0"), load_path=path)
    learn(plain := VecNormalize(make_vec_env("CartPole-v0")), load_path=path)
    assert plain.ob_rms.mean == pytest.approx([3] * 4)


def test_a_file_that_lacks_one_of_the_models_is_refused_and_changes_nothing(tmp_path):
    policy("left")
    tf_util.save_variables(tmp_path / "one")
    left, _ = policy("left"), policy("right")
    before = answer(left)
    with pytest.raises(UserError, match="nothing for right"):
        tf_util.load_variables(tmp_path / "one")
    assert answer(left) == before
