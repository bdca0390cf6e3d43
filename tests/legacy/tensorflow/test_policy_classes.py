"""Subclasses of the policies, as scripts for early and late releases wrote them."""

import numpy as np
import pytest
import torch
from gym import spaces
from stable_baselines.a2c.utils import batch_to_seq, linear, lstm, seq_to_batch
from stable_baselines.common import policies
from stable_baselines.common.distributions import make_proba_dist_type
from stable_baselines.ddpg.policies import MlpPolicy as DdpgPolicy
from stable_baselines.deepq.policies import FeedForwardPolicy as QPolicy

from baselines_compat.legacy.tensorflow import on_demand
from baselines_compat.legacy.tensorflow.activations import is_stock_activation
from baselines_compat.support.errors import UserError

pytestmark = pytest.mark.filterwarnings("ignore:`tf.layers")
SPACES = (spaces.Box(-1, 1, (3,)), spaces.Discrete(2))
OBSERVATIONS = np.array([[1.0, -2.0, 3.0], [-1.0, 0.5, 0.0]])


@pytest.fixture
def build(tf):
    def make(cls, *args, **kwargs):
        np.random.seed(0)
        with tf.Graph().as_default():
            policy = cls(tf.Session(), *SPACES, 2, 1, 2, *args, **kwargs)
            policy.sess.run(tf.global_variables_initializer())
        return policy

    return make


class Late(policies.ActorCriticPolicy):
    def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=False):
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=reuse)
        self._value_fn = linear(self.processed_obs, "vf", 1)
        heads = self.pdtype.proba_distribution_from_latent(self.processed_obs, self.processed_obs)
        self._proba_distribution, self._policy, self.q_value = heads
        self._setup_init()


class Early(policies.ActorCriticPolicy):
    def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=False):
        policies.ActorCriticPolicy.__init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, n_lstm=256)
        self.pdtype = make_proba_dist_type(ac_space)
        self.value_fn = linear(self.processed_x, "vf", 1)
        heads = self.pdtype.proba_distribution_from_latent(self.processed_x, self.processed_x)
        self.proba_distribution, self.policy, self.q_value = heads
        self.initial_state = None
        self._setup_init()

    def value(self, obs, state=None, mask=None):
        return self.sess.run(self._value, {self.obs_ph: obs})


def test_early_and_late_names_give_the_same_policy(build):
    early, late = build(Early), build(Late)
    assert early.value(OBSERVATIONS).all() and (early.value(OBSERVATIONS) == late.value(OBSERVATIONS)).all()
    assert (early.proba_step(OBSERVATIONS) == late.proba_step(OBSERVATIONS)).all()
    assert early._policy is early.policy and late.value_fn is late._value_fn
    assert early.step(OBSERVATIONS)[2] is None and late.states_ph is None


def test_an_early_recurrent_policy_has_its_inputs(build):
    class Recurrent(policies.ActorCriticPolicy):
        def __init__(self, *args):
            super().__init__(*args, n_lstm=4)
            steps, starts = (batch_to_seq(tensor, 2, 1) for tensor in (self.processed_x, self.masks_ph))
            outputs, self.snew = lstm(steps, starts, self.states_ph, "lstm1", 4)
            latent = seq_to_batch(outputs)
            self.value_fn = linear(latent, "vf", 1)
            self.proba_distribution, self.policy, _ = self.pdtype.proba_distribution_from_latent(latent, latent)
            self._setup_init()

    policy = build(Recurrent)
    _, first, state, _ = policy.step(OBSERVATIONS, np.zeros((2, 8)), [0, 0])
    assert (policy.value(OBSERVATIONS, state, [1, 0]) == first).tolist() == [True, False]


@pytest.mark.parametrize("name", ["value_fn", "_value_fn"])
def test_a_subclass_may_replace_a_stock_tensor_under_either_name(build, name):
    class Doubled(policies.MlpPolicy):
        def _setup_init(self):
            setattr(self, name, 2 * self.value_fn)
            super()._setup_init()

    assert (build(Doubled).value(OBSERVATIONS) == 2 * build(policies.MlpPolicy).value(OBSERVATIONS)).all()


def test_an_activation_is_the_same_however_it_is_named(tf, build):
    def relu(x):
        return tf.nn.relu(x) + tf.get_variable(f"shift{len(tf.global_variables())}", initializer=1.0)

    ways = ("relu", tf.nn.relu, tf.keras.activations.relu, on_demand.named("nn.relu"), torch.nn.ReLU)
    values = {build(policies.MlpPolicy, layers=[4], act_fun=way).value(OBSERVATIONS).tobytes() for way in ways}
    assert len(values) == 1 and all(map(is_stock_activation, ways))
    assert not is_stock_activation(relu) and not is_stock_activation(tf.nn.softmax)
    assert not tf.get_default_graph().get_operations()
    assert build(policies.MlpPolicy, layers=[4], act_fun=relu).value(OBSERVATIONS).tobytes() not in values


def test_dqn_takes_its_inputs_and_options_in_the_old_order(tf):
    inputs = tf.placeholder(tf.float32, (None, 5))
    policy = QPolicy(tf.Session(), *SPACES, 1, 1, None, False, [4], policies.nature_cnn, "mlp", (inputs,) * 2, 0, False)
    assert policy.obs_ph is inputs
    assert [variable.shape.as_list() for variable in tf.global_variables()] == [[5, 4], [4], [4, 2], [2]]


def test_ddpgs_critic_sees_the_action_even_with_no_hidden_layer(tf):
    policy = DdpgPolicy(tf.Session(), SPACES[0], SPACES[0], 1, 1, None, layers=[])
    assert tf.gradients(policy.make_critic(), policy.action_ph) != [None]


def test_what_a_graph_cannot_use_is_refused_by_name(build):
    with pytest.raises(UserError, match="cnn_extractor Flatten is a torch module"):
        build(policies.CnnPolicy, cnn_extractor=torch.nn.Flatten)
    with pytest.raises(UserError, match="does not take typo"):
        build(QPolicy, feature_extraction="mlp", typo=1)
    with pytest.raises(UserError, match="must set self._policy and self._proba_distribution and self._value_fn"):
        build(policies.ActorCriticPolicy)._setup_init()
