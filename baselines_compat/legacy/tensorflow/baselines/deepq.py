"""baselines' DQN graphs, for a script that has its own training loop."""

from collections.abc import Callable
from typing import Any

from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.baselines.feeds import TfInput, ensure_tf_input
from baselines_compat.legacy.tensorflow.q_learning import (
    Act,
    EpsilonGreedy,
    NoiseFilter,
    ParameterNoise,
    Transitions,
    copy_variables,
    variables_under,
)
from baselines_compat.legacy.tensorflow.tf_util import Function, function
from baselines_compat.legacy.tensorflow.variables import clipped_gradients

MakeInput = Callable[[str], Any]
QFunction = Callable[..., Tensor]


def _acting_inputs(make_obs_ph: MakeInput) -> tuple[TfInput, EpsilonGreedy]:
    observations = ensure_tf_input(make_obs_ph("observation"))
    stochastic = tf.placeholder(tf.bool, (), "stochastic")
    update_eps = tf.placeholder(tf.float32, (), "update_eps")
    return observations, EpsilonGreedy(stochastic, update_eps)


def build_act(
    make_obs_ph: MakeInput, q_func: QFunction, num_actions: int, scope: Any = "deepq", reuse: Any = None
) -> Act:
    """A function from a batch of observations to epsilon-greedy actions."""
    with tf.variable_scope(scope, reuse=reuse):
        observations, explorer = _acting_inputs(make_obs_ph)
        q_values = q_func(observations.get(), num_actions, scope="q_func")
        choose = function([observations, *explorer.inputs], explorer.actions(q_values, num_actions))

    def act(ob: Any, stochastic: bool = True, update_eps: float = -1) -> Any:
        return choose(ob, stochastic, update_eps)

    return act


def build_act_with_param_noise(
    make_obs_ph: MakeInput,
    q_func: QFunction,
    num_actions: int,
    scope: Any = "deepq",
    reuse: Any = None,
    param_noise_filter_func: NoiseFilter | None = None,
) -> Act:
    """Like `build_act`, on a noisy copy of the weights that `reset=True` draws anew."""
    with tf.variable_scope(scope, reuse=reuse):
        observations, explorer = _acting_inputs(make_obs_ph)
        noise = ParameterNoise()
        scopes = ("q_func", "perturbed_q_func", "adaptive_q_func")
        clean, perturbed, adaptive = (q_func(observations.get(), num_actions, scope=name) for name in scopes)
        noise.connect(scopes, clean, adaptive, param_noise_filter_func)
        choose = function([observations, *explorer.inputs], explorer.actions(perturbed, num_actions))

    def act(
        ob: Any,
        reset: bool = False,
        update_param_noise_threshold: float = False,
        update_param_noise_scale: bool = False,
        stochastic: bool = True,
        update_eps: float = -1,
    ) -> Any:
        noise.update(observations.make_feed_dict(ob), reset, update_param_noise_threshold, update_param_noise_scale)
        return choose(ob, stochastic, update_eps)

    return act


def build_train(
    make_obs_ph: MakeInput,
    q_func: QFunction,
    num_actions: int,
    optimizer: Any,
    grad_norm_clipping: float | None = None,
    gamma: float = 1.0,
    double_q: bool = True,
    scope: Any = "deepq",
    reuse: Any = None,
    param_noise: bool = False,
    param_noise_filter_func: NoiseFilter | None = None,
) -> tuple[Act, Function, Function, dict[str, Function]]:
    """Returns `act`, `train`, `update_target`, and `{"q_values": ...}`.

    `train(obs, actions, rewards, next_obs, dones, weights)` takes a step, and returns the TD errors.
    """
    if param_noise:
        act = build_act_with_param_noise(make_obs_ph, q_func, num_actions, scope, reuse, param_noise_filter_func)
    else:
        act = build_act(make_obs_ph, q_func, num_actions, scope, reuse)

    with tf.variable_scope(scope, reuse=reuse):
        observations = ensure_tf_input(make_obs_ph("obs_t"))
        next_observations = ensure_tf_input(make_obs_ph("obs_tp1"))
        batch = Transitions()
        q_values = q_func(observations.get(), num_actions, scope="q_func", reuse=True)
        target_q_values = q_func(next_observations.get(), num_actions, scope="target_q_func")
        update_target = function([], [], updates=[copy_variables("q_func", "target_q_func")])
        next_q_values = q_func(next_observations.get(), num_actions, scope="q_func", reuse=True) if double_q else None
        td_error = batch.td_error(q_values, target_q_values, next_q_values, num_actions, gamma)
        gradients = clipped_gradients(optimizer, batch.loss(td_error), variables_under("q_func"), grad_norm_clipping)

        inputs = [observations, batch.actions, batch.rewards, next_observations, batch.dones, batch.weights]
        train = function(inputs, td_error, updates=[optimizer.apply_gradients(gradients)])
        return act, train, update_target, {"q_values": function([observations], q_values)}
