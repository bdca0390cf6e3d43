"""Calls that the old stack took, the types of its errors, and its models' plain attributes."""

import functools

import gym
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stable_baselines import A2C, ACER, DDPG, DQN, GAIL, PPO2, SAC, TD3, TRPO, deepq, sac
from stable_baselines.common.callbacks import CallbackList
from stable_baselines.common.policies import MlpPolicy

from baselines_compat.support.errors import UserError
from tests.helpers import ROOT

DISCRETE, BOX = "CartPole-v1", "Pendulum-v0"


def shapes(model):
    return {name: array.shape for name, array in model.get_parameters().items()}


def test_a_partial_policy_lasts_through_a_file(tmp_path, capsys):
    policy = functools.partial(deepq.MlpPolicy, dueling=False, layers=[7])
    model = DQN(policy, DISCRETE, policy_kwargs={"layers": [3]})
    assert shapes(model) == shapes(DQN("MlpPolicy", DISCRETE, policy_kwargs={"dueling": False, "layers": [3]}))
    model.save(tmp_path / "model")
    for given in ({}, {"policy": functools.partial(deepq.MlpPolicy, dueling=False)}):
        loaded = DQN.load(tmp_path / "model", **given)
        loaded.setup_model()
        assert shapes(loaded) == shapes(model)
    assert not capsys.readouterr().err


def test_an_old_file_keeps_the_keywords_of_its_partial_policy():
    """The old stack saved it from `partial(MlpPolicy, dueling=False, layers=[2], act_fun=tf.tanh)`."""
    model = DQN.load(ROOT / "tests/legacy/recorded/partial_dqn.zip")
    assert model.policy is deepq.MlpPolicy
    assert_allclose(model.step_model.step(np.ones((1, 4)))[1], [[-0.611312, -1.051005]], atol=1e-5)


def test_a_function_may_make_the_policy(tmp_path):
    model = SAC(lambda *args, **kwargs: sac.MlpPolicy(*args, layers=[3.0], **kwargs), BOX)
    model.save(tmp_path / "model")
    assert shapes(SAC.load(tmp_path / "model"))["model/pi/fc0/kernel:0"] == (3, 3)


def test_related_algorithms_open_each_others_files(tmp_path):
    model = PPO2("MlpPolicy", DISCRETE, n_steps=8)
    model.save(tmp_path / "model")
    loaded = A2C.load(tmp_path / "model", DISCRETE)
    assert_allclose(loaded.action_probability(np.ones(4)), model.action_probability(np.ones(4)))
    assert loaded.learn(15).num_timesteps == 8


def test_a_listed_callback_needs_no_base_class():
    class Own:
        heard = []

        def __getattr__(self, name):
            return lambda *_: self.heard.append(name)

    A2C("MlpPolicy", DISCRETE).learn(5, CallbackList([Own()]))
    assert Own.heard.count("on_step") == 5


@pytest.mark.parametrize(
    "old_type, call",
    [
        (AssertionError, lambda: PPO2("MlpPolicy", DISCRETE, n_steps=16, nminibatches=3).learn(16)),
        (AssertionError, lambda: DQN(MlpPolicy, DISCRETE)),
        (AssertionError, lambda: DQN("MlpPolicy", BOX)),
        (AssertionError, lambda: TD3("MlpPolicy", DISCRETE)),
        (AssertionError, lambda: SAC("MlpPolicy", BOX, ent_coef="auto_0")),
        (AssertionError, lambda: GAIL("MlpPolicy", DISCRETE).learn(1)),
        (AssertionError, lambda: A2C("MlpPolicy", DISCRETE).set_env(gym.make(BOX))),
        (NotImplementedError, lambda: ACER("MlpPolicy", BOX)),
        (KeyError, lambda: A2C("MlpPolicy", DISCRETE, lr_schedule="steep").learn(5)),
        (IndexError, lambda: A2C("MlpPolicy", DISCRETE).action_probability(np.ones(4), actions=2)),
        (TypeError, lambda: A2C("MlpPolicy", DISCRETE, n_steps=5.0).learn(5)),
    ],
)
def test_an_error_is_also_of_the_old_type(old_type, call):
    with pytest.raises(old_type) as raised:
        call()
    assert isinstance(raised.value, UserError) and str(raised.value) == raised.value.args[0]


def test_off_policy_policy_objects_agree_with_predict():
    observations = np.random.default_rng(0).normal(size=(5, 4))
    dqn = DQN("MlpPolicy", DISCRETE)
    actions, q_values, _ = dqn.step_model.step(observations)
    assert_allclose(actions, dqn.predict(observations)[0])
    assert_allclose(np.exp(q_values) / np.exp(q_values).sum(1)[:, None], dqn.proba_step(observations), atol=1e-6)
    observations = observations[:, :3]
    for model in (TD3("MlpPolicy", BOX), DDPG("MlpPolicy", BOX)):
        assert_allclose(2 * model.policy_tf.step(observations), model.predict(observations)[0], atol=1e-6)
    values = [model.policy_tf.value(observations, np.full((5, 1), action)) for action in (-1, 1)]
    assert values[0].shape == (5,) and (values[0] != values[1]).all()
    model = SAC("MlpPolicy", BOX)
    mean, _ = model.policy_tf.proba_step(observations)
    assert_allclose(2 * np.tanh(mean), model.predict(observations)[0], atol=1e-6)
    assert not np.allclose(model.policy_tf.step(observations), np.tanh(mean))


def test_plain_attributes_follow_the_training(tmp_path):
    model = A2C("MlpPolicy", DISCRETE, lr_schedule="linear", learning_rate=0.01)
    assert model.episode_reward is None and model.learning_rate_schedule is None
    model.learn(10)
    assert model.learning_rate_schedule.value_steps(5) == pytest.approx(0.005)
    assert model.runner.obs.shape == (1, 4) and model.episode_reward.shape == (1,)
    model = PPO2("MlpPolicy", DISCRETE, n_steps=8).learn(8)
    assert model.learning_rate(0.5) == model.learning_rate == 2.5e-4
    assert not TRPO("MlpPolicy", DISCRETE).using_gail


def test_a_part_of_the_graph_is_refused_with_advice():
    model = DQN("MlpPolicy", DISCRETE)
    model.sess.close()
    assert model.predict(model.env.reset())[0] is not None
    for owner, name in ((model.sess, "run"), (model.step_model, "q_values"), (model.step_model, "obs_ph")):
        with pytest.raises(AttributeError, match=r"model\.network"):
            getattr(owner, name)
