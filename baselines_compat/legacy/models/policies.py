"""The old policy classes. They build nothing: each turns its arguments into an `Architecture`."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from baselines_compat.envs.spaces import Space
from baselines_compat.errors import UserError
from baselines_compat.legacy import tensorflow
from baselines_compat.legacy.unsupported import TENSORFLOW
from baselines_compat.networks.architecture import Architecture
from baselines_compat.notices import say_once

ACTIVATIONS = "tanh relu sigmoid leaky_relu swish elu selu relu6 softplus softsign identity".split()
_TENSORS = "action deterministic_action neglogp value_flat policy_proba snew states_ph dones_ph".split()
_REGISTERED: dict[tuple[str, str], type] = {}


def nature_cnn(*args: object, **kwargs: object) -> NoReturn:
    """Stands for the Nature CNN as a `cnn_extractor`."""
    raise NotImplementedError(f"A call of nature_cnn {TENSORFLOW[1:]}")


def activation_name(function: object) -> str:
    """From a name, or from TensorFlow's or torch's function or class of that name."""
    name = (function if isinstance(function, str) else getattr(function, "__name__", repr(function))).lower()
    if name not in ACTIVATIONS or (
        name == "leaky_relu" and str(getattr(function, "__module__", "")).startswith("torch")
    ):
        raise UserError(f"The activation {name} is not offered. Name one of TensorFlow's {', '.join(ACTIVATIONS)}.")
    return name


def is_torch_module(value: object) -> bool:
    """Whether `value` is a module's class, or a `partial` of one."""
    made, torch = getattr(value, "func", value), sys.modules.get("torch")
    return torch is not None and isinstance(made, type) and issubclass(made, torch.nn.Module)


