"""Generative adversarial imitation learning (Ho and Ermon, 2016): TRPO, on the rewards of a discriminator."""

import dataclasses
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from baselines_compat.algorithms import minibatches
from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config.on_policy import GAIL_DEFAULTS, GAILConfig
from baselines_compat.algorithms.trpo import TRPO
from baselines_compat.envs.spaces import Space
from baselines_compat.experience.demonstrations import Batch, Demonstrations, fitted
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Segment
from baselines_compat.experience.streams import Purpose, Streams
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.discriminator import Discriminator
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv


def read_expert(config: GAILConfig, observation_space: Space, action_space: Space) -> Demonstrations:
    return Demonstrations.from_file(config.expert_path, config.traj_limitation, observation_space, action_space)


class Expert(Protocol):
    def sample(self, stream: np.random.Generator, size: int) -> Batch:
        """About that many of the expert's steps, for one env."""


def discriminator_losses(policy_logits: Tensor, expert_logits: Tensor, entcoeff: float) -> dict[str, Tensor]:
    """The terms of the loss and the accuracies, under the old names. The policy is the generator."""
    logits = torch.cat([policy_logits, expert_logits])
    entropy = (softplus(logits) - logits * logits.sigmoid()).mean()
    return {
        "generator_loss": softplus(policy_logits).mean(),  # This is -log(1 - D).
        "expert_loss": softplus(-expert_logits).mean(),  # This is -log D.
        "discriminator_entropy": entropy,
        "entropy_loss": -entcoeff * entropy,
        "generator_acc": (policy_logits < 0).float().mean(),
        "expert_acc": (expert_logits > 0).float().mean(),
    }


class GAIL(TRPO):
    """Without a discriminator and an expert of the caller's, it makes them from the Config."""

    saved_as = "GAIL"
    shared_parts = (*TRPO.shared_parts, "discriminator", "discriminator_optimizer")
    shared_numbers = ("updates", "policy_steps")
    defaults = GAIL_DEFAULTS
    config: GAILConfig

    def __init__(
        self,
        network: ActorCritic,
        config: GAILConfig,
        world: World,
        discriminator: Discriminator | None = None,
        expert: Expert | None = None,
    ) -> None:
        super().__init__(network, config, world)
        spaces = (network.observation_space, network.action_space)
        self.discriminator = discriminator or Discriminator(*spaces, config.hidden_size_adversary)
        self.expert = expert or read_expert(config, *spaces)
        self._is_seeded = discriminator is not None
        self.discriminator_optimizer = Adam(self.discriminator.parameters(), world)

    def attach(self, env: VecEnv, streams: Streams) -> None:
        super().attach(env, streams)
        self.policy_steps = 0  # Those since the discriminator's last pass.
        if not self._is_seeded:
            self.discriminator.initialize(streams.seed)
        self.discriminator.broadcast_weights(self.world)

    def update(self, segment: Segment, progress: Progress, interrupt: Interrupt) -> Metrics:
        self.rewards = self._rewards(segment)
        metrics = super().update(dataclasses.replace(segment, rewards=self.rewards), progress, interrupt)
        own = {"discriminator_reward": float(self.rewards.mean())}
        self.policy_steps += 1
        if self.policy_steps >= self.config.g_step:
            own |= self._fit_discriminator(segment, interrupt)
            self.policy_steps = 0
        return metrics | self.mean_over_ranks(own)

    def _rewards(self, segment: Segment) -> np.ndarray:
        """The discriminator judges an action as the env got it."""
        actions = self.network.distribution.for_env(segment.actions) if self.config.clip_actions else segment.actions
        return self.discriminator.get_reward(segment.observations[:-1], actions).reshape(segment.rewards.shape)

    def _fit_discriminator(self, segment: Segment, interrupt: Interrupt) -> Metrics:
        """Each env gives an equal share of a minibatch, and draws as many of the expert's steps."""
        spaces = (self.network.observation_space, self.network.action_space)
        streams = self.streams.per_env(Purpose.REPLAY, self.updates)
        share = len(segment) // self.config.d_step
        orders = [minibatches.shuffled(stream, len(segment), 1, share) for stream in streams]
        results = []
        for shares in zip(*orders, strict=True):
            interrupt()
            own = [(segment.observations[steps, env], segment.actions[steps, env]) for env, steps in enumerate(shares)]
            experts = [fitted(self.expert.sample(stream, share), *spaces) for stream in streams]
            results.append(self._discriminator_step(own, experts))
        return {name: float(np.mean([result[name] for result in results])) for name in results[0]}

    def _discriminator_step(self, own: list[Batch], experts: list[Batch]) -> Metrics:
        discriminator = self.discriminator
        seen = [np.concatenate([policy[0], expert[0]]) for policy, expert in zip(own, experts, strict=True)]
        discriminator.statistics.update(map(discriminator.unnormalized, seen), self.world)

        policy_logits = discriminator(*_joined(own))
        expert_logits = discriminator(*_joined(experts))
        losses = discriminator_losses(policy_logits, expert_logits, self.config.adversary_entcoeff)
        loss = losses["generator_loss"] + losses["expert_loss"] + losses["entropy_loss"]
        self.discriminator_optimizer.minimize(loss, self.config.d_stepsize)
        return {name: value.item() for name, value in losses.items()}


def _joined(batches: list[Batch]) -> Batch:
    observations, actions = zip(*batches, strict=True)
    return np.concatenate(observations), np.concatenate(actions)
