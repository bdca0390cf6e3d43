"""stable-baselines' models, with policies that build TensorFlow graphs of their own."""

import functools
import importlib
import json
import zipfile
from pathlib import Path

import gym
import numpy as np
import pytest
import stable_baselines
import torch
from stable_baselines import deepq, td3
from stable_baselines.common import distributions
from stable_baselines.common.policies import MlpPolicy

from baselines_compat.legacy.model_files import models
from baselines_compat.networks.lstm import LstmState
from baselines_compat.networks.weights import weights_of
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.networks.base import old_views
from tests.helpers import run

MODELS = Path(__file__).parent / "recorded" / "own_models"
NAMES = "extractor activation attention memory dqn sac td3 ddpg".split()


@pytest.fixture(scope="module")
def own(tf):
    module = importlib.import_module("tests.legacy.tensorflow.recorded.own_policies")
    module.tf = tf  # What `import tensorflow` gives under the runner.
    return module


def outputs_of(network, recorded):
    observations, kind = network.tensor(recorded["observations"]), network.architecture.kind
    if kind == "dqn":
        return [network(observations)]
    if kind == "actor_critic":
        state = LstmState(torch.full((1, 10), 0.3), torch.tensor([0.0, 0, 1, 0])) if network.architecture.lstm else None
        return network(observations, state)
    encoded, actions = network.encoder(observations), network.floats(recorded["actions"])
    return [network.actor(encoded), *network.critics(encoded, actions, "qf" if kind == "ddpg" else "qf1")]


def changed(before, model):
    after = model.get_parameters()
    assert all(np.isfinite(array).all() for array in after.values())
    return {name for name in before if not np.array_equal(before[name], after[name])}


@pytest.mark.parametrize("name", NAMES)
def test_an_old_model_loads_with_the_old_outputs_and_gradients(own, name):
    network = getattr(stable_baselines, own.CASES[name][0]).load(MODELS / f"{name}.zip").network
    recorded = dict(np.load(MODELS / f"{name}.npz"))
    with network.learning():
        outputs = outputs_of(network, recorded)
    sum(output.sin().mean() for output in outputs).backward()
    gradients = {
        key: (torch.zeros_like(part) if part.grad is None else part.grad).numpy()
        for key, part in network.named_parameters()
    }
    found = old_views(network.blueprint, gradients)
    found |= {f"output {index}": output.detach().numpy() for index, output in enumerate(outputs)}
    expected = {key: array for key, array in recorded.items() if key not in ("observations", "actions")}
    assert len(expected) > 5
    worst = max(np.abs(found[key].reshape(array.shape) - array).max() for key, array in expected.items())
    assert worst < 1e-5


@pytest.fixture(scope="module")
def trained(own):
    """Each model after a little training, with its weights from before."""
    made = {name: own.make(name) for name in NAMES}
    return {name: (model.get_parameters(), model.learn(60)) for name, model in made.items()}


@pytest.mark.parametrize("name", NAMES)
def test_every_variable_that_the_algorithm_uses_learns(trained, name):
    before, model = trained[name]
    unused = {key for key in before if key.startswith("model/q/")}
    assert changed(before, model) == before.keys() - unused


@pytest.mark.parametrize("name", NAMES)
def test_the_parameters_have_their_old_names_and_order(trained, name):
    old = json.loads(zipfile.ZipFile(MODELS / f"{name}.zip").read("parameter_list"))
    assert list(trained[name][1].get_parameters()) == old


def test_a_saved_model_predicts_and_learns_without_tensorflow_or_its_class(trained, tmp_path):
    for name, (_, model) in trained.items():
        model.save(tmp_path / f"{type(model).__name__}-{name}.zip")
        observations = np.load(MODELS / f"{name}.npz")["observations"][:2]
        actions = model.predict(observations, deterministic=True)[0]
        np.savez(tmp_path / f"{type(model).__name__}-{name}.npz", observations=observations, actions=actions)
    script = """
import glob, sys
sys.modules["tensorflow"] = None
import numpy as np, stable_baselines
for path in glob.glob("*.zip"):
    model, saved = getattr(stable_baselines, path.partition("-")[0]).load(path), np.load(path[:-3] + "npz")
    np.testing.assert_allclose(model.predict(saved["observations"], deterministic=True)[0], saved["actions"], atol=1e-6)
    print("predicts")
from stable_baselines.common import make_vec_env
stable_baselines.PPO2.load("PPO2-memory.zip", make_vec_env("CartPole-v1", 4), n_steps=8).learn(32)
"""
    output = run("-c", script, cwd=tmp_path)
    assert output.count("predicts") == len(NAMES)


