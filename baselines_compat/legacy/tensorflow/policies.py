"""The graphs of stable-baselines' actor-critic policies. Each function fills in a policy of `models.policies`.

They assign the names with an underscore, so that a subclass may go on to assign either those or the public ones.
"""

from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.legacy.tensorflow import layers
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.inputs import observation_input
from baselines_compat.legacy.tensorflow.layers import Activation, Tensor
from baselines_compat.support.errors import UserError

Policy = Any
Extractor = Callable[[Tensor], Tensor]


def add_inputs(policy: Policy, scale: bool, obs_phs: Sequence[Tensor] | None, add_action_ph: bool) -> None:
    with tf.variable_scope("input", reuse=False):
        if obs_phs is None:
            obs_phs = observation_input(policy.ob_space, policy.n_batch, scale=scale)
        policy._obs_ph, policy._processed_obs = obs_phs
        if add_action_ph:
            space = policy.ac_space
            policy._action_ph = tf.placeholder(space.dtype, (policy.n_batch, *space.shape), "action_ph")


def add_state_inputs(policy: Policy, state_shape: Sequence[int]) -> None:
    with tf.variable_scope("input", reuse=False):
        policy._dones_ph = tf.placeholder(tf.float32, (policy.n_batch,), "dones_ph")
        policy._states_ph = tf.placeholder(tf.float32, (policy.n_env, *state_shape), "states_ph")


def _probabilities(distribution: Any, logits: Tensor) -> Any:
    """What `proba_step` returns."""
    match getattr(distribution, "KIND", ""):
        case "categorical":
            return tf.nn.softmax(logits)
        case "multi_categorical":
            return [tf.nn.softmax(part.flatparam()) for part in distribution.categoricals]
        case "gaussian":
            return [distribution.mean, distribution.std]
        case "bernoulli":
            return tf.sigmoid(logits)
    return []


def add_outputs(policy: Policy) -> None:
    if unset := [name for name in ("policy", "proba_distribution", "value_fn") if getattr(policy, name) is None]:
        raise UserError(f"{type(policy).__name__} must set self._{' and self._'.join(unset)} before _setup_init().")
    distribution = policy.proba_distribution
    with tf.variable_scope("output", reuse=True):
        policy._action = distribution.sample()
        policy._deterministic_action = distribution.mode()
        policy._neglogp = distribution.neglogp(policy.action)
        policy._policy_proba = _probabilities(distribution, policy.policy)
        policy._value_flat = policy.value_fn[:, 0]
    names = "proba_distribution action deterministic_action neglogp policy_proba value_flat".split()
    policy._usual_outputs = {name: vars(policy).get(f"_{name}", distribution) for name in names}


def _add_heads(policy: Policy, pi_latent: Tensor, vf_latent: Tensor, init_scale: float) -> None:
    policy._value_fn = layers.linear(vf_latent, "vf", 1)
    heads = policy.pdtype.proba_distribution_from_latent(pi_latent, vf_latent, init_scale=init_scale)
    policy._proba_distribution, policy._policy, policy.q_value = heads


def build_feed_forward(
    policy: Policy, reuse: bool, cnn: Extractor | None, net_arch: Any, activation: Activation
) -> None:
    with tf.variable_scope("model", reuse=reuse):
        if cnn is None:
            pi_latent, vf_latent = layers.mlp_extractor(layers.conv_to_fc(policy.processed_obs), net_arch, activation)
        else:
            pi_latent = vf_latent = cnn(policy.processed_obs)
        _add_heads(policy, pi_latent, vf_latent, init_scale=0.01)
    policy._setup_init()


def _through_lstm(policy: Policy, features: Tensor, width: int, layer_norm: bool) -> Tensor:
    steps = layers.batch_to_seq(features, policy.n_env, policy.n_steps)
    starts = layers.batch_to_seq(policy.dones_ph, policy.n_env, policy.n_steps)
    outputs, policy.snew = layers.lstm(steps, starts, policy.states_ph, "lstm1", width, layer_norm=layer_norm)
    return layers.seq_to_batch(outputs)


def build_lstm(
    policy: Policy,
    reuse: bool,
    cnn: Extractor | None,
    net_arch: Any,
    activation: Activation,
    *,
    n_lstm: int,
    layer_norm: bool,
    shared_prefix: str,
) -> None:
    shared, actor, critic = layers.split_net_arch(net_arch)

    def branch(hidden: Tensor, prefix: str, widths: Sequence[Any]) -> Tensor:
        for index, width in enumerate(widths):
            if width == "lstm":
                hidden = _through_lstm(policy, hidden, n_lstm, layer_norm)
            else:
                hidden = layers.hidden_layer(hidden, f"{prefix}_fc{index}", width, activation)
        return hidden

    with tf.variable_scope("model", reuse=reuse):
        latent = branch((cnn or layers.conv_to_fc)(policy.processed_obs), shared_prefix, shared)
        _add_heads(policy, branch(latent, "pi", actor), branch(latent, "vf", critic), init_scale=1.0)
    policy._setup_init()


def _feed(policy: Policy, obs: Any, state: Any, mask: Any) -> dict[Tensor, Any]:
    if policy.snew is None:
        return {policy.obs_ph: obs}
    return {policy.obs_ph: obs, policy.states_ph: state, policy.dones_ph: mask}


def run(policy: Policy, fetches: Any, obs: Any, state: Any, mask: Any) -> Any:
    return policy.sess.run(fetches, _feed(policy, obs, state, mask))


def step(policy: Policy, obs: Any, state: Any, mask: Any, deterministic: bool) -> tuple:
    """Actions, values, the next state, and the negative log-probabilities of the sampled actions."""
    action = policy.deterministic_action if deterministic else policy.action
    if policy.snew is not None:
        return tuple(run(policy, [action, policy.value_flat, policy.snew, policy.neglogp], obs, state, mask))
    actions, values, neglogps = run(policy, [action, policy.value_flat, policy.neglogp], obs, state, mask)
    return actions, values, policy.initial_state, neglogps
