"""The graphs of stable-baselines' DQN, SAC, TD3 and DDPG policies. Each function fills in a `FeedForwardPolicy`."""

import math
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import layers
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.layers import Tensor, dueling_q_values, q_branch
from baselines_compat.legacy.tensorflow.policies import Policy

EPS = 1e-6
LOG_STD_MAX = 2
LOG_STD_MIN = -20


def gaussian_likelihood(input_: Tensor, mu_: Tensor, log_std: Tensor) -> Tensor:
    """The log-density of each row."""
    standardized = (input_ - mu_) / (tf.exp(log_std) + EPS)
    return -tf.reduce_sum(0.5 * tf.square(standardized) + log_std + 0.5 * math.log(2 * math.pi), axis=1)


def gaussian_entropy(log_std: Tensor) -> Tensor:
    return tf.reduce_sum(log_std + 0.5 * math.log(2 * math.pi * math.e), axis=-1)


def clip_but_pass_gradient(input_: Tensor, lower: float = -1.0, upper: float = 1.0) -> Tensor:
    return input_ + tf.stop_gradient(tf.clip_by_value(input_, lower, upper) - input_)


def apply_squashing_func(mu_: Tensor, pi_: Tensor, logp_pi: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The mean and the sample after tanh, and the log-density of the squashed sample."""
    squashed = tf.tanh(pi_)
    log_slope = tf.reduce_sum(tf.log(1 - tf.square(squashed) + EPS), axis=1)
    return tf.tanh(mu_), squashed, logp_pi - log_slope


def _features(policy: Policy, obs: Tensor | None) -> Tensor:
    obs = policy.processed_obs if obs is None else obs
    if policy.feature_extraction == "cnn":
        return policy.cnn_extractor(obs, **policy.cnn_kwargs)
    return layers.conv_to_fc(obs)


def _hidden(policy: Policy, features: Tensor) -> Tensor:
    return layers.mlp(features, policy.layers, policy.activ_fn, policy.layer_norm)


def build_dqn(policy: Policy) -> None:
    with tf.variable_scope("model", reuse=policy.reuse):
        with tf.variable_scope("action_value"):
            features = _features(policy, None)
            widths = () if policy.feature_extraction == "cnn" else policy.layers
            q_values = q_branch(features, widths, policy.n_actions, policy.activ_fn, policy.layer_norm)
        if policy.dueling:
            with tf.variable_scope("state_value"):
                state_value = q_branch(features, policy.layers, 1, policy.activ_fn, policy.layer_norm)
            q_values = dueling_q_values(state_value, q_values)
    policy.q_values = q_values
    policy._setup_init()


def add_dqn_outputs(policy: Policy) -> None:
    with tf.variable_scope("output", reuse=True):
        policy.policy_proba = tf.nn.softmax(policy.q_values)
    policy._usual_outputs = {"q_values": policy.q_values, "policy_proba": policy.policy_proba}


def dqn_step(policy: Policy, obs: Any, deterministic: bool) -> tuple[np.ndarray, np.ndarray, None]:
    q_values, probabilities = policy.sess.run([policy.q_values, policy.policy_proba], {policy.obs_ph: obs})
    if deterministic:
        return q_values.argmax(axis=1), q_values, None
    return np.array([np.random.choice(policy.n_actions, p=row) for row in probabilities]), q_values, None


def sac_actor(policy: Policy, obs: Tensor | None, reuse: bool, scope: str) -> tuple[Tensor, Tensor, Tensor]:
    with tf.variable_scope(scope, reuse=reuse):
        hidden = _hidden(policy, _features(policy, obs))
        mean = tf.layers.dense(hidden, policy.ac_space.shape[0])
        log_std = tf.layers.dense(hidden, policy.ac_space.shape[0])
    log_std = tf.clip_by_value(log_std, LOG_STD_MIN, LOG_STD_MAX)
    policy.act_mu = mean
    policy.std = tf.exp(log_std)
    policy.entropy = gaussian_entropy(log_std)
    sample = mean + tf.random_normal(tf.shape(mean)) * policy.std
    squashed = apply_squashing_func(mean, sample, gaussian_likelihood(sample, mean, log_std))
    policy.deterministic_policy, policy.policy, _ = squashed
    return squashed


def _critic(policy: Policy, inputs: Tensor, name: str, reuse: bool) -> Tensor:
    with tf.variable_scope(name, reuse=reuse):
        return tf.layers.dense(_hidden(policy, inputs), 1, name=name)


def add_critics(
    policy: Policy, obs: Tensor | None, action: Tensor | None, reuse: bool, scope: str, create_vf: bool, create_qf: bool
) -> None:
    """SAC's and TD3's critics, which share their features."""
    with tf.variable_scope(scope, reuse=reuse):
        features = _features(policy, obs)
        if create_vf:
            policy.value_fn = _critic(policy, features, "vf", reuse)
        if create_qf:
            inputs = tf.concat([features, policy.action_ph if action is None else action], axis=-1)
            policy.qf1 = _critic(policy, inputs, "qf1", reuse)
            policy.qf2 = _critic(policy, inputs, "qf2", reuse)


def td3_actor(policy: Policy, obs: Tensor | None, reuse: bool, scope: str) -> Tensor:
    with tf.variable_scope(scope, reuse=reuse):
        hidden = _hidden(policy, _features(policy, obs))
        policy.policy = tf.layers.dense(hidden, policy.ac_space.shape[0], activation=tf.tanh)
    return policy.policy


def _near_zero(hidden: Tensor, outputs: int, name: str) -> Tensor:
    return tf.layers.dense(hidden, outputs, name=name, kernel_initializer=tf.random_uniform_initializer(-3e-3, 3e-3))


def ddpg_actor(policy: Policy, obs: Tensor | None, reuse: bool, scope: str) -> Tensor:
    with tf.variable_scope(scope, reuse=reuse):
        hidden = layers.mlp(_features(policy, obs), policy.layers, policy.activ, policy.layer_norm)
        policy.policy = tf.tanh(_near_zero(hidden, policy.ac_space.shape[0], scope))
    return policy.policy


def ddpg_critic(policy: Policy, obs: Tensor | None, action: Tensor | None, reuse: bool, scope: str) -> Tensor:
    """The action joins after the first hidden layer, if there is one."""
    with tf.variable_scope(scope, reuse=reuse):
        hidden = layers.mlp(_features(policy, obs), policy.layers[:1], policy.activ, policy.layer_norm)
        hidden = tf.concat([hidden, policy.action_ph if action is None else action], axis=-1)
        for index, width in enumerate(policy.layers[1:], 1):
            hidden = layers.activate(tf.layers.dense(hidden, width, name=f"fc{index}"), policy.activ, policy.layer_norm)
        policy.qvalue_fn = _near_zero(hidden, 1, "qf_output")
        policy._qvalue = policy.qvalue_fn[:, 0]
    return policy.qvalue_fn
