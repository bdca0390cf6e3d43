"""A network that gives a distribution over actions, and the value of the state."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.networks.base import Network
from baselines_compat.agents.networks.distributions import distribution_for
from baselines_compat.agents.networks.extractors import extractor_for
from baselines_compat.agents.networks.layers import Mlp, orthogonal
from baselines_compat.agents.networks.lstm import Lstm


class ActorCritic(Network):
    def __init__(self, observation_space: Any, action_space: Any, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        style = (orthogonal(), architecture.activation, architecture.layer_norm)
        self.distribution = distribution_for(action_space)
        self.extractor = extractor_for(self.encoder, architecture)
        self.critic_extractor = extractor_for(self.encoder, architecture) if architecture.critic_extractor else None
        self.shared = Mlp(self.extractor.width, architecture.shared, *style)
        self.lstm = (
            Lstm(self.shared.width, architecture.lstm, architecture.lstm_layer_norm) if architecture.lstm else None
        )
        self.after_lstm = Mlp(architecture.lstm or self.shared.width, architecture.after_lstm, *style)
        width = self.after_lstm.width
        self.actor = Mlp(width, architecture.actor, *style, head=(self.distribution.width, orthogonal(0.01)))
        self.critic = Mlp(width, architecture.critic, *style, head=(1, orthogonal(1)))
        self.has_trunk = bool(architecture.extractor or architecture.shared or architecture.lstm)

    def _trunk(self, observations: Tensor, recall: Any) -> tuple[Tensor, Tensor]:
        encoded = self.encoder.forward(observations)
        x = self.shared.forward(self.extractor.forward(encoded))
        if self.lstm is not None:
            x = self.after_lstm.forward(self.lstm(x, recall))
        return encoded, x

    def forward(self, observations: Tensor, recall: Any = None) -> tuple[Tensor, Tensor]:
        """The distribution's parameters and the value, for each observation."""
        encoded, x = self._trunk(observations, recall)
        for_critic = x if self.critic_extractor is None else self.critic_extractor(encoded)
        return self.actor.forward(x), self.critic.forward(for_critic).squeeze(1)

    def outputs(self, observations: Tensor, recall: Any = None) -> Tensor:
        """The distribution's parameters alone."""
        return self.actor.forward(self._trunk(observations, recall)[1])

    def draw(self, outputs: Tensor, stream: np.random.Generator | None) -> Tensor:
        noise = 0 if stream is None else self.floats(self.distribution.noise(stream, len(outputs)))
        return self.distribution.sample(outputs, noise)

    @torch.no_grad()
    def act(self, observations: Any, stream: np.random.Generator | None = None, recall: Any = None) -> np.ndarray:
        actions = self.draw(self.outputs(self.tensor(observations), recall), stream)
        return self.distribution.for_env(actions.cpu().numpy())
