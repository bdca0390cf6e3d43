"""The `FeedForwardPolicy` of each off-policy algorithm."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies import arguments as parts
from baselines_compat.legacy.policies.bases import BasePolicy, DDPGPolicy, DQNPolicy, SACPolicy, TD3Policy
from baselines_compat.legacy.tensorflow import off_policies as graphs
from baselines_compat.legacy.tensorflow.activations import activation_name, graph_activation
from baselines_compat.legacy.tensorflow.layers import Tensor, nature_cnn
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
        if self.kind == "dqn":  # The other algorithms ask for their actors and critics later.
            graphs.build_dqn(self)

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
        return graphs.sac_actor(self, obs, reuse, scope)

    def make_critics(
        self,
        obs: Tensor = None,
        action: Tensor = None,
        reuse: bool = False,
        scope: str = "values_fn",
        create_vf: bool = True,
        create_qf: bool = True,
    ) -> tuple[Tensor, Tensor, Tensor]:
        graphs.add_critics(self, obs, action, reuse, scope, create_vf, create_qf)
        return self.qf1, self.qf2, self.value_fn


@under_old_name
class TD3_FeedForwardPolicy(OffPolicyNetworks, TD3Policy):
    def make_actor(self, obs: Tensor = None, reuse: bool = False, scope: str = "pi") -> Tensor:
        return graphs.td3_actor(self, obs, reuse, scope)

    def make_critics(
        self, obs: Tensor = None, action: Tensor = None, reuse: bool = False, scope: str = "values_fn"
    ) -> tuple[Tensor, Tensor]:
        graphs.add_critics(self, obs, action, reuse, scope, create_vf=False, create_qf=True)
        return self.qf1, self.qf2


@under_old_name
class DDPG_FeedForwardPolicy(OffPolicyNetworks, DDPGPolicy):
    def make_actor(self, obs: Tensor = None, reuse: bool = False, scope: str = "pi") -> Tensor:
        return graphs.ddpg_actor(self, obs, reuse, scope)

    def make_critic(self, obs: Tensor = None, action: Tensor = None, reuse: bool = False, scope: str = "qf") -> Tensor:
        return graphs.ddpg_critic(self, obs, action, reuse, scope)
