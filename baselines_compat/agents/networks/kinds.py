"""The network that an architecture describes."""

from typing import Any

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.agents.networks.continuous import ContinuousNetwork
from baselines_compat.agents.networks.q_network import QNetwork

_KINDS = {"actor_critic": ActorCritic, "dqn": QNetwork} | dict.fromkeys(("sac", "td3", "ddpg"), ContinuousNetwork)


def build(observation_space: Any, action_space: Any, architecture: Architecture) -> Any:
    return _KINDS[architecture.kind](observation_space, action_space, architecture)
