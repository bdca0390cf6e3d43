"""The value of each discrete action."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.networks.base import Network
from baselines_compat.agents.networks.encoder import Encoder
from baselines_compat.agents.networks.extractors import extractor_for
from baselines_compat.agents.networks.layers import Mlp, glorot, orthogonal
from baselines_compat.errors import UserError


class QValues(nn.Module):
    def __init__(self, encoder: Encoder, actions: int, architecture: Architecture) -> None:
        super().__init__()
        self.extractor = extractor_for(encoder, architecture)
        activation = architecture.shared_activation or architecture.activation
        self.shared = Mlp(
            self.extractor.width, architecture.shared, orthogonal(), activation, architecture.shared_layer_norm
        )
        style = (glorot, architecture.activation, architecture.layer_norm)
        self.advantage = Mlp(self.shared.width, architecture.actor, *style, head=(actions, glorot))
        self.value = Mlp(self.shared.width, architecture.critic, *style, (1, glorot)) if architecture.dueling else None

    def forward(self, encoded: Tensor) -> Tensor:
        x = self.shared.forward(self.extractor.forward(encoded))
        scores = self.advantage.forward(x)
        return scores if self.value is None else scores + (self.value.forward(x) - scores.mean(1, keepdim=True))

    def best(self, encoded: Tensor) -> Tensor:
        """The best action, which the state's value does not change."""
        return self.advantage.forward(self.shared.forward(self.extractor.forward(encoded))).argmax(1)


class QNetwork(Network):
    def __init__(self, observation_space: Any, action_space: Any, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        if type(action_space).__name__ != "Discrete":
            raise UserError(f"DQN needs a Discrete action space, not {action_space}. Use PPO2, SAC or TD3.")
        self.online, self.target = (QValues(self.encoder, int(action_space.n), architecture) for _ in range(2))

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        return [(self.online, self.target)]

    def forward(self, observations: Tensor) -> Tensor:
        return self.online.forward(self.encoder.forward(observations))

    @torch.no_grad()
    def act(self, observations: Any, stream: np.random.Generator | None = None, recall: Any = None) -> np.ndarray:
        """Drawn actions follow the softmax of the values."""
        if stream is None:
            return self.online.best(self.encoder.forward(self.tensor(observations))).cpu().numpy()
        values = self(self.tensor(observations)).cpu().numpy()
        return (values + stream.gumbel(size=values.shape)).argmax(1)
