"""Each algorithm's ready-made policies."""

import functools
from collections.abc import Callable
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies.general import BasePolicy, FeedForwardPolicy, LstmPolicy
from baselines_compat.legacy.policies.off_policy import (
    DDPG_FeedForwardPolicy,
    DQN_FeedForwardPolicy,
    OffPolicyNetworks,
    SAC_FeedForwardPolicy,
    TD3_FeedForwardPolicy,
    under_old_name,
)
from baselines_compat.support.notices import say_once


def _fixing(constructor: Callable[..., None], **arguments: object) -> Any:
    """The constructor, with other defaults for some arguments."""
    return functools.partialmethod(constructor, **arguments)


class MlpPolicy(FeedForwardPolicy):
    __init__ = _fixing(FeedForwardPolicy.__init__, feature_extraction="mlp")


class CnnPolicy(FeedForwardPolicy):
    __init__ = _fixing(FeedForwardPolicy.__init__, feature_extraction="cnn")


class MlpLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy.__init__, feature_extraction="mlp")


class MlpLnLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy.__init__, feature_extraction="mlp", layer_norm=True)


class CnnLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy.__init__, feature_extraction="cnn")


class CnnLnLstmPolicy(LstmPolicy):
    __init__ = _fixing(LstmPolicy.__init__, feature_extraction="cnn", layer_norm=True)


def _dqn_init(
    self: DQN_FeedForwardPolicy,
    sess: object,
    ob_space: Space,
    ac_space: Space,
    n_env: int = 1,
    n_steps: int = 1,
    n_batch: int | None = None,
    reuse: bool = False,
    obs_phs: object = None,
    dueling: bool = True,
    **kwargs: Any,
) -> None:
    """DQN's stock classes have an order of arguments of their own."""
    if not dueling and isinstance(self, DQN_LnMlpPolicy):
        say_once("DQN's LnMlpPolicy is dueling even with dueling=False, as it was on the old stack.")
        dueling = True
    OffPolicyNetworks.__init__(
        self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse, obs_phs=obs_phs, dueling=dueling, **kwargs
    )


@under_old_name
class DQN_MlpPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_dqn_init, feature_extraction="mlp")


@under_old_name
class DQN_LnMlpPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_dqn_init, feature_extraction="mlp", layer_norm=True)


@under_old_name
class DQN_CnnPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_dqn_init, feature_extraction="cnn")


@under_old_name
class DQN_LnCnnPolicy(DQN_FeedForwardPolicy):
    __init__ = _fixing(_dqn_init, feature_extraction="cnn", layer_norm=True)


@under_old_name
class SAC_MlpPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="mlp")


@under_old_name
class SAC_LnMlpPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="mlp", layer_norm=True)


@under_old_name
class SAC_CnnPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="cnn")


@under_old_name
class SAC_LnCnnPolicy(SAC_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="cnn", layer_norm=True)


@under_old_name
class TD3_MlpPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="mlp")


@under_old_name
class TD3_LnMlpPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="mlp", layer_norm=True)


@under_old_name
class TD3_CnnPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="cnn")


@under_old_name
class TD3_LnCnnPolicy(TD3_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="cnn", layer_norm=True)


@under_old_name
class DDPG_MlpPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="mlp")


@under_old_name
class DDPG_LnMlpPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="mlp", layer_norm=True)


@under_old_name
class DDPG_CnnPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="cnn")


@under_old_name
class DDPG_LnCnnPolicy(DDPG_FeedForwardPolicy):
    __init__ = _fixing(OffPolicyNetworks.__init__, feature_extraction="cnn", layer_norm=True)


_GENERAL: list[type[BasePolicy]] = [
    FeedForwardPolicy,
    LstmPolicy,
    DQN_FeedForwardPolicy,
    SAC_FeedForwardPolicy,
    TD3_FeedForwardPolicy,
    DDPG_FeedForwardPolicy,
]
# A script may already have derived classes of its own.
STOCK = [cls for general in _GENERAL for cls in general.__subclasses__() if cls.__module__ == __name__]
