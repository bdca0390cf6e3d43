"""The value of each discrete action."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.extractors import Shape, extractor_for
from baselines_compat.networks.layers import Head, Mlp, glorot, orthogonal, without_norms
from baselines_compat.networks.lstm import LstmState
from baselines_compat.networks.module import Module
from baselines_compat.support.errors import FailedCheck, UserError


class QValues(Module):
    def __init__(self, shape: Shape, actions: int, architecture: Architecture) -> None:
        super().__init__()
        self.extractor = extractor_for(shape, architecture)
        activation = architecture.shared_activation or architecture.activation
        self.shared = Mlp(
            self.extractor.width, architecture.shared, orthogonal(), activation, architecture.shared_layer_norm
        )
        width = self.shared.width
        style = (glorot, architecture.activation, architecture.layer_norm)
        self.advantage = Mlp(width, architecture.actor, *style, Head(actions, glorot))
        self.value = Mlp(width, architecture.critic, *style, Head(1, glorot)) if architecture.dueling else None

    def forward(self, encoded: Tensor) -> Tensor:
        x = self.shared(self.extractor(encoded))
        advantages = self.advantage(x)
        if self.value is None:
            return advantages
        return advantages + (self.value(x) - advantages.mean(1, keepdim=True))

    def best(self, encoded: Tensor) -> Tensor:
        """The best action, which the state's value does not change."""
        return self.advantage(self.shared(self.extractor(encoded))).argmax(1)

    def noisy_parameters(self) -> list[nn.Parameter]:
        """Those that parameter noise moves."""
        return without_norms(self.advantage)


def count_actions(action_space: Any) -> int:
    if kind_of(action_space) != "Discrete":
        raise FailedCheck(f"DQN needs a Discrete action space, not {action_space}. Use PPO.")
    if getattr(action_space, "start", 0):
        raise UserError(f"DQN numbers its actions from 0, unlike {action_space}. Shift them in an ActionWrapper.")
    return int(action_space.n)


class QNetwork(Network):
    def __init__(self, observation_space: Space, action_space: Space, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        self.actions = count_actions(action_space)
        self._make_layers(architecture)

    def _make_layers(self, architecture: Architecture) -> None:
        self.online = QValues(self.encoder.shape, self.actions, architecture)
        self.target = QValues(self.encoder.shape, self.actions, architecture)

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        return [(self.online, self.target)]

    def forward(self, observations: Tensor) -> Tensor:
        return self.online(self.encoder(observations))

    @torch.no_grad()
    def act(
        self, observations: ArrayLike, stream: np.random.Generator | None = None, lstm_state: LstmState | None = None
    ) -> np.ndarray:
        """Drawn actions follow the softmax of the values."""
        if stream is None:
            return self.online.best(self.encode(observations)).cpu().numpy()
        values = self(self.tensor(observations)).cpu().numpy()
        return (values + stream.gumbel(size=values.shape)).argmax(1)
