"""A network that gives a distribution over actions, and the value of the state."""

from typing import Any

from torch import Tensor, nn

from baselines_compat.agents import layers
from baselines_compat.agents.distributions import distribution_for


class ActorCritic(nn.Module):
    def __init__(self, observation_space: Any, action_space: Any, cnn: bool) -> None:
        super().__init__()
        self.distribution = distribution_for(action_space)
        self.features = layers.Cnn(observation_space) if cnn else layers.Flat(observation_space)
        hidden = () if cnn else (64, 64)
        self.actor, actor_width = layers.mlp(self.features.width, hidden)
        self.critic, critic_width = layers.mlp(self.features.width, hidden)
        self.action_head = layers.orthogonal(nn.Linear(actor_width, self.distribution.width), 0.01)
        self.value_head = layers.orthogonal(nn.Linear(critic_width, 1), 1.0)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The distribution's parameters and the value, for each observation."""
        features = self.features(observations)
        return self.action_head(self.actor(features)), self.value_head(self.critic(features))[:, 0]