@pytest.mark.parametrize("name", ["memory", "sac", "ddpg"])
def test_with_its_class_a_loaded_model_has_a_session_again(trained, name, tmp_path):
    model = trained[name][1]
    model.save(tmp_path / "model.zip")
    loaded = type(model).load(tmp_path / "model.zip")
    np.testing.assert_equal(weights_of(loaded.network), weights_of(model.network))
    np.testing.assert_equal(loaded.sess.run(loaded.params), model.sess.run(model.params))
    np.testing.assert_equal(loaded.sess.run(loaded.params[0]), next(iter(model.get_parameters().values())))


@pytest.mark.parametrize("algorithm", ["A2C", "ACER", "ACKTR", "PPO1", "TRPO"])
@pytest.mark.parametrize("name", ["extractor", "memory"])
def test_every_actor_critic_trains_them(own, algorithm, name):
    if name == "memory" and algorithm in ("PPO1", "TRPO"):
        with pytest.raises(UserError, match="cannot train an LSTM"):
            getattr(stable_baselines, algorithm)(own.Memory, "CartPole-v1").learn(10)
        return
    sizes = {"PPO1": {"timesteps_per_actorbatch": 64}, "TRPO": {"timesteps_per_batch": 130}}.get(
        algorithm, {"n_steps": 4}
    )
    _, policy, make_env, arguments = own.CASES[name]
    options = arguments.get("policy_kwargs")
    if (name, algorithm) == ("extractor", "ACKTR"):
        with pytest.raises(UserError, match="K-FAC cannot train model/batch_normalization/gamma"):
            stable_baselines.ACKTR(policy, make_env(), policy_kwargs=options).learn(20)
        options = {
            "cnn_extractor": lambda images: own.conv_to_fc(
                own.conv(images, "one", n_filters=2, filter_size=3, stride=2)
            )
        }
    model = getattr(stable_baselines, algorithm)(policy, make_env(), policy_kwargs=options, **sizes)
    before = model.get_parameters()
    idle = "model/vf/" if algorithm == "ACER" else "model/q/"
    assert changed(before, model.learn(128)) == {key for key in before if not key.startswith(idle)}


def test_an_own_extractor_learns_its_task(own):
    model = own.make("extractor", n_steps=64, gamma=0.0, learning_rate=0.01).learn(1000)
    env = own.Picture()
    assert np.mean([model.predict(env.reset(), deterministic=True)[0] == env.side for _ in range(50)]) > 0.9


@pytest.mark.parametrize(
    "name, changes",
    [
        ("dqn", {"param_noise": True, "prioritized_replay": True}),
        ("ddpg", {"normalize_observations": True, "normalize_returns": True, "enable_popart": True}),
        ("ddpg", {"critic_l2_reg": 0.1, "param_noise": stable_baselines.ddpg.AdaptiveParamNoiseSpec()}),
    ],
)
def test_the_options_that_look_inside_a_network_work(own, name, changes):
    model = own.make(name, **changes)
    before = model.get_parameters()
    assert changed(before, model.learn(40)) >= before.keys() - {"deepq/eps:0"}


def test_the_session_sees_the_current_weights_and_can_change_them(own, tf, tmp_path):
    model = own.make("attention")
    policy, observations = model.act_model, np.ones((1, 3))
    with model.graph.as_default():
        saver, (slope,) = tf.train.Saver(), tf.gradients(policy.value_flat, policy.obs_ph)
        through_python = tf.py_func(lambda values: values, [policy.value_flat], tf.float32)
    first = model.get_parameters()
    saver.save(model.sess, str(tmp_path / "first"))
    attention = model.sess.run(policy.attention, {policy.obs_ph: observations})

    model.learn(64)
    inputs = model.network.tensor(observations).requires_grad_()
    value = model.network(inputs)[1]
    assert not np.allclose(model.sess.run(policy.attention, {policy.obs_ph: observations}), attention)
    found = model.sess.run({"value": through_python, "slope": slope}, {policy.obs_ph: observations})
    np.testing.assert_allclose(found["value"], value.detach(), atol=1e-5)
    np.testing.assert_allclose(found["slope"], torch.autograd.grad(value, inputs)[0], atol=1e-5)

    saver.restore(model.sess, str(tmp_path / "first"))
    assert not changed(first, model)


def test_variables_that_share_their_first_value_stay_apart(tf):
    made = []

    def extractor(x):
        if not tf.get_variable_scope().reuse:
            zeros = tf.zeros([4])
            made[:] = tf.Variable(zeros, name="gain"), tf.Variable(zeros, name="shift")
        return tf.tanh(x * (1 + made[0]) + made[1])

    model = stable_baselines.A2C("CnnPolicy", "CartPole-v1", policy_kwargs={"cnn_extractor": extractor}).learn(50)
    gain, shift = model.sess.run(made)
    assert not np.array_equal(gain, shift)
    np.testing.assert_array_equal(gain, model.get_parameters()[made[0].name])


