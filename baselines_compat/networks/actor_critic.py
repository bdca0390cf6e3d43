"""A network that gives a distribution over actions, and the value of the state."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.distributions import Categorical, distribution_for
from baselines_compat.networks.extractors import extractor_for
from baselines_compat.networks.layers import Head, Mlp, orthogonal
from baselines_compat.networks.lstm import Lstm, LstmState
from baselines_compat.support.errors import Unsupported


class ActorCritic(Network):
    def __init__(self, observation_space: Space, action_space: Space, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        self.distribution = distribution_for(action_space)
        if architecture.action_values and type(self.distribution) is not Categorical:
            raise Unsupported(f"ACER learns a value for each action, so it needs Discrete actions, not {action_space}.")
        self._make_layers(architecture)

    def _make_layers(self, architecture: Architecture) -> None:
        style = (orthogonal(), architecture.activation, architecture.layer_norm)
        shape = self.encoder.shape
        self.extractor = extractor_for(shape, architecture)
        self.critic_extractor = extractor_for(shape, architecture) if architecture.critic_extractor else None
        self.shared = Mlp(self.extractor.width, architecture.shared, *style)
        self.lstm = (
            Lstm(self.shared.width, architecture.lstm, architecture.lstm_layer_norm) if architecture.lstm else None
        )
        self.after_lstm = Mlp(architecture.lstm or self.shared.width, architecture.after_lstm, *style)
        width = self.after_lstm.width
        actor_gain, critic_gain = architecture.head_gains
        self.actor = Mlp(width, architecture.actor, *style, Head(self.distribution.width, orthogonal(actor_gain)))
        values = self.distribution.width if architecture.action_values else 1
        self.critic = Mlp(width, architecture.critic, *style, Head(values, orthogonal(critic_gain)))
        self.has_trunk = bool(architecture.extractor or architecture.shared or architecture.lstm)

    def policy_parameters(self) -> list[nn.Parameter]:
        return [part for name, part in self.named_parameters() if not name.startswith("critic")]

    def value_parameters(self) -> list[nn.Parameter]:
        return [part for name, part in self.named_parameters() if not name.startswith(("actor", "distribution"))]

    def _trunk(self, encoded: Tensor, lstm_state: LstmState | None) -> Tensor:
        x = self.extractor(encoded)
        if self.architecture.shared:
            x = self.shared(x)
        return x if self.lstm is None else self.after_lstm(self.lstm(x, lstm_state))

    def forward(self, observations: Tensor, lstm_state: LstmState | None = None) -> tuple[Tensor, Tensor]:
        """The distribution's parameters and the value, for each observation."""
        return self.from_encoded(self.encoder(observations), lstm_state)

    def from_encoded(self, encoded: Tensor, lstm_state: LstmState | None) -> tuple[Tensor, Tensor]:
        outputs, values = self.heads(encoded, lstm_state)
        if self.architecture.action_values:
            return outputs, (outputs.softmax(-1) * values).sum(-1)
        return outputs, values.squeeze(1)

    def heads(self, encoded: Tensor, lstm_state: LstmState | None) -> tuple[Tensor, Tensor]:
        """The rows that the actor and the critic give."""
        x = self._trunk(encoded, lstm_state)
        for_critic = x if self.critic_extractor is None else self.critic_extractor(encoded)
        return self.actor(x), self.critic(for_critic)

    def outputs(self, observations: Tensor, lstm_state: LstmState | None = None) -> Tensor:
        """The distribution's parameters alone."""
        return self.outputs_from_encoded(self.encoder(observations), lstm_state)

    def outputs_from_encoded(self, encoded: Tensor, lstm_state: LstmState | None) -> Tensor:
        return self.actor(self._trunk(encoded, lstm_state))

    def draw(self, outputs: Tensor, stream: np.random.Generator | None) -> Tensor:
        noise = 0 if stream is None else self.floats(self.distribution.noise(stream, len(outputs)))
        return self.distribution.sample(outputs, noise)

    @torch.no_grad()
    def act(
        self, observations: ArrayLike, stream: np.random.Generator | None = None, lstm_state: LstmState | None = None
    ) -> np.ndarray:
        actions = self.draw(self.outputs(self.tensor(observations), lstm_state), stream)
        return self.distribution.for_env(actions.cpu().numpy())
