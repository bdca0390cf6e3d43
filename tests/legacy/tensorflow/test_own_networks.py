"""baselines' learners, with networks and policies that build TensorFlow graphs of their own."""

import importlib
import pickle

import gym
import numpy as np
import pytest
from baselines import deepq
from baselines.common import tf_util
from baselines.common.vec_env import DummyVecEnv
from baselines.ddpg import ddpg, memory, models, training
from baselines.deepq.utils import ObservationInput
from baselines.ppo1 import mlp_policy, pposgd_simple
from baselines.ppo2 import ppo2
from baselines.trpo_mpi import trpo_mpi

from baselines_compat.legacy.baselines import variables
from baselines_compat.legacy.policies.tracing.mirror import Mirror

PPO1 = dict(timesteps_per_actorbatch=32, clip_param=0.2, entcoeff=0, optim_epochs=1, optim_stepsize=0.01)
PPO1 |= dict(optim_batchsize=16, gamma=0.9, lam=0.9, max_iters=2)
TRPO = dict(timesteps_per_batch=64, max_kl=0.01, cg_iters=3, gamma=0.9, lam=0.9, max_iters=2)


@pytest.fixture(scope="module")
def own(tf):
    module = importlib.import_module("tests.legacy.tensorflow.own_networks")
    module.tf = tf  # What `import tensorflow` gives under the runner.
    return module


@pytest.fixture(autouse=True)
def _in_a_new_script(monkeypatch, tmp_path):
    monkeypatch.setattr(variables, "_models", {})
    monkeypatch.setenv("OPENAI_LOGDIR", str(tmp_path))


@pytest.fixture
def learnt(tf, monkeypatch):
    """A function that tells which trainable variables have moved, as the script's session sees them."""
    first, construct = {}, Mirror.__init__

    def weights():
        return tf.get_default_session().run({variable.name: variable for variable in tf.trainable_variables()})

    def note_first_weights(*arguments):
        first.update(weights())
        construct(*arguments)

    monkeypatch.setattr(Mirror, "__init__", note_first_weights)
    return lambda: {name: not np.array_equal(array, first[name]) for name, array in weights().items()}


def envs(name="CartPole-v1", count=2):
    return DummyVecEnv([lambda: gym.make(name)] * count)


@pytest.mark.parametrize("network", ["gated", "recurrent"])
@pytest.mark.parametrize("learner", ["ppo2", "a2c", "acer", "acktr"])
def test_the_actor_critics_train_a_registered_network_and_a_recurrent_one(own, learnt, learner, network):
    learn = importlib.import_module(f"baselines.{learner}.{learner}").learn
    options = {"network": "gated", "width": 6} if network == "gated" else {"network": own.recurrent}
    options |= {"nminibatches": 2} if learner == "ppo2" else {}
    learn(env=envs(), seed=0, nsteps=4, total_timesteps=120, **options)
    moved = learnt()
    assert all(moved.values()) and f"{learner}_model/pi/{'gate/w' if network == 'gated' else 'lstm/wx'}:0" in moved


def test_trpo_trains_a_copy_for_the_value(own, learnt):
    trpo_mpi.learn(network="gated", env=gym.make("Pendulum-v0"), total_timesteps=0, timesteps_per_batch=64, max_iters=2)
    assert all(learnt().values()) and {"pi/pi/gate/w:0", "pi/vf/gate/w:0", "pi/pi/logstd:0"} <= learnt().keys()


@pytest.mark.parametrize("form", ["network", "q_func"])
def test_deepq_trains_and_its_file_acts_alone(own, learnt, form, tmp_path):
    options = {"network": "gated", "hiddens": [8]} if form == "network" else {"q_func": own.q_func}
    act = deepq.learn(
        gym.make("CartPole-v1"), total_timesteps=60, learning_starts=20, target_network_update_freq=10, **options
    )
    assert [name for name, moved in learnt().items() if not moved] == ["deepq/eps:0"]
    assert any(name.startswith("deepq/target_q_func/") for name in learnt())
    act.save_act(tmp_path / "act")
    observations = np.random.default_rng(0).normal(size=(50, 4))
    np.testing.assert_array_equal(deepq.load_act(tmp_path / "act")(observations, False), act(observations, False))


def test_an_own_learner_wraps_its_act_function(own, tf, tmp_path):
    space = gym.make("CartPole-v1").observation_space
    act = deepq.ActWrapper(deepq.build_act(lambda name: ObservationInput(space, name=name), own.q_func, 2), {})
    tf_util.initialize()
    observations = np.random.default_rng(0).normal(size=(50, 4))
    expected = act(observations, stochastic=False)
    act.save(tmp_path / "act")
    tf.global_variables_initializer().run()
    tf_util.load_variables(tmp_path / "act")
    np.testing.assert_array_equal(act.step(observations, stochastic=False)[0], expected)


def test_ddpg_trains_a_network(own, learnt):
    sizes = dict(nb_epochs=1, nb_epoch_cycles=2, nb_rollout_steps=20, nb_train_steps=3, batch_size=8)
    ddpg.learn("gated", envs("Pendulum-v0", 1), normalize_returns=True, popart=True, **sizes)
    assert all(learnt().values()) and "target_critic/gate/w:0" in learnt()


def train_early_ddpg(actor, critic):
    training.train(
        gym.make("Pendulum-v0"), 1, 2, False, 1.0, False, None, actor, critic, False, True,
        0.01, 1e-3, 1e-3, None, False, 0.9, None, 3, 20, 0, 8, memory.Memory(100, (1,), (3,)),
    )  # fmt: skip


