"""ACKTR as Wu et al. (2017) ran it on continuous control: on whole episodes of one env, with two K-FAC optimisers.

The actor's learning rate follows the KL divergence of its last step. The critic is fitted by itself.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Normal
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.acktr import value_log_likelihood
from baselines_compat.algorithms.base import Algorithm, Interrupt, Metrics
from baselines_compat.algorithms.config import Config
from baselines_compat.algorithms.on_policy import generalized_advantages
from baselines_compat.algorithms.state import StateByName
from baselines_compat.algorithms.statistics import explained_variance, standardized
from baselines_compat.envs.spaces import Box
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Decision, Segment
from baselines_compat.experience.streams import Purpose, Streams
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.distributions import Gaussian
from baselines_compat.networks.layers import Mlp
from baselines_compat.optimization.kfac import Kfac, KfacSettings
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv

_WEIGHT_DECAY = 3e-4
_SHARED: dict[str, Any] = {"momentum": 0.9, "interval": 2, "cold_rate": 0.1, "weight_damping": _WEIGHT_DECAY}


@dataclass(frozen=True, kw_only=True)
class EpisodicACKTRConfig(Config):
    lam: float
    timesteps_per_batch: int  # A batch ends with the episode that takes it past so many steps.
    desired_kl: float
    actor: KfacSettings = KfacSettings(clip=0.01, damping=0.01, stats_decay=0.99, cold_steps=1, **_SHARED)
    critic: KfacSettings = KfacSettings(clip=0.3, damping=0.1, stats_decay=0.95, cold_steps=50, **_SHARED)
    critic_rate: float = 1e-3
    critic_steps: int = 25


class EpisodicNetwork(Network):
    """The critic takes `critic_inputs`, and so cannot judge an observation alone."""

    def __init__(self, observation_space: Box, actor: Mlp, distribution: Gaussian, critic: Mlp) -> None:
        super().__init__(observation_space, Box(-1, 1, (distribution.width,)), Architecture())
        self.actor = actor
        self.distribution = distribution
        self.critic = critic


def critic_inputs(observations: Tensor, policy: Tensor, ages: Tensor) -> Tensor:
    """`policy` has each step's means and standard deviations, and `ages` the steps since its episode began."""
    return torch.column_stack([observations, policy, ages / 10, torch.ones_like(ages)])


def _log_likelihood(distribution: Gaussian, means: Tensor, actions: Tensor) -> Tensor:
    """The paper's code took the curvature of `log_std` from one sample: the batch's mean gradient for the `std`."""
    watched = torch.zeros_like(means[:1]) + distribution.log_std
    stds = distribution.log_std.detach().exp() + (watched - watched.detach()) / len(means)
    return Normal(means, stds, validate_args=False).log_prob(actions).sum()