def test_an_own_step_decides_the_actions(own):
    class Left(own.Attention):
        def step(self, *args, **kwargs):
            actions, *rest = super().step(*args, **kwargs)
            return (0 * actions, *rest)

    class Still(own.Squashed):
        def step(self, *args, **kwargs):
            return 0 * super().step(*args, **kwargs)

    taken = []
    stable_baselines.A2C(Left, "CartPole-v1").learn(20, lambda names, _: taken.extend(names["actions"]))
    model = stable_baselines.SAC(Still, "Pendulum-v0", learning_starts=0).learn(20)
    assert len(taken) == 20 and not np.any(taken) and not model.replay_buffer.sample(20)[1].any()
    assert model.predict(np.ones(3))[0] == 0


def test_the_stock_step_runs_the_tensors_that_a_subclass_has_replaced(own, tf, tmp_path):
    class AlwaysRight(MlpPolicy):
        def _setup_init(self):
            super()._setup_init()
            self._action = self._deterministic_action = tf.ones_like(self._action)

    class Timid(td3.policies.MlpPolicy):
        def make_actor(self, *args, **kwargs):
            actions = super().make_actor(*args, **kwargs)
            self.policy = 0 * actions
            return actions

    taken = []
    model = stable_baselines.A2C(AlwaysRight, "CartPole-v1").learn(30, lambda names, _: taken.extend(names["actions"]))
    model.save(tmp_path / "model.zip")
    taken.extend(stable_baselines.A2C.load(tmp_path / "model.zip").predict(np.ones((30, 4)))[0])
    assert taken == [1] * 60 and stable_baselines.TD3(Timid, "Pendulum-v0").predict(np.ones(3))[0] == 0


def test_trpo_shares_the_variables_out_by_their_names(own):
    def extractor(images):
        return own.linear(own.linear(own.conv_to_fc(images), "pi_fc", 4), "vf_fc", 4)

    network = stable_baselines.TRPO("CnnPolicy", own.Picture(), policy_kwargs={"cnn_extractor": extractor}).network
    names = {variable: name.split("/")[1] for name, variable in network.variables.items()}
    assert set(map(names.get, network.policy_parameters())) == {"pi_fc", "pi"}
    assert set(map(names.get, network.value_parameters())) == {"vf_fc", "vf"}


def test_ddpgs_policy_sees_normalised_observations(own):
    model = own.make("ddpg", normalize_observations=True).learn(30)
    np.testing.assert_allclose(model.policy_tf.step(np.ones((1, 3))), model.network.unit_actions(np.ones((1, 3))), 1e-4)


def test_an_extractor_can_be_named_for_an_old_file(own):
    expected = stable_baselines.PPO2.load(MODELS / "extractor.zip").get_parameters()
    options = {"cnn_extractor": lambda images: own.small_cnn(images)}
    named = stable_baselines.PPO2.load(MODELS / "extractor.zip", policy_kwargs=options)
    filled = own.make("extractor", policy_kwargs=options)
    filled.load_parameters(MODELS / "extractor.zip")
    assert not changed(expected, named) and not changed(expected, filled)


def test_a_stock_models_weights_go_into_one_with_an_own_activation(own, tmp_path):
    stock = own.make("activation", policy_kwargs={"layers": [8]})
    stock.save(tmp_path / "stock.zip")
    model = own.make("activation")
    model.load_parameters(tmp_path / "stock.zip")
    assert not changed(stock.get_parameters(), model)
    with pytest.raises(UserError, match="make a model, and use load_parameters"):
        stable_baselines.A2C.load(tmp_path / "stock.zip", custom_objects={"policy_kwargs": {"act_fun": own.leaky_relu}})


def test_the_graph_for_training_is_the_one_that_learns(own, tf):
    def frozen_in_training(images):
        features = own.small_cnn(images)
        return tf.stop_gradient(features) if tf.get_variable_scope().reuse else features

    model = own.make("extractor", policy_kwargs={"cnn_extractor": frozen_in_training})
    before = model.get_parameters()
    assert {key.split("/")[1] for key in changed(before, model.learn(32))} == {"pi", "vf"}


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "int64", "float64"])
def test_observations_of_any_type_reach_the_graph(own, dtype):
    class Typed(own.Picture):
        observation_space = gym.spaces.Box(0, 1, (3,), dtype)

        def reset(self):
            self.side = 0
            return np.array([1, 0, 1], dtype)

    class Policy(own.Attention):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, reuse=kwargs["reuse"])

    model = stable_baselines.A2C(Policy, Typed())
    before = model.get_parameters()
    assert "model/tokens/kernel:0" in changed(before, model.learn(10))


def test_keras_layers_learn(own, tf, capfd):
    def extractor(images):
        return tf.keras.layers.Dense(4, "tanh")(tf.keras.layers.Flatten()(images))

    model = own.make("extractor", policy_kwargs={"cnn_extractor": extractor})
    before = model.get_parameters()
    assert "model/dense/kernel:0" in changed(before, model.learn(32))
    assert "as Keras layers do" in capfd.readouterr().err


