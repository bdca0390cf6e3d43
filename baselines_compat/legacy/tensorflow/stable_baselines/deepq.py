"""stable-baselines' DQN graphs, for a script that has its own training loop. `q_func` is a policy class."""

from collections.abc import Callable
from typing import Any

from baselines_compat.envs.spaces import Discrete, Space
from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.q_learning import (
    Act,
    EpsilonGreedy,
    NoiseFilter,
    ParameterNoise,
    Transitions,
    copy_variables,
    variables_under,
)
from baselines_compat.legacy.tensorflow.stable_baselines.graph_free import is_image
from baselines_compat.legacy.tensorflow.tf_util import Function, strict_function
from baselines_compat.legacy.tensorflow.variables import clipped_gradients, outer_scope_getter

Policy = Any
PolicyClass = Callable[..., Policy]
ObservationTensors = tuple[Tensor, Tensor]  # The placeholder, and its encoding.


def _function(sess: Session, inputs: list[Tensor], outputs: Any, updates: Any = None) -> Function:
    made = strict_function(inputs, outputs, updates)
    made.sess = sess
    return made


def build_act(
    q_func: PolicyClass,
    ob_space: Space,
    ac_space: Discrete,
    stochastic_ph: Tensor,
    update_eps_ph: Tensor,
    sess: Session,
) -> tuple[Act, ObservationTensors]:
    """A function from a batch of observations to epsilon-greedy actions, and the tensors that it feeds."""
    explorer = EpsilonGreedy(stochastic_ph, update_eps_ph)
    policy = q_func(sess, ob_space, ac_space, 1, 1, None)
    choose = _function(sess, [policy.obs_ph, *explorer.inputs], explorer.actions(policy.q_values, ac_space.n))

    def act(obs: Any, stochastic: bool = True, update_eps: float = -1) -> Any:
        return choose(obs, stochastic, update_eps)

    return act, (policy.obs_ph, policy.processed_obs)


def build_act_with_param_noise(
    q_func: PolicyClass,
    ob_space: Space,
    ac_space: Discrete,
    stochastic_ph: Tensor,
    update_eps_ph: Tensor,
    sess: Session,
    param_noise_filter_func: NoiseFilter | None = None,
) -> tuple[Act, ObservationTensors]:
    """Like `build_act`. A call that gives all three of the noise's arguments explores with noisy weights."""
    explorer = EpsilonGreedy(stochastic_ph, update_eps_ph)
    noise = ParameterNoise()
    policy = q_func(sess, ob_space, ac_space, 1, 1, None)
    obs_phs = (policy.obs_ph, policy.processed_obs)
    with tf.variable_scope("perturbed_model", reuse=False):
        perturbed = q_func(sess, ob_space, ac_space, 1, 1, None, obs_phs=obs_phs)
    with tf.variable_scope("adaptive_model", reuse=False):
        adaptive = q_func(sess, ob_space, ac_space, 1, 1, None, obs_phs=obs_phs)
    scopes = ("model", "perturbed_model/model", "adaptive_model/model")
    noise.connect(scopes, policy.q_values, adaptive.q_values, param_noise_filter_func)
    inputs = [policy.obs_ph, *explorer.inputs]
    choose = _function(sess, inputs, explorer.actions(policy.q_values, ac_space.n))
    choose_noisily = _function(sess, inputs, explorer.actions(policy.q_values, ac_space.n, perturbed.q_values))

    def act(
        obs: Any,
        reset: bool | None = None,
        update_param_noise_threshold: float | None = None,
        update_param_noise_scale: bool | None = None,
        stochastic: bool = True,
        update_eps: float = -1,
    ) -> Any:
        if reset is None or update_param_noise_threshold is None or update_param_noise_scale is None:
            return choose(obs, stochastic, update_eps)
        noise.update({policy.obs_ph: obs}, reset, update_param_noise_threshold, update_param_noise_scale, sess)
        return choose_noisily(obs, stochastic, update_eps)

    return act, obs_phs


def _summarise_inputs(batch: Transitions, observations: Tensor, in_full: bool) -> None:
    with tf.variable_scope("input_info", reuse=False):
        tf.summary.scalar("rewards", tf.reduce_mean(batch.rewards))
        tf.summary.scalar("importance_weights", tf.reduce_mean(batch.weights))
        if in_full:
            tf.summary.histogram("rewards", batch.rewards)
            tf.summary.histogram("importance_weights", batch.weights)
            if len(observations.shape) == 1:
                tf.summary.histogram("observation", observations)
            elif is_image(observations[0]):
                tf.summary.image("observation", observations)


def build_train(
    q_func: PolicyClass,
    ob_space: Space,
    ac_space: Discrete,
    optimizer: Any,
    sess: Session,
    grad_norm_clipping: float | None = None,
    gamma: float = 1.0,
    double_q: bool = True,
    scope: Any = "deepq",
    reuse: Any = None,
    param_noise: bool = False,
    param_noise_filter_func: NoiseFilter | None = None,
    full_tensorboard_log: bool = False,
) -> tuple[Act, Function, Function, Policy]:
    """Returns `act`, `train`, `update_target` and the policy.

    `train(obs, actions, rewards, next_obs, next_obs, dones, weights)` returns a summary and the TD errors.
    """

    def make_policy(**options: Any) -> Policy:
        return q_func(sess, ob_space, ac_space, 1, 1, None, **options)

    with tf.variable_scope("input", reuse=reuse):
        switches = tf.placeholder(tf.bool, (), "stochastic"), tf.placeholder(tf.float32, (), "update_eps")

    with tf.variable_scope(scope, reuse=reuse):
        if param_noise:
            act, obs_phs = build_act_with_param_noise(
                q_func, ob_space, ac_space, *switches, sess, param_noise_filter_func
            )
        else:
            act, obs_phs = build_act(q_func, ob_space, ac_space, *switches, sess)
        with tf.variable_scope("step_model", reuse=True, custom_getter=outer_scope_getter("step_model")):
            policy = make_policy(reuse=True, obs_phs=obs_phs)
        with tf.variable_scope("target_q_func", reuse=False):
            target = chooser = make_policy(reuse=False)
        if double_q:
            with tf.variable_scope("double_q", reuse=True, custom_getter=outer_scope_getter("double_q")):
                chooser = make_policy(reuse=True)
        weights = variables_under("model")
        update_target = _function(sess, [], [], [copy_variables("model", "target_q_func/model")])

    with tf.variable_scope("loss", reuse=reuse):
        batch = Transitions()
        next_q_values = chooser.q_values if double_q else None
        td_error = batch.td_error(policy.q_values, target.q_values, next_q_values, ac_space.n, gamma)
        loss = batch.loss(td_error)
        tf.summary.scalar("td_error", tf.reduce_mean(td_error))
        tf.summary.scalar("loss", loss)
        if full_tensorboard_log:
            tf.summary.histogram("td_error", td_error)
        gradients = clipped_gradients(optimizer, loss, weights, grad_norm_clipping)
    _summarise_inputs(batch, obs_phs[0], full_tensorboard_log)

    inputs = [obs_phs[0], batch.actions, batch.rewards, target.obs_ph, chooser.obs_ph, batch.dones, batch.weights]
    train = _function(sess, inputs, [tf.summary.merge_all(), td_error], [optimizer.apply_gradients(gradients)])
    return act, train, update_target, policy