def test_the_early_ddpg_trains_an_own_actor_and_critic(own, learnt):
    train_early_ddpg(own.Tower("actor"), own.Tower("critic"))
    assert all(learnt().values()) and "target_actor/dense_1/kernel:0" in learnt()


def test_the_early_ddpg_trains_only_the_variables_that_a_model_lists(own, learnt):
    class LastLayerOnly(own.Tower, models.Model):
        @property
        def trainable_vars(self):
            return super().trainable_vars[2:]

    train_early_ddpg(LastLayerOnly("actor"), own.Tower("critic"))
    moved = {name for name, has_moved in learnt().items() if has_moved and name.startswith("actor/")}
    assert moved == {"actor/dense_1/kernel:0", "actor/dense_1/bias:0"}


@pytest.mark.parametrize("learn, settings", [(pposgd_simple.learn, PPO1), (trpo_mpi.learn, TRPO)])
def test_a_ppo1_policy_acts_by_its_own_method_and_counts_its_observations(own, tf, learnt, learn, settings):
    pi = learn(gym.make("Pendulum-v0"), own.Ppo1Policy, **settings)
    steps = 2 * settings.get("timesteps_per_batch", 32)
    assert [name for name, moved in learnt().items() if moved] == [v.name for v in tf.trainable_variables("pi/")]
    assert pi.calls == steps and pi.ob_rms._count.eval() == pytest.approx(steps + 0.01)


def test_a_saver_keeps_what_a_ppo1_policy_has_learnt(own, tf, tmp_path):
    env, observation = gym.make("Pendulum-v0"), np.ones(3)
    with tf.Graph().as_default(), tf.Session() as session:
        expected = pposgd_simple.learn(env, own.Ppo1Policy, **PPO1).act(False, observation)
        tf.train.Saver().save(session, str(tmp_path / "model"))
    with tf.Session() as session:
        pi = own.Ppo1Policy("pi", env.observation_space, env.action_space)
        tf.train.Saver().restore(session, str(tmp_path / "model"))
        np.testing.assert_allclose(np.hstack(pi.act(False, observation)), np.hstack(expected), atol=1e-5)


def test_a_stock_ppo1_policy_becomes_a_graph_for_a_subclass_or_an_own_learner(tf, learnt):
    class Bounded(mlp_policy.MlpPolicy):
        def _init(self, *args, **kwargs):
            super()._init(*args, **kwargs)
            self.vpred = tf.tanh(self.vpred)

    env = gym.make("CartPole-v1")
    pposgd_simple.learn(env, lambda *args: Bounded(*args, hid_size=4, num_hid_layers=1), **PPO1)
    assert learnt()["pi/vf/final/kernel:0"]

    with tf.Graph().as_default(), tf.Session():
        pi = mlp_policy.MlpPolicy("own", env.observation_space, env.action_space, 4, 1)
        value = tf_util.function([tf_util.get_placeholder_cached("ob")], pi.vpred)
        tf_util.initialize()
        assert value(np.ones((1, 4)))[0] == pi.act(False, np.ones(4))[1] != 0 and len(pi.get_trainable_variables()) == 8


def test_an_early_recurrent_policy_class_trains(own, learnt):
    ppo2.learn(policy=own.EarlyPolicy, env=envs(), nsteps=4, total_timesteps=32, ent_coef=0, lr=0.01, nminibatches=2)
    assert all(learnt().values()) and "model/lstm/wh:0" in learnt()


def test_an_early_policys_model_refuses_deterministic_by_name(own):
    """The policy's own `step` can only draw, so the model must not take the keyword and then ignore it."""
    model = ppo2.learn(
        policy=own.EarlyPolicy, env=envs(), nsteps=4, total_timesteps=0, ent_coef=0, lr=0, nminibatches=2
    )
    for actor in (model, model.act_model, model.train_model):
        with pytest.raises(TypeError, match="deterministic"):
            actor.step(np.ones((2, 4)), model.initial_state, np.zeros(2), deterministic=True)


@pytest.mark.parametrize("network", ["gated", "mlp"])
def test_two_models_in_two_graphs_stay_apart(own, tf, network, tmp_path):
    sessions, models, observations = [tf.Session(graph=tf.Graph()) for _ in range(2)], [], np.ones((2, 4))
    for seed, session in enumerate(sessions):
        with session.graph.as_default(), session.as_default():
            models.append(ppo2.learn(network=network, env=envs(), seed=seed, nsteps=8, total_timesteps=0))
    first, second = (model.value(observations) for model in models)
    tf_util.save_variables(tmp_path / "first", sess=sessions[0])
    tf_util.load_variables(tmp_path / "first", sess=sessions[0])
    np.testing.assert_array_equal(models[1].value(observations), second)
    tf_util.load_variables(tmp_path / "first", sess=sessions[1])
    assert np.array_equal(models[1].value(observations), first) and not np.array_equal(first, second)


@pytest.mark.parametrize("form", ["save", "save_variables", "old dump"])
def test_the_weights_come_back_from_each_kind_of_file(own, tf, form, tmp_path):
    path, observations = tmp_path / "weights", np.ones((2, 4))
    with tf.Graph().as_default(), tf.Session() as session:
        model = ppo2.learn(network="gated", env=envs(), nsteps=8, total_timesteps=32)
        expected = model.value(observations)
        if form == "old dump":
            path.write_bytes(pickle.dumps(session.run({v.name: v for v in tf.global_variables()}), 3))
        else:
            (model.save if form == "save" else tf_util.save_variables)(path)
    loaded = ppo2.learn(network="gated", env=envs(), nsteps=8, total_timesteps=0, load_path=path)
    np.testing.assert_array_equal(loaded.value(observations), expected)
    np.testing.assert_array_equal(loaded.act_model.value(observations), expected)
