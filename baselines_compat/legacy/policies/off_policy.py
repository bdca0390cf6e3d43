"""The `FeedForwardPolicy` of each off-policy algorithm."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies import arguments as parts
from baselines_compat.legacy.policies.bases import BasePolicy, DDPGPolicy, DQNPolicy, SACPolicy, TD3Policy
from baselines_compat.legacy.tensorflow import layers as tf_layers
from baselines_compat.legacy.tensorflow.activations import activation_name, graph_activation
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.layers import dueling_q_values, nature_cnn, q_branch
from baselines_compat.legacy.tensorflow.stable_baselines import sac
from baselines_compat.networks.architecture import Architecture

PolicyT = TypeVar("PolicyT", bound=BasePolicy)


def under_old_name(policy: type[PolicyT]) -> type[PolicyT]:
    """Four algorithms each had an `MlpPolicy`, and so on. Here the algorithm comes first in the name."""
    policy.__name__ = policy.__name__.partition("_")[2]
    return policy


class OffPolicyNetworks(BasePolicy):
    """What the four classes share. Their arguments after `feature_extraction` differ, and are in `_OPTIONS`."""

    _OPTIONS: dict[str, Any] = {"layer_norm": False, "act_fun": "relu"}

    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        n_env: int = 1,
        n_steps: int = 1,
        n_batch: int | None = None,
        reuse: bool = False,
        layers: Sequence[int] | None = None,
        cnn_extractor: Callable = nature_cnn,
        feature_extraction: str = "cnn",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        options = self._take_options(args, kwargs)
        of_dqn = {name: options[name] for name in ("obs_phs", "dueling") if name in options}
        is_cnn = feature_extraction == "cnn"
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse, is_cnn, **of_dqn)
        self.layers = list(parts.widths(layers))
        self.layer_norm = options["layer_norm"]
        self.feature_extraction = feature_extraction
        self.cnn_extractor = cnn_extractor
        self.cnn_kwargs = kwargs
        self.activ_fn = self.activ = graph_activation(options["act_fun"]) if self._has_graph else options["act_fun"]
        self.reg_weight = options.get("reg_weight", 0.0)
        self.reg_loss = None
        if self.reg_weight:
            parts.note_idle("reg_weight", "in its losses")
        if not self._has_graph:
            self.architecture = self._describe(dueling=bool(options.get("dueling")))
            return
        parts.graph_extractor(cnn_extractor, feature_extraction, kwargs)  # This refuses what a graph cannot use.
        if isinstance(self, DQN_FeedForwardPolicy):  # The other algorithms ask for their actors and critics later.
            _build_dqn(self)

    def _take_options(self, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        """What is left in `kwargs` is for the extractor."""
        given = dict(zip(self._OPTIONS, args, strict=False))
        if len(args) > len(given) or given.keys() & kwargs.keys():
            raise TypeError(f"After feature_extraction, the policy takes each of {', '.join(self._OPTIONS)} once.")
        return {name: kwargs.pop(name, default) for name, default in self._OPTIONS.items()} | given

    def _describe(self, dueling: bool) -> Architecture:
        is_dqn = self.kind == "dqn"
        return Architecture(
            kind=self.kind,
            actor=() if is_dqn and self.feature_extraction == "cnn" else tuple(self.layers),
            critic=() if is_dqn and not dueling else tuple(self.layers),
            dueling=dueling,
            layer_norm=self.layer_norm,
            activation=activation_name(self.activ_fn),
            **parts.stock_extractor(self.cnn_extractor, self.feature_extraction, self.cnn_kwargs),
        )


@under_old_name
class DQN_FeedForwardPolicy(OffPolicyNetworks, DQNPolicy):
    _OPTIONS = {"obs_phs": None, "layer_norm": False, "dueling": True, "act_fun": "relu"}


@under_old_name
class SAC_FeedForwardPolicy(OffPolicyNetworks, SACPolicy):
    _OPTIONS = {"reg_weight": 0.0, "layer_norm": False, "act_fun": "relu"}

    def make_actor(self, obs: Tensor = None, reuse: bool = False, scope: str = "pi") -> tuple[Tensor, Tensor, Tensor]:
        with tf.variable_scope(scope, reuse=reuse):
            hidden = _hidden(self, _features(self, obs))
            mean = tf.layers.dense(hidden, self.ac_space.shape[0])
            log_std = tf.layers.dense(hidden, self.ac_space.shape[0])
        log_std = tf.clip_by_value(log_std, sac.LOG_STD_MIN, sac.LOG_STD_MAX)
        self.act_mu = mean
        self.std = tf.exp(log_std)
        self.entropy = sac.gaussian_entropy(log_std)
        sample = mean + tf.random_normal(tf.shape(mean)) * self.std
        squashed = sac.apply_squashing_func(mean, sample, sac.gaussian_likelihood(sample, mean, log_std))
        self.deterministic_policy, self.policy, _ = squashed
        return squashed

    def make_critics(
        self,
        obs: Tensor = None,
        action: Tensor = None,
        reuse: bool = False,
        scope: str = "values_fn",
        create_vf: bool = True,
        create_qf: bool = True,
    ) -> tuple[Tensor, Tensor, Tensor]:
        with tf.variable_scope(scope, reuse=reuse):
            features = _features(self, obs)
            if create_vf:
                self.value_fn = _critic(self, features, "vf", reuse)
            if create_qf:
                self.qf1, self.qf2 = _q_functions(self, features, action, reuse)
        return self.qf1, self.qf2, self.value_fn


@under_old_name
class TD3_FeedForwardPolicy(OffPolicyNetworks, TD3Policy):
    def make_actor(self, obs: Tensor = None, reuse: bool = False, scope: str = "pi") -> Tensor:
        with tf.variable_scope(scope, reuse=reuse):
            hidden = _hidden(self, _features(self, obs))
            self.policy = tf.layers.dense(hidden, self.ac_space.shape[0], activation=tf.tanh)
        return self.policy

    def make_critics(
        self, obs: Tensor = None, action: Tensor = None, reuse: bool = False, scope: str = "values_fn"
    ) -> tuple[Tensor, Tensor]:
        with tf.variable_scope(scope, reuse=reuse):
            self.qf1, self.qf2 = _q_functions(self, _features(self, obs), action, reuse)
        return self.qf1, self.qf2


@under_old_name
class DDPG_FeedForwardPolicy(OffPolicyNetworks, DDPGPolicy):
    def make_actor(self, obs: Tensor = None, reuse: bool = False, scope: str = "pi") -> Tensor:
        with tf.variable_scope(scope, reuse=reuse):
            hidden = tf_layers.mlp(_features(self, obs), self.layers, self.activ, self.layer_norm)
            self.policy = tf.tanh(tf_layers.near_zero_dense(hidden, self.ac_space.shape[0], scope))
        return self.policy

    def make_critic(self, obs: Tensor = None, action: Tensor = None, reuse: bool = False, scope: str = "qf") -> Tensor:
        """The action joins after the first hidden layer, if there is one."""
        with tf.variable_scope(scope, reuse=reuse):
            hidden = tf_layers.mlp(_features(self, obs), self.layers[:1], self.activ, self.layer_norm)
            hidden = tf.concat([hidden, self.action_ph if action is None else action], axis=-1)
            for index, width in enumerate(self.layers[1:], 1):
                hidden = tf.layers.dense(hidden, width, name=f"fc{index}")
                hidden = tf_layers.activate(hidden, self.activ, self.layer_norm)
            self.qvalue_fn = tf_layers.near_zero_dense(hidden, 1, "qf_output")
            self._qvalue = self.qvalue_fn[:, 0]
        return self.qvalue_fn


def _features(policy: OffPolicyNetworks, obs: Tensor | None) -> Tensor:
    obs = policy.processed_obs if obs is None else obs
    if policy.feature_extraction == "cnn":
        return policy.cnn_extractor(obs, **policy.cnn_kwargs)
    return tf_layers.conv_to_fc(obs)


def _hidden(policy: OffPolicyNetworks, features: Tensor) -> Tensor:
    return tf_layers.mlp(features, policy.layers, policy.activ_fn, policy.layer_norm)


def _build_dqn(policy: DQN_FeedForwardPolicy) -> None:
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


def _critic(policy: OffPolicyNetworks, inputs: Tensor, name: str, reuse: bool) -> Tensor:
    with tf.variable_scope(name, reuse=reuse):
        return tf.layers.dense(_hidden(policy, inputs), 1, name=name)


def _q_functions(policy: OffPolicyNetworks, features: Tensor, action: Tensor, reuse: bool) -> tuple[Tensor, Tensor]:
    inputs = tf.concat([features, policy.action_ph if action is None else action], axis=-1)
    return _critic(policy, inputs, "qf1", reuse), _critic(policy, inputs, "qf2", reuse)
