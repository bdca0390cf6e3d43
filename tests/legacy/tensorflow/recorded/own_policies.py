"""Policies with TensorFlow code of their own, as old scripts have them. The old stack runs this file too."""

import gym
import numpy as np
import tensorflow as tf
from stable_baselines.common.policies import ActorCriticPolicy, RecurrentActorCriticPolicy
from stable_baselines.common.tf_layers import conv, conv_to_fc, linear, lstm
from stable_baselines.common.tf_util import batch_to_seq, seq_to_batch
from stable_baselines.common.vec_env import DummyVecEnv
from stable_baselines.ddpg.policies import DDPGPolicy
from stable_baselines.deepq.policies import DQNPolicy
from stable_baselines.sac.policies import SACPolicy, apply_squashing_func, gaussian_entropy, gaussian_likelihood
from stable_baselines.td3.policies import TD3Policy


class Picture(gym.Env):
    """The brighter half of the picture is the action that pays."""

    observation_space = gym.spaces.Box(0, 255, (10, 8, 2), np.uint8)
    action_space = gym.spaces.Discrete(2)

    def __init__(self):
        self.stream = np.random.RandomState(0)

    def reset(self):
        self.side = self.stream.randint(2)
        picture = self.stream.randint(100, size=(10, 8, 2)).astype(np.uint8)
        picture[5 * self.side : 5 * self.side + 5] += 150
        return picture

    def step(self, action):
        reward = float(action == self.side)
        return self.reset(), reward, self.stream.rand() < 0.2, {}


def small_cnn(images):
    hidden = tf.nn.relu(conv(images, "one", n_filters=4, filter_size=3, stride=2))
    hidden = tf.layers.conv2d(hidden, 3, 2, padding="same", activation=tf.nn.elu, name="two")
    hidden = tf.layers.batch_normalization(tf.layers.max_pooling2d(hidden, 2, 2, "same"))
    return tf.nn.relu(linear(conv_to_fc(hidden), "out", 8))


def leaky_relu(x):
    return tf.nn.leaky_relu(x, alpha=0.01)


class Attention(ActorCriticPolicy):
    def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=False):
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=reuse)
        with tf.variable_scope("model", reuse=reuse):
            tokens = tf.layers.conv1d(self.processed_obs[:, :, None], 6, 2, padding="same", name="tokens")
            self.attention = tf.nn.softmax(tf.matmul(tokens, tokens, transpose_b=True) / 6**0.5)
            mixed = tf.contrib.layers.layer_norm(tokens + tf.matmul(self.attention, tokens))
            features = tf.concat([tf.reduce_mean(mixed, 1), self.processed_obs], 1)
            latent = tf.contrib.layers.fully_connected(features, 8, tf.tanh)
            self._value_fn = tf.layers.dense(tf.layers.dense(features, 8, tf.tanh, name="vf_fc"), 1, name="vf")
            self._proba_distribution, self._policy, self.q_value = self.pdtype.proba_distribution_from_latent(
                latent, latent, init_scale=0.01
            )
        self._setup_init()

    def step(self, obs, state=None, mask=None, deterministic=False):
        action = self.deterministic_action if deterministic else self.action
        actions, values, neglogp = self.sess.run([action, self.value_flat, self.neglogp], {self.obs_ph: obs})
        return actions, values, self.initial_state, neglogp

    def proba_step(self, obs, state=None, mask=None):
        return self.sess.run(self.policy_proba, {self.obs_ph: obs})

    def value(self, obs, state=None, mask=None):
        return self.sess.run(self.value_flat, {self.obs_ph: obs})


class Memory(RecurrentActorCriticPolicy):
    def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=False):
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, state_shape=(10,), reuse=reuse)
        with tf.variable_scope("model", reuse=reuse):
            inputs = batch_to_seq(tf.nn.softplus(linear(self.processed_obs, "in", 6)), n_env, n_steps)
            outputs, self.snew = lstm(inputs, batch_to_seq(self.dones_ph, n_env, n_steps), self.states_ph, "lstm", 5)
            latent = tf.concat([seq_to_batch(outputs), self.processed_obs], 1)
            self._value_fn = linear(latent, "vf", 1)
            self._proba_distribution, self._policy, self.q_value = self.pdtype.proba_distribution_from_latent(
                latent, latent
            )
        self._setup_init()

    def run(self, fetches, obs, state, mask):
        return self.sess.run(fetches, {self.obs_ph: obs, self.states_ph: state, self.dones_ph: mask})

    def step(self, obs, state=None, mask=None, deterministic=False):
        action = self.deterministic_action if deterministic else self.action
        return self.run([action, self.value_flat, self.snew, self.neglogp], obs, state, mask)

    def proba_step(self, obs, state=None, mask=None):
        return self.run(self.policy_proba, obs, state, mask)

    def value(self, obs, state=None, mask=None):
        return self.run(self.value_flat, obs, state, mask)