class EpisodicACKTR(Algorithm[EpisodicNetwork, EpisodicACKTRConfig]):
    """An iteration is one step, and most of them only add to the batch."""

    shared_parts = ("actor_optimizer", "critic_optimizer")
    shared_numbers = ("updates", "learning_rate")

    def __init__(self, network: EpisodicNetwork, config: EpisodicACKTRConfig, world: World) -> None:
        super().__init__(network, config, world)
        policy = nn.ModuleDict({"actor": network.actor, "distribution": network.distribution})
        self.actor_optimizer = Kfac(policy.named_parameters(), world, joint_bias=True)
        self.critic_optimizer = Kfac(network.critic.named_parameters(), world, joint_bias=True)
        self.learning_rate = 0.03
        self._batch: dict[str, list] = {name: [] for name in ("observations", "actions", "rewards", "dones", "cuts")}

    def attach(self, env: VecEnv, streams: Streams) -> None:
        super().attach(env, streams)
        (self._stream,) = streams.per_env(Purpose.ACTIONS)

    def env_state(self, env: int) -> StateByName:
        return {"stream": self._stream}

    def state_dict(self) -> dict[str, Any]:
        batch = {name: np.array(column) for name, column in self._batch.items()}
        return super().state_dict() | {"batch": batch}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._batch = {name: list(column) for name, column in state["batch"].items()}

    @torch.no_grad()
    def act(self, observations: np.ndarray, starts: np.ndarray, progress: Progress) -> Decision:
        network, distribution = self.network, self.network.distribution
        noise = network.floats(distribution.noise(self._stream, 1))
        actions = distribution.sample(network.actor(network.tensor(observations)), noise).numpy()
        return Decision(actions, actions, {})

    def update(self, segment: Segment, progress: Progress, interrupt: Interrupt) -> Metrics:
        step = (segment.observations, segment.actions, segment.rewards, segment.dones, segment.truncated)
        for column, values in zip(self._batch.values(), step, strict=True):
            column.append(values[0, 0].copy())
        if not segment.dones.item() or len(self._batch["dones"]) <= self.config.timesteps_per_batch:
            return {}
        batch = {name: np.array(column) for name, column in self._batch.items()}
        self._batch = {name: [] for name in batch}
        self.updates += 1
        return self._learn(segment, **batch)

    def _learn(
        self,
        last: Segment,
        observations: np.ndarray,
        actions: np.ndarray,
        rewards: np.ndarray,
        dones: np.ndarray,
        cuts: np.ndarray,
    ) -> Metrics:
        network, config = self.network, self.config
        lengths = np.diff(np.flatnonzero(dones), prepend=-1)
        ages = network.floats(np.concatenate([np.arange(length) for length in lengths]))
        seen = network.tensor(observations)
        with torch.no_grad():
            old_policy = network.distribution.describe(network.actor(seen))
        inputs = critic_inputs(seen, torch.cat(old_policy, 1), ages)
        values = self._values(inputs)

        episodes = dataclasses.replace(last, rewards=rewards, starts=np.append(True, dones))
        nothing = np.zeros(len(values) + 1, np.float32)
        returns = generalized_advantages(episodes, nothing, nothing[1:], config.gamma, lam=1.0)
        # What a limit cuts off is worth as much as the last state before it.
        advantages = generalized_advantages(episodes, np.pad(values, (0, 1)), cuts * values, config.gamma, config.lam)

        self._fit_critic(inputs, network.floats(returns))
        self._step_actor(seen, network.floats(actions), network.floats(standardized(self.world, advantages)))
        episode_returns = np.add.reduceat(rewards, np.cumsum(lengths) - lengths)
        return {
            "EVBefore": explained_variance(self.world, returns - values, returns),
            "EVAfter": explained_variance(self.world, returns - self._values(inputs), returns),
            "EpRewMean": episode_returns.mean(),
            "EpRewSEM": episode_returns.std() / np.sqrt(len(lengths)),
            "EpLenMean": lengths.mean(),
            "KL": self._adapt_learning_rate(seen, old_policy),
        }

    @torch.no_grad()
    def _values(self, inputs: Tensor) -> np.ndarray:
        return self.network.critic(inputs).squeeze(1).numpy()

    def value_noise(self, steps: int) -> np.ndarray:
        return self._stream.standard_normal(steps)

    def _fit_critic(self, inputs: Tensor, returns: Tensor) -> None:
        critic, optimizer, config = self.network.critic, self.critic_optimizer, self.config
        weights = [parameter for parameter in critic.parameters() if parameter.ndim == 2]
        for _ in range(config.critic_steps):
            with optimizer.fisher as fisher:
                values = critic(inputs).squeeze(1)
            factors = fisher.factors(value_log_likelihood(values, self.network.floats(self.value_noise(len(values)))))
            penalty = _WEIGHT_DECAY / 2 * sum(weight.square().sum() for weight in weights)
            optimizer.backward(mse_loss(values, returns) + penalty)
            optimizer.natural_step(factors, config.critic_rate, config.critic)

    def _step_actor(self, observations: Tensor, actions: Tensor, advantages: Tensor) -> None:
        distribution, optimizer = self.network.distribution, self.actor_optimizer
        with optimizer.fisher as fisher:
            means = self.network.actor(observations)
            log_likelihood = _log_likelihood(distribution, means, actions)
        factors = fisher.factors(log_likelihood)
        log_probs, _ = distribution.log_prob_and_entropy(means, actions)
        optimizer.backward(-(advantages * log_probs).mean())
        optimizer.natural_step(factors, self.learning_rate, self.config.actor)

    @torch.no_grad()
    def _adapt_learning_rate(self, observations: Tensor, old_policy: list[Tensor]) -> float:
        """Returns the KL divergence that the actor's step has made."""
        network = self.network
        kl = network.distribution.kl_divergence(old_policy, network.actor(observations)).mean().item()
        if kl > 2 * self.config.desired_kl:
            self.learning_rate = max(self.learning_rate / 1.5, 1e-8)
        elif kl < self.config.desired_kl / 2:
            self.learning_rate = min(self.learning_rate * 1.5, 1.0)
        return kl
