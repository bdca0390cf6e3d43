"""The translated network of each kind."""

from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import Architecture
from baselines_compat.tf_graphs.networks import off_policy
from baselines_compat.tf_graphs.networks.actor_critic import TranslatedActorCritic
from baselines_compat.tf_graphs.networks.base import Translated

_KINDS: dict[str, type[Translated]] = {
    "actor_critic": TranslatedActorCritic,
    "dqn": off_policy.TranslatedQNetwork,
    "sac": off_policy.TranslatedSACNetwork,
    "td3": off_policy.TranslatedTD3Network,
    "ddpg": off_policy.TranslatedDDPGNetwork,
}


def build_translated(observation_space: Space, action_space: Space, architecture: Architecture) -> Translated:
    return _KINDS[architecture.kind](observation_space, action_space, architecture)