class Residual(DQNPolicy):
    def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=False, obs_phs=None):
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=reuse, obs_phs=obs_phs)
        with tf.variable_scope("model", reuse=reuse):
            hidden = tf.contrib.slim.fully_connected(self.processed_obs, 8)
            hidden += tf.contrib.slim.fully_connected(hidden, 8, activation_fn=tf.nn.selu)
            self.q_values = tf.contrib.slim.fully_connected(hidden, int(self.n_actions), activation_fn=None)
        self._setup_init()

    def step(self, obs, state=None, mask=None, deterministic=True):
        q_values = self.sess.run(self.q_values, {self.obs_ph: obs})
        return q_values.argmax(1), q_values, None

    def proba_step(self, obs, state=None, mask=None):
        return self.sess.run(self.policy_proba, {self.obs_ph: obs})


def tower(name, outputs, *inputs):
    with tf.variable_scope(name):
        hidden = tf.layers.dense(tf.concat(inputs, 1), 8, name="fc")
        return tf.layers.dense(hidden * tf.sigmoid(hidden), outputs, name=name + "_output")


class Squashed(SACPolicy):
    def make_actor(self, obs=None, reuse=False, scope="pi"):
        with tf.variable_scope(scope, reuse=reuse):
            self.act_mu, raw = tf.split(tower("both", 2, obs), 2, 1)
        log_std = 2 * tf.tanh(raw) - 1
        self.std = tf.exp(log_std)
        draw = self.act_mu + tf.random_normal(tf.shape(self.act_mu)) * self.std
        self.entropy = gaussian_entropy(log_std)
        log_prob = gaussian_likelihood(draw, self.act_mu, log_std)
        self.deterministic_policy, self.policy, log_prob = apply_squashing_func(self.act_mu, draw, log_prob)
        return self.deterministic_policy, self.policy, log_prob

    def make_critics(self, obs=None, action=None, reuse=False, scope="values_fn", create_vf=True, create_qf=True):
        with tf.variable_scope(scope, reuse=reuse):
            if create_vf:
                self.value_fn = tower("vf", 1, obs)
            if create_qf:
                self.qf1, self.qf2 = tower("qf1", 1, obs, action), tower("qf2", 1, obs, action)
        return self.qf1, self.qf2, self.value_fn

    def step(self, obs, state=None, mask=None, deterministic=False):
        return self.sess.run(self.deterministic_policy if deterministic else self.policy, {self.obs_ph: obs})

    def proba_step(self, obs, state=None, mask=None):
        return self.sess.run([self.act_mu, self.std], {self.obs_ph: obs})


class Deterministic:
    def make_actor(self, obs=None, reuse=False, scope="pi"):
        with tf.variable_scope(scope, reuse=reuse):
            self.policy = tf.tanh(tower("actor", 1, obs))
        return self.policy

    def step(self, obs, state=None, mask=None):
        return self.sess.run(self.policy, {self.obs_ph: obs})

    proba_step = step


class Twin(Deterministic, TD3Policy):
    def make_critics(self, obs=None, action=None, reuse=False, scope="values_fn"):
        with tf.variable_scope(scope, reuse=reuse):
            return tower("qf1", 1, obs, action), tower("qf2", 1, obs, action)


class Single(Deterministic, DDPGPolicy):
    def make_critic(self, obs=None, action=None, reuse=False, scope="qf"):
        with tf.variable_scope(scope, reuse=reuse):
            return tower("qf", 1, obs, action)

    def value(self, obs, action, state=None, mask=None):
        raise NotImplementedError


def two(name):
    return DummyVecEnv([lambda: gym.make(name)] * 2)


# Each has the algorithm, the policy, a function that makes the env, and the other arguments.
CASES = {
    "extractor": ("PPO2", "CnnPolicy", Picture, {"n_steps": 16, "policy_kwargs": {"cnn_extractor": small_cnn}}),
    "activation": (
        "A2C",
        "MlpPolicy",
        lambda: two("CartPole-v1"),
        {"policy_kwargs": {"act_fun": leaky_relu, "layers": [8]}},
    ),
    "attention": ("PPO2", Attention, lambda: two("Pendulum-v0"), {"n_steps": 16}),
    "memory": ("PPO2", Memory, lambda: two("CartPole-v1"), {"n_steps": 4, "nminibatches": 2}),
    "dqn": (
        "DQN",
        Residual,
        lambda: "CartPole-v1",
        {"learning_starts": 20, "batch_size": 8, "target_network_update_freq": 10},
    ),
    "sac": ("SAC", Squashed, lambda: "Pendulum-v0", {"learning_starts": 20, "batch_size": 8}),
    "td3": (
        "TD3",
        Twin,
        lambda: "Pendulum-v0",
        {"learning_starts": 20, "batch_size": 8, "train_freq": 4, "gradient_steps": 4},
    ),
    "ddpg": ("DDPG", Single, lambda: "Pendulum-v0", {"batch_size": 8, "nb_rollout_steps": 10, "nb_train_steps": 3}),
}


def make(name, **changes):
    import stable_baselines

    algorithm, policy, make_env, arguments = CASES[name]
    return getattr(stable_baselines, algorithm)(policy, make_env(), **{"seed": 0, **arguments, **changes})
