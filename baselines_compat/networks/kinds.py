"""The network that an architecture describes."""

from baselines_compat.envs.spaces import Space
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.continuous import DDPGNetwork, SACNetwork, TD3Network
from baselines_compat.networks.q_network import QNetwork

_KINDS: dict[str, type[Network]] = {
    "actor_critic": ActorCritic,
    "dqn": QNetwork,
    "sac": SACNetwork,
    "td3": TD3Network,
    "ddpg": DDPGNetwork,
}


def build(observation_space: Space, action_space: Space, architecture: Architecture) -> Network:
    assert architecture.blueprint is None, "tf_graphs builds a translated network"
    return _KINDS[architecture.kind](observation_space, action_space, architecture)