def test_an_operation_without_a_translation_is_refused_with_its_line(own, tf):
    def extractor(images):
        return tf.math.bessel_i0e(own.small_cnn(images))

    line = extractor.__code__.co_firstlineno + 1
    with pytest.raises(UserError, match=rf"(?s)BesselI0e.*test_own_policies.py.{{1,8}}{line}"):
        own.make("extractor", policy_kwargs={"cnn_extractor": extractor})


@pytest.fixture
def laplace(own, tf):
    class Laplace(distributions.DiagGaussianProbabilityDistribution):
        def neglogp(self, x):
            return tf.reduce_sum(tf.abs(x - self.mean) / self.std + self.logstd + np.log(2), -1)

        def entropy(self):
            return tf.reduce_sum(self.logstd + np.log(2) + 1, -1)

        def sample(self):
            first, second = (tf.log(tf.random_uniform(tf.shape(self.mean), 1e-6)) for _ in range(2))
            return self.mean + self.std * (first - second)

    class Policy(own.Attention):
        def _setup_init(self):
            self._proba_distribution = Laplace(self.proba_distribution.flatparam())
            super()._setup_init()

    return Policy


@pytest.mark.parametrize("algorithm", ["PPO2", "TRPO"])
def test_an_own_distribution_is_trained_and_saved(laplace, algorithm, tmp_path):
    sizes = {"n_steps": 64} if algorithm == "PPO2" else {"timesteps_per_batch": 130}
    model = getattr(stable_baselines, algorithm)(laplace, "Pendulum-v0", seed=0, **sizes)
    before = model.get_parameters()
    assert {"model/pi/w:0", "model/pi/logstd:0"} <= changed(before, model.learn(128))
    model.save(tmp_path / "model.zip")
    network = models.read(tmp_path / "model.zip").network()
    outputs = network.outputs(torch.ones(3, 3))
    expected, actions = torch.distributions.Laplace(outputs[:, 0], outputs[:, 1].exp()), torch.tensor([-1.0, 0, 2])
    found = network.distribution.log_prob_and_entropy(outputs, actions[:, None])
    torch.testing.assert_close(found, (expected.log_prob(actions), expected.entropy()))
    assert np.ptp(network.act(np.ones((3, 3)))) == 0 < np.ptp(network.act(np.ones((3, 3)), np.random.default_rng()))


def test_a_distribution_that_is_more_than_its_parameters_is_refused_by_name(own):
    class Cooled(distributions.CategoricalProbabilityDistribution):
        coldness = 1

        def neglogp(self, x):
            return self.coldness * super().neglogp(x)

    class Policy(own.Attention):
        def _setup_init(self):
            self._proba_distribution = Cooled(self._policy)
            self._proba_distribution.coldness = 2
            super()._setup_init()

    with pytest.raises(UserError, match="Cooled cannot be trained"):
        stable_baselines.PPO2(Policy, "CartPole-v1")


def test_load_refuses_another_network_than_the_files(own, trained, tf, tmp_path):
    model = trained["activation"][1]
    model.save(tmp_path / "model.zip")
    changes = {"policy_kwargs": {"act_fun": tf.sin, "layers": [8]}}
    with pytest.raises(UserError, match="another network than the file's"):
        type(model).load(tmp_path / "model.zip", custom_objects=changes)


def test_an_old_file_is_not_forced_into_another_network(own, monkeypatch):
    with pytest.raises(UserError, match="was not saved from the network that Memory builds"):
        stable_baselines.PPO2.load(MODELS / "attention.zip", policy=own.Memory)

    monkeypatch.setattr(own, "leaky_relu", own.tf.nn.leaky_relu)
    with pytest.raises(UserError, match="has its activation as code"):
        stable_baselines.A2C.load(MODELS / "activation.zip")


def test_a_partial_policy_with_own_layers_lasts_through_a_file(tf, tmp_path):
    def extractor(observations, width):
        return tf.layers.dense(observations, width, name="own")

    policy = functools.partial(deepq.policies.FeedForwardPolicy, cnn_extractor=extractor, width=3)
    model = stable_baselines.DQN(policy, "CartPole-v1", learning_starts=4, batch_size=4).learn(8)
    model.save(tmp_path / "model")
    observations = np.ones((1, 4))
    for given in ({}, {"policy": policy}):
        loaded = stable_baselines.DQN.load(tmp_path / "model", **given)
        np.testing.assert_allclose(
            loaded.step_model.step(observations)[1], model.step_model.step(observations)[1], 1e-5
        )
    loaded.setup_model()
    assert loaded.get_parameters()["deepq/model/action_value/own/kernel:0"].shape == (4, 3)
