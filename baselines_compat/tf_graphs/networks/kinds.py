"""The translated network of each kind."""

from baselines_compat.networks.base import Network
from baselines_compat.tf_graphs.networks import off_policy
from baselines_compat.tf_graphs.networks.actor_critic import TranslatedActorCritic

KINDS: dict[str, type[Network]] = {
    "actor_critic": TranslatedActorCritic,
    "dqn": off_policy.TranslatedQNetwork,
    "sac": off_policy.TranslatedSACNetwork,
    "td3": off_policy.TranslatedTD3Network,
    "ddpg": off_policy.TranslatedDDPGNetwork,
}
