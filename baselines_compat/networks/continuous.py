"""The actors and critics of SAC, TD3 and DDPG. Inside them, actions run from -1 to 1."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.distributions import HALF_LOG_TAU
from baselines_compat.networks.encoder import Normalizer
from baselines_compat.networks.extractors import Shape, extractor_for
from baselines_compat.networks.layers import Head, Initialized, Mlp, glorot, initialize, near_zero, without_norms
from baselines_compat.networks.lstm import LstmState
from baselines_compat.networks.module import Linear, Module
from baselines_compat.support.errors import FailedCheck

_EPSILON = 1e-6


class Actor(Initialized):
    """A deterministic policy."""

    def __init__(self, shape: Shape, actions: int, architecture: Architecture) -> None:
        super().__init__()
        self.extractor = extractor_for(shape, architecture)
        style = (glorot, architecture.activation, architecture.layer_norm)
        self.hidden = Mlp(self.extractor.width, architecture.actor, *style)
        self.mean = Linear(self.hidden.width, actions)
        self._initializer = near_zero if architecture.kind == "ddpg" else glorot

    def initialize_weights(self) -> None:
        for head in self.children():
            if isinstance(head, nn.Linear):
                initialize(head, self._initializer)

    def forward(self, encoded: Tensor) -> Tensor:
        return self.mean(self.hidden(self.extractor(encoded))).tanh()

    def noisy_parameters(self) -> list[nn.Parameter]:
        """Those that parameter noise moves."""
        return without_norms(self)


class GaussianActor(Actor):
    """A policy that draws from a Gaussian, and squashes the draw with tanh."""

    def __init__(self, shape: Shape, actions: int, architecture: Architecture) -> None:
        super().__init__(shape, actions, architecture)
        self.log_std = Linear(self.hidden.width, actions)

    def gaussian(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the log standard deviation of the action before it is squashed."""
        x = self.hidden(self.extractor(encoded))
        return self.mean(x), self.log_std(x).clamp(-20, 2)

    def sample(self, encoded: Tensor, noise: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Reparameterised actions, their log probabilities, and the Gaussian's mean entropy."""
        mean, log_std = self.gaussian(encoded)
        std = log_std.exp()
        offset = noise * std
        actions = (mean + offset).tanh()
        log_jacobian = ((1 + _EPSILON) - actions.square()).log()
        negative_log_density = log_std.add((offset / (std + _EPSILON)).square(), alpha=0.5)
        log_prob = -HALF_LOG_TAU * noise.shape[1] - (negative_log_density + log_jacobian).sum(1)
        entropy = (log_std.detach().mean() + (HALF_LOG_TAU + 0.5)) * noise.shape[1]
        return actions, log_prob, entropy


class Critics(Module):
    """Named values over one extractor. "vf" is a state's value, and the others also take an action."""

    def __init__(self, shape: Shape, actions: int, architecture: Architecture, names: Sequence[str]) -> None:
        super().__init__()
        ddpg = architecture.kind == "ddpg"
        self.extractor = extractor_for(shape, architecture)
        style = (glorot, architecture.activation, architecture.layer_norm, Head(1, near_zero if ddpg else glorot))
        self.heads = nn.ModuleDict()
        for name in names:
            self.heads[name] = Mlp(
                self.extractor.width,
                architecture.critic,
                *style,
                actions=0 if name == "vf" else actions,
                action_layer=architecture.action_layer if ddpg else 0,
            )

    def forward(self, encoded: Tensor, actions: Tensor | None, *names: str) -> list[Tensor]:
        features = self.extractor(encoded)
        return [self.heads[name](features, actions).squeeze(1) for name in names]

    def last_layer(self) -> list[nn.Parameter]:
        """Its weight and its bias."""
        return list([layer for layer in self.modules() if isinstance(layer, nn.Linear)][-1].parameters())

    def penalized_parameters(self, with_norms: bool, with_last_layer: bool) -> list[nn.Parameter]:
        """Those that an L2 penalty weighs on, which biases never are."""
        spared = None if with_last_layer else self.last_layer()[0]
        return [
            weight
            for name, weight in self.named_parameters()
            if name.endswith("weight") and (with_norms or not name.endswith(".norm.weight")) and weight is not spared
        ]


class ContinuousNetwork(Network):
    """An actor and its critics, for a bounded Box of actions."""

    actor: Actor
    critics: Critics
    target_critics: Critics

    def __init__(self, observation_space: Space, action_space: Any, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        is_box = kind_of(action_space) == "Box"
        self._low, self._high = map(np.asarray, (action_space.low, action_space.high) if is_box else (-np.inf, np.inf))
        if not np.isfinite([self._low, self._high]).all():
            name = architecture.kind.upper()
            advice = ", whose bounds are infinite. Give it limits" if is_box else ". Use PPO"
            raise FailedCheck(f"{name} needs a Box action space with finite bounds, not {action_space}{advice}.")
        self._half_span = (self._high - self._low) * np.float32(0.5)
        self.actions = math.prod(action_space.shape)
        self._make_layers(architecture)

    def _make_layers(self, architecture: Architecture) -> None:
        raise NotImplementedError

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        online, target = self.critics, self.target_critics
        heads = [(online.heads[name], head) for name, head in target.heads.items()]
        return [(online.extractor, target.extractor), *heads]

    @torch.no_grad()
    def unit_actions(self, observations: ArrayLike, stream: np.random.Generator | None = None) -> np.ndarray:
        """The actor's actions, from -1 to 1."""
        return self.actor(self.encode(observations)).cpu().numpy()

    def to_env(self, unit_actions: np.ndarray) -> np.ndarray:
        return self._low + (unit_actions.reshape(-1, *self._low.shape) + 1) * self._half_span

    def from_env(self, action: np.ndarray) -> np.ndarray:
        span = self._high - self._low
        # An action may be fixed, by equal bounds.
        return (2 * (action - self._low) / np.where(span == 0, 1, span) - 1).ravel()

    def act(
        self, observations: ArrayLike, stream: np.random.Generator | None = None, lstm_state: LstmState | None = None
    ) -> np.ndarray:
        return self.to_env(self.unit_actions(observations, stream))


class SACNetwork(ContinuousNetwork):
    """A Gaussian actor, two Q-functions, and a state's value, which alone has a target network."""

    actor: GaussianActor

    def __init__(self, observation_space: Space, action_space: Space, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        self.log_ent_coef = nn.Parameter(torch.zeros(()))

    def _make_layers(self, architecture: Architecture) -> None:
        sizes = (self.encoder.shape, self.actions, architecture)
        self.actor = GaussianActor(*sizes)
        self.critics = Critics(*sizes, ["vf", "qf1", "qf2"])
        self.target_critics = Critics(*sizes, ["vf"])

    @torch.no_grad()
    def squashed(self, observations: ArrayLike, noise: np.ndarray) -> np.ndarray:
        """The unit actions that these standard normal draws stand for."""
        mean, log_std = (part.cpu().numpy() for part in self.actor.gaussian(self.encode(observations)))
        return np.tanh(mean + np.exp(log_std) * noise)

    def unit_actions(self, observations: ArrayLike, stream: np.random.Generator | None = None) -> np.ndarray:
        if stream is None:
            return super().unit_actions(observations)
        shape = (np.shape(observations)[0], self.actions)
        return self.squashed(observations, stream.standard_normal(shape, np.float32))


class TD3Network(ContinuousNetwork):
    """A deterministic actor and two Q-functions, each with a target network."""

    q_functions = ["qf1", "qf2"]

    def _make_layers(self, architecture: Architecture) -> None:
        sizes = (self.encoder.shape, self.actions, architecture)
        self.actor = Actor(*sizes)
        self.critics = Critics(*sizes, self.q_functions)
        self.target_actor = Actor(*sizes)
        self.target_critics = Critics(*sizes, self.q_functions)

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        return [*super().targets(), (self.actor, self.target_actor)]


class DDPGNetwork(TD3Network):
    """As TD3's, with one Q-function, and with running statistics of the returns."""

    q_functions = ["qf"]

    def __init__(self, observation_space: Space, action_space: Space, architecture: Architecture) -> None:
        super().__init__(observation_space, action_space, architecture)
        self.returns = Normalizer((), architecture.variance_floor)