def _extractor(cnn_extractor: Callable, feature_extraction: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    if is_torch_module(cnn_extractor):
        return {"extractor": cnn_extractor, "extractor_kwargs": kwargs}
    if kwargs:
        raise UserError(f"The policy does not take {', '.join(kwargs)}.")
    if feature_extraction == "cnn" and cnn_extractor is not nature_cnn:
        raise NotImplementedError(f"The cnn_extractor {getattr(cnn_extractor, '__name__', '')} {TENSORFLOW[1:]}")
    return {"extractor": "cnn" if feature_extraction == "cnn" else None}


def _layers(layers: Sequence[int] | None) -> tuple[int, ...]:
    sizes = (64, 64) if layers is None else tuple(layers)
    if not all(hasattr(size, "__index__") and size > 0 for size in sizes):
        raise UserError(f"Layers are given by their widths, not as {layers}.")
    return tuple(map(int, sizes))


def _split(net_arch: Any) -> tuple[list[Any], dict[str, Any]]:
    """The shared part of a `net_arch`, and its branches."""
    parts = [net_arch] if isinstance(net_arch, dict) else list(net_arch)
    end = next((index for index, part in enumerate(parts) if isinstance(part, dict)), len(parts))
    branches = [*parts, {}][end]
    return parts[:end], {"actor": _layers(branches.get("pi", ())), "critic": _layers(branches.get("vf", ()))}


class BasePolicy:
    kind = ""
    recurrent = False
    architecture: Architecture | None = None

    def __init__(self, sess: object, ob_space: Space, ac_space: Space, *args: object, **kwargs: object) -> None:
        self.sess, self.ob_space, self.ac_space = sess, ob_space, ac_space

    def _refuse(self) -> NoReturn:
        raise NotImplementedError(f"The policy {type(self).__name__} {TENSORFLOW[1:]}")

    processed_obs = obs_ph = action_ph = pdtype = property(_refuse)


Policy = type[BasePolicy] | str
PolicyT = TypeVar("PolicyT", bound=BasePolicy)


class ActorCriticPolicy(BasePolicy):
    """A subclass may replace these three methods, as to mask actions. The model then goes through them."""

    kind = "actor_critic"
    _model: Any

    def __getattr__(self, name: str) -> Any:
        if name == "initial_state":
            return self._model.initial_state
        return self._refuse() if name in _TENSORS else object.__getattribute__(self, name)

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        return self._model._network_step(obs, state, mask, deterministic)

    def value(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        return self._model._network_step(obs, state, mask, True)[1]

    def proba_step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        return self._model._network_probabilities(obs, state, mask)


class RecurrentActorCriticPolicy(ActorCriticPolicy):
    recurrent = True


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
        super().__init__(sess, ob_space, ac_space)
        shared, branches = _split([{"pi": _layers(layers), "vf": _layers(layers)}] if net_arch is None else net_arch)
        hidden = {} if feature_extraction == "cnn" else {"shared": _layers(shared), **branches}
        extractor = _extractor(cnn_extractor, feature_extraction, kwargs)
        self.architecture = Architecture(activation=activation_name(act_fun), **extractor, **hidden)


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
        super().__init__(sess, ob_space, ac_space)
        if net_arch is None:
            net_arch = ["lstm"] if feature_extraction == "cnn" else [*_layers(layers), "lstm"]
        shared, branches = _split(net_arch)
        if shared.count("lstm") != 1:
            raise UserError(f"The shared part of net_arch must hold 'lstm' once, unlike {net_arch}.")
        self.architecture = Architecture(
            shared=_layers(shared[: shared.index("lstm")]),
            lstm=n_lstm,
            lstm_layer_norm=layer_norm,
            after_lstm=_layers(shared[shared.index("lstm") + 1 :]),
            activation=activation_name(act_fun),
            **branches,
            **_extractor(cnn_extractor, feature_extraction, kwargs),
        )


class _OffPolicy(BasePolicy):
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
        *,
        layer_norm: bool = False,
        act_fun: object = "relu",
        **kwargs: object,
    ) -> None:
        super().__init__(sess, ob_space, ac_space)
        dqn = self.kind == "dqn"
        dueling = dqn and bool(kwargs.pop("dueling", True))
        if dqn and not dueling and isinstance(self, DQN_LnMlpPolicy):
            say_once("DQN's LnMlpPolicy is dueling even with dueling=False, as it was on the old stack.")
            dueling = True
        for unused in {"dqn": ["obs_phs"], "sac": ["reg_weight"]}.get(self.kind, []):  # They did nothing here.
            kwargs.pop(unused, None)
        self.architecture = Architecture(
            kind=self.kind,
            actor=() if dqn and feature_extraction == "cnn" else _layers(layers),
            critic=() if dqn and not dueling else _layers(layers),
            dueling=dueling,
            layer_norm=layer_norm,
            activation=activation_name(act_fun),
            **_extractor(cnn_extractor, feature_extraction, kwargs),
        )


def register_policy(name: str, policy: type[BasePolicy]) -> None:
    if not (isinstance(policy, type) and issubclass(policy, BasePolicy) and policy.kind):
        raise UserError(f"{policy} does not derive from one of the policy classes.")
    if _REGISTERED.setdefault((policy.kind, name), policy) is not policy:
        raise UserError(f"A policy is already registered as {name}.")


def get_policy_from_name(base_policy_type: type[BasePolicy], name: str) -> type[BasePolicy]:
    if (base_policy_type.kind, name) not in _REGISTERED:
        known = ", ".join(known for kind, known in _REGISTERED if kind == base_policy_type.kind)
        raise UserError(f"There is no policy {name!r} for this algorithm. There are: {known}.")
    return _REGISTERED[base_policy_type.kind, name]


def _fixing(base: type[BasePolicy], **arguments: object) -> Any:
    """The base's constructor, with other defaults for some arguments."""
    return functools.partialmethod(base.__init__, **arguments)


class MlpPolicy(FeedForwardPolicy):
    __init__ = _fixing(FeedForwardPolicy, feature_extraction="mlp")


class CnnPolicy(FeedForwardPolicy):
    __init__ = _fixing(FeedForwardPolicy, feature_extraction="cnn")


class MlpLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy, feature_extraction="mlp")


class MlpLnLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy, feature_extraction="mlp", layer_norm=True)


class CnnLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy, feature_extraction="cnn")


class CnnLnLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy, feature_extraction="cnn", layer_norm=True)


def _under_old_name(policy: type[PolicyT]) -> type[PolicyT]:
    """Four algorithms each had an `MlpPolicy`, and so on. Here the algorithm comes first in the name."""
    policy.__name__ = policy.__name__.partition("_")[2]
    return policy


class DQNPolicy(BasePolicy):
    kind = "dqn"


@_under_old_name
class DQN_FeedForwardPolicy(DQNPolicy, _OffPolicy):
    pass


@_under_old_name
class DQN_MlpPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp")


@_under_old_name
class DQN_LnMlpPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp", layer_norm=True)


@_under_old_name
class DQN_CnnPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn")


@_under_old_name
class DQN_LnCnnPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn", layer_norm=True)


class SACPolicy(BasePolicy):
    kind = "sac"


@_under_old_name
class SAC_FeedForwardPolicy(SACPolicy, _OffPolicy):
    pass


@_under_old_name
class SAC_MlpPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp")


@_under_old_name
class SAC_LnMlpPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp", layer_norm=True)


@_under_old_name
class SAC_CnnPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn")


@_under_old_name
class SAC_LnCnnPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn", layer_norm=True)


class TD3Policy(BasePolicy):
    kind = "td3"


@_under_old_name
class TD3_FeedForwardPolicy(TD3Policy, _OffPolicy):
    pass


@_under_old_name
class TD3_MlpPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp")


@_under_old_name
class TD3_LnMlpPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp", layer_norm=True)


@_under_old_name
class TD3_CnnPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn")


@_under_old_name
class TD3_LnCnnPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn", layer_norm=True)


class DDPGPolicy(BasePolicy):
    kind = "ddpg"


@_under_old_name
class DDPG_FeedForwardPolicy(DDPGPolicy, _OffPolicy):
    pass


@_under_old_name
class DDPG_MlpPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp")


@_under_old_name
class DDPG_LnMlpPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="mlp", layer_norm=True)


@_under_old_name
class DDPG_CnnPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn")


@_under_old_name
class DDPG_LnCnnPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(_OffPolicy, feature_extraction="cnn", layer_norm=True)


BASES: dict[str, type[BasePolicy]] = {
    base.kind: base for base in (ActorCriticPolicy, DQNPolicy, SACPolicy, TD3Policy, DDPGPolicy)
}
_GENERAL: list[type[BasePolicy]] = [FeedForwardPolicy, LstmPolicy, *_OffPolicy.__subclasses__()]
for _general in _GENERAL:
    for _stock in _general.__subclasses__():
        register_policy(_stock.__name__, _stock)


def instance_of(policy: Any, observation_space: Space, action_space: Space, kwargs: dict[str, Any]) -> Any:
    sizes = () if policy.kind in ("sac", "td3") else (1, 1, None)
    return policy(tensorflow.session(), observation_space, action_space, *sizes, **kwargs)


def architecture_of(policy: Any, observation_space: Space, action_space: Space, kwargs: dict[str, Any]) -> Architecture:
    made = instance_of(policy, observation_space, action_space, kwargs)
    return made.architecture or made._refuse()


def ready_made(architecture: Architecture, name: str = "StoredPolicy") -> type:
    """A policy class for a network that is already described."""
    return type(name, (BASES[architecture.kind],), {"architecture": architecture, "recurrent": architecture.lstm > 0})


def known(kind: str, name: object) -> type[BasePolicy] | None:
    """The class of that name which the script or this module defines, if any."""
    classes, found = [BASES[kind]], None
    for cls in classes:
        classes += cls.__subclasses__()
        if cls.__name__ == name and cls.architecture is None:
            found = found or cls
    return found
