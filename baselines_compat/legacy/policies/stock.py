"""Each algorithm's ready-made policies."""

from functools import partialmethod
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies.bases import BasePolicy
from baselines_compat.legacy.policies.general import FeedForwardPolicy, LstmPolicy
from baselines_compat.legacy.policies.off_policy import (
    DDPG_FeedForwardPolicy,
    DQN_FeedForwardPolicy,
    OffPolicyNetworks,
    PolicyT,
    SAC_FeedForwardPolicy,
    TD3_FeedForwardPolicy,
    under_old_name,
)
from baselines_compat.support.notices import say_once


class MlpPolicy(FeedForwardPolicy):
    __init__ = partialmethod(FeedForwardPolicy.__init__, feature_extraction="mlp")


class CnnPolicy(FeedForwardPolicy):
    __init__ = partialmethod(FeedForwardPolicy.__init__, feature_extraction="cnn")


class MlpLstmPolicy(LstmPolicy):
    __init__ = partialmethod(LstmPolicy.__init__, feature_extraction="mlp")


class MlpLnLstmPolicy(LstmPolicy):
    __init__ = partialmethod(LstmPolicy.__init__, feature_extraction="mlp", layer_norm=True)


class CnnLstmPolicy(LstmPolicy):
    __init__ = partialmethod(LstmPolicy.__init__, feature_extraction="cnn")


class CnnLnLstmPolicy(LstmPolicy):
    __init__ = partialmethod(LstmPolicy.__init__, feature_extraction="cnn", layer_norm=True)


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


def _stock(base: type[PolicyT], name: str) -> type[PolicyT]:
    """The off-policy class whose name says its network: an MLP or a CNN, and with `Ln` layer normalisation."""
    arguments: dict[str, object] = {"feature_extraction": "cnn" if "Cnn" in name else "mlp"}
    if name.startswith("Ln"):
        arguments["layer_norm"] = True
    constructor = partialmethod(_dqn_init if base.kind == "dqn" else OffPolicyNetworks.__init__, **arguments)
    return under_old_name(type(f"{base.kind.upper()}_{name}", (base,), {"__init__": constructor}))


DQN_MlpPolicy = _stock(DQN_FeedForwardPolicy, "MlpPolicy")
DQN_LnMlpPolicy = _stock(DQN_FeedForwardPolicy, "LnMlpPolicy")
DQN_CnnPolicy = _stock(DQN_FeedForwardPolicy, "CnnPolicy")
DQN_LnCnnPolicy = _stock(DQN_FeedForwardPolicy, "LnCnnPolicy")

SAC_MlpPolicy = _stock(SAC_FeedForwardPolicy, "MlpPolicy")
SAC_LnMlpPolicy = _stock(SAC_FeedForwardPolicy, "LnMlpPolicy")
SAC_CnnPolicy = _stock(SAC_FeedForwardPolicy, "CnnPolicy")
SAC_LnCnnPolicy = _stock(SAC_FeedForwardPolicy, "LnCnnPolicy")

TD3_MlpPolicy = _stock(TD3_FeedForwardPolicy, "MlpPolicy")
TD3_LnMlpPolicy = _stock(TD3_FeedForwardPolicy, "LnMlpPolicy")
TD3_CnnPolicy = _stock(TD3_FeedForwardPolicy, "CnnPolicy")
TD3_LnCnnPolicy = _stock(TD3_FeedForwardPolicy, "LnCnnPolicy")

DDPG_MlpPolicy = _stock(DDPG_FeedForwardPolicy, "MlpPolicy")
DDPG_LnMlpPolicy = _stock(DDPG_FeedForwardPolicy, "LnMlpPolicy")
DDPG_CnnPolicy = _stock(DDPG_FeedForwardPolicy, "CnnPolicy")
DDPG_LnCnnPolicy = _stock(DDPG_FeedForwardPolicy, "LnCnnPolicy")

STOCK: list[type[BasePolicy]] = [
    cls for cls in globals().values() if isinstance(cls, type) and cls.__module__ == __name__
]
