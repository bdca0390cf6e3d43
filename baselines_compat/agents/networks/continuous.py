"""The actors and critics of SAC, TD3 and DDPG. Inside them, actions run from -1 to 1."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.networks.base import Network
from baselines_compat.agents.networks.encoder import Encoder, Normalizer
from baselines_compat.agents.networks.extractors import extractor_for
from baselines_compat.agents.networks.layers import Dense, Mlp, glorot, near_zero
from baselines_compat.errors import UserError

STATE_VALUE = "vf"


class Actor(nn.Module):
    def __init__(self, encoder: Encoder, actions: int, architecture: Architecture) -> None:
        super().__init__()
        self.extractor = extractor_for(encoder, architecture)
        style = (glorot, architecture.activation, architecture.layer_norm)
        self.hidden = Mlp(self.extractor.width, architecture.actor, *style)
        self.mean = Dense(self.hidden.width, actions, near_zero if architecture.kind == "ddpg" else glorot)
        self.log_std = Dense(self.hidden.width, actions, glorot) if architecture.kind == "sac" else None

    def forward(self, encoded: Tensor) -> Tensor:
        return self.mean.forward(self.hidden.forward(self.extractor.forward(encoded))).tanh()

    def gaussian(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the log deviation of the action before it is squashed."""
        assert self.log_std is not None
        x = self.hidden.forward(self.extractor.forward(encoded))
        return self.mean.forward(x), self.log_std.forward(x).clamp(-20, 2)


class Critics(nn.Module):
    """Several values over one extractor. All but `STATE_VALUE` also take an action."""

    def __init__(self, encoder: Encoder, actions: int, architecture: Architecture, names: Sequence[str]) -> None:
        super().__init__()
        ddpg = architecture.kind == "ddpg"
        self.extractor = extractor_for(encoder, architecture)
        style = (glorot, architecture.activation, architecture.layer_norm, (1, near_zero if ddpg else glorot))
        self.heads = nn.ModuleDict()
        for name in names:
            join = (-1, 0) if name == STATE_VALUE else (int(ddpg), actions)
            self.heads[name] = Mlp(self.extractor.width, architecture.critic, *style, join)

    def forward(self, encoded: Tensor, actions: Any, *names: str) -> list[Tensor]:
        features = self.extractor.forward(encoded)
        return [self.heads[name].forward(features, actions).squeeze(1) for name in names]


class ContinuousNetwork(Network):
    def __init__(self, observation_space: Any, action_space: Any, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        kind = architecture.kind
        if not hasattr(action_space, "low") or not np.isfinite([action_space.low, action_space.high]).all():
            raise UserError(f"{kind.upper()} needs a Box action space with finite bounds, not {action_space}.")
        self.actions = math.prod(action_space.shape)
        parts = (self.encoder, self.actions, architecture)
        names = {"sac": [STATE_VALUE, "qf1", "qf2"], "td3": ["qf1", "qf2"], "ddpg": ["qf"]}[kind]
        self.actor, self.critics = Actor(*parts), Critics(*parts, names)
        self.target_actor = None if kind == "sac" else Actor(*parts)
        self.target_critics = Critics(*parts, names[:1] if kind == "sac" else names)
        if kind == "sac":
            self.log_ent_coef = nn.Parameter(torch.zeros(()))
        if kind == "ddpg":
            self.returns = Normalizer((), architecture.variance_floor)

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        online, target = self.critics, self.target_critics
        pairs = [
            (online.extractor, target.extractor),
            *((online.heads[name], head) for name, head in target.heads.items()),
        ]
        return pairs if self.target_actor is None else [*pairs, (self.actor, self.target_actor)]

    @torch.no_grad()
    def unit_actions(self, observations: Any, stream: np.random.Generator | None = None, actor: Any = None) -> Any:
        """Actions from -1 to 1, by the network's own actor or by a copy."""
        actor, encoded = actor or self.actor, self.encoder.forward(self.tensor(observations))
        if stream is None or actor.log_std is None:
            return actor.forward(encoded).cpu().numpy()
        mean, log_std = (part.cpu().numpy() for part in actor.gaussian(encoded))
        return np.tanh(mean + np.exp(log_std) * stream.standard_normal(mean.shape, np.float32))

    def to_env(self, units: np.ndarray) -> np.ndarray:
        low, high = self.action_space.low, self.action_space.high
        return low + 0.5 * (units.reshape(-1, *low.shape) + 1) * (high - low)

    def from_env(self, action: np.ndarray) -> np.ndarray:
        low, high = self.action_space.low, self.action_space.high
        return (2 * (action - low) / (high - low) - 1).ravel()

    def act(self, observations: Any, stream: np.random.Generator | None = None, recall: Any = None) -> np.ndarray:
        return self.to_env(self.unit_actions(observations, stream))
