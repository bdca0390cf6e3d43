"""The algorithms that `--algo` offers."""

import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING

from baselines_compat.algorithms.config import Config, off_policy, on_policy

if TYPE_CHECKING:
    from baselines_compat.algorithms.base import Algorithm

ALGORITHMS = {
    "ppo": "baselines_compat.algorithms.ppo:PPO",
    "a2c": "baselines_compat.algorithms.a2c:A2C",
    "acktr": "baselines_compat.algorithms.acktr:ACKTR",
    "trpo": "baselines_compat.algorithms.trpo:TRPO",
    "acer": "baselines_compat.algorithms.acer:ACER",
    "gail": "baselines_compat.algorithms.gail:GAIL",
    "dqn": "baselines_compat.algorithms.dqn:DQN",
    "sac": "baselines_compat.algorithms.sac:SAC",
    "td3": "baselines_compat.algorithms.td3:TD3",
    "ddpg": "baselines_compat.algorithms.ddpg:DDPG",
}


def algorithm_named(name: str) -> "type[Algorithm]":
    return pkgutil.resolve_name(ALGORITHMS[name])


def defaults_of(name: str) -> Mapping[str, Config]:
    """The algorithm's `defaults`. Those that `config` holds are found without its class, which takes torch."""
    apart = (vars(on_policy) | vars(off_policy)).get(f"{name.upper()}_DEFAULTS")
    return apart or algorithm_named(name).defaults
