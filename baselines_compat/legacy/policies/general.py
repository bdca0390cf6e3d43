"""The old policies' general classes, and what they describe.

With a stand-in for a session they build nothing, and turn their arguments into an `Architecture`. Where that cannot
say it all they raise `NeedsGraph`. With a real session they build TensorFlow's graph.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies import arguments as parts
from baselines_compat.legacy.policies.bases import (
    ActorCriticPolicy,
    BasePolicy,
    DDPGPolicy,
    DQNPolicy,
    RecurrentActorCriticPolicy,
    SACPolicy,
    TD3Policy,
)
from baselines_compat.legacy.tensorflow import layers as tf_layers
from baselines_compat.legacy.tensorflow.activations import activation_name, graph_activation, is_stock_activation
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.layers import nature_cnn
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_ours

Policy = type[BasePolicy] | str
BASES: dict[str, type[BasePolicy]] = {
    base.kind: base for base in (ActorCriticPolicy, DQNPolicy, SACPolicy, TD3Policy, DDPGPolicy)
}
GRAPH_BUILDERS = ("_setup_init", "make_actor", "make_critic", "make_critics")


class FeedForwardPolicy(ActorCriticPolicy):
    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        n_env: int,
        n_steps: int,
        n_batch: int | None,
        reuse: bool = False,
        layers: Sequence[int] | None = None,
        net_arch: Sequence | dict | None = None,
        act_fun: object = "tanh",
        cnn_extractor: Callable = nature_cnn,
        feature_extraction: str = "cnn",
        **kwargs: object,
    ) -> None:
        is_cnn = feature_extraction == "cnn"
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse, scale=is_cnn)
        is_usual = is_stock_activation(act_fun) and activation_name(act_fun) in ("tanh", "relu")
        if is_cnn and (layers or net_arch or not is_usual):
            parts.note_idle("layers, net_arch and act_fun", "with a CNN")
        elif layers is not None and net_arch is not None:
            parts.note_idle("layers", "beside net_arch")
        if net_arch is None:
            net_arch = [{"pi": parts.widths(layers), "vf": parts.widths(layers)}]
        shared, branches = parts.split(net_arch)
        hidden = {} if is_cnn else {"shared": parts.widths(shared), **branches}
        if not self._has_graph:
            extractor = parts.stock_extractor(cnn_extractor, feature_extraction, kwargs)
            self.architecture = Architecture(activation=activation_name(act_fun), **extractor, **hidden)
            return
        features_of = parts.graph_extractor(cnn_extractor, feature_extraction, kwargs)
        activation = graph_activation(act_fun)
        with tf.variable_scope("model", reuse=reuse):
            features = features_of(self.processed_obs)
            latents = (features, features) if is_cnn else tf_layers.mlp_extractor(features, net_arch, activation)
            _add_heads(self, *latents, init_scale=0.01)
        self._setup_init()


class LstmPolicy(RecurrentActorCriticPolicy):
    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        n_env: int,
        n_steps: int,
        n_batch: int | None,
        n_lstm: int = 256,
        reuse: bool = False,
        layers: Sequence[int] | None = None,
        net_arch: Sequence | dict | None = None,
        act_fun: object = "tanh",
        cnn_extractor: Callable = nature_cnn,
        layer_norm: bool = False,
        feature_extraction: str = "cnn",
        **kwargs: object,
    ) -> None:
        is_cnn = feature_extraction == "cnn"
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, (2 * n_lstm,), reuse, scale=is_cnn)
        if layers is not None and (net_arch is not None or is_cnn):
            parts.note_idle("layers", "beside net_arch or a CNN")
        shared_prefix = "pi" if net_arch is None else "shared"
        if net_arch is None:
            net_arch = ["lstm"] if is_cnn else [*parts.widths(layers), "lstm"]
        shared, branches = parts.split(net_arch)
        if shared.count("lstm") != 1:
            raise UserError(f"The shared part of net_arch must hold 'lstm' once, unlike {net_arch}.")
        before = parts.widths(shared[: shared.index("lstm")])
        after = parts.widths(shared[shared.index("lstm") + 1 :])
        if not self._has_graph:
            self.architecture = Architecture(
                shared=before,
                lstm=n_lstm,
                lstm_layer_norm=layer_norm,
                after_lstm=after,
                activation=activation_name(act_fun),
                **branches,
                **parts.stock_extractor(cnn_extractor, feature_extraction, kwargs),
            )
            return
        features_of = parts.graph_extractor(cnn_extractor, feature_extraction, kwargs)
        activation = graph_activation(act_fun)

        def stack(hidden: Tensor, prefix: str, widths: Sequence[Any]) -> Tensor:
            for index, width in enumerate(widths):
                if width == "lstm":
                    hidden = _through_lstm(self, hidden, n_lstm, layer_norm)
                else:
                    hidden = tf_layers.hidden_layer(hidden, f"{prefix}_fc{index}", width, activation)
            return hidden

        with tf.variable_scope("model", reuse=reuse):
            latent = stack(features_of(self.processed_obs), shared_prefix, shared)
            latents = stack(latent, "pi", branches["actor"]), stack(latent, "vf", branches["critic"])
            _add_heads(self, *latents, init_scale=1.0)
        self._setup_init()


def _add_heads(policy: ActorCriticPolicy, pi_latent: Tensor, vf_latent: Tensor, init_scale: float) -> None:
    policy._value_fn = tf_layers.linear(vf_latent, "vf", 1)
    heads = policy.pdtype.proba_distribution_from_latent(pi_latent, vf_latent, init_scale=init_scale)
    policy._proba_distribution, policy._policy, policy.q_value = heads


def _through_lstm(policy: ActorCriticPolicy, features: Tensor, width: int, layer_norm: bool) -> Tensor:
    steps = tf_layers.batch_to_seq(features, policy.n_env, policy.n_steps)
    starts = tf_layers.batch_to_seq(policy.dones_ph, policy.n_env, policy.n_steps)
    outputs, policy.snew = tf_layers.lstm(steps, starts, policy.states_ph, "lstm1", width, layer_norm=layer_norm)
    return tf_layers.seq_to_batch(outputs)


def instance_of(policy: Any, observation_space: Space, action_space: Space, kwargs: dict[str, Any]) -> Any:
    sizes = () if policy.kind in ("sac", "td3") else (1, 1, None)
    # The actor-critics always passed `reuse`, so a constructor may look for it among its keywords.
    takes = [part.kind for part in inspect.signature(policy).parameters.values()]
    reuse = {"reuse": False} if policy.kind == "actor_critic" and inspect.Parameter.VAR_KEYWORD in takes else {}
    return policy(StandIn("Session"), observation_space, action_space, *sizes, **reuse | kwargs)


def is_own(cls: type) -> bool:
    """Whether a class is the script's own, as all from outside this package are taken to be."""
    return not is_ours(cls.__module__)


def _shapes_the_graph(made: BasePolicy) -> bool:
    """Whether a script's class replaces a method that builds the graph, or one of the graph's attributes."""
    classes = type(made).__mro__
    ours = [cls for cls in classes if not is_own(cls)]
    attributes = {name for cls in ours for name, value in vars(cls).items() if type(value) is parts.GraphAttribute}
    namespaces = [vars(owner) for owner in (made, *classes) if owner not in ours]
    return any(names.get(name) is not None for names in namespaces for name in (*GRAPH_BUILDERS, *attributes))


def architecture_of(policy: Any, observation_space: Space, action_space: Space, kwargs: dict[str, Any]) -> Architecture:
    made = instance_of(policy, observation_space, action_space, kwargs)
    if made.architecture is None or _shapes_the_graph(made):
        made._refuse()
    return made.architecture


def ready_made(architecture: Architecture, name: str = "StoredPolicy") -> type:
    """A policy class for a network that is already described."""
    return type(name, (BASES[architecture.kind],), {"architecture": architecture, "recurrent": architecture.lstm > 0})
