"""Advantage actor-critic: one gradient step on each rollout."""

import copy
from typing import Protocol

import torch

from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.agents.on_policy.rollout import Rollout
from baselines_compat.agents.on_policy.statistics import explained_variance
from baselines_compat.agents.optimizer import RMSProp
from baselines_compat.parallel.world import World


class Settings(Protocol):
    gamma: float
    ent_coef: float
    vf_coef: float
    max_grad_norm: float | None
    alpha: float
    momentum: float
    epsilon: float


class A2C:
    def __init__(self, policy: ActorCritic, settings: Settings, world: World) -> None:
        self.policy, self.settings, self.world = policy, settings, world
        self.optimizer = RMSProp(policy.parameters(), world, settings.alpha, settings.momentum, settings.epsilon)

    def update(self, rollout: Rollout, learning_rate: float) -> dict[str, float]:
        settings, policy = self.settings, self.policy
        advantages = rollout.advantages(settings.gamma, lam=1).ravel()
        returns = advantages + rollout.values[:-1].ravel()

        outputs, values = policy.forward(rollout.observations.flatten(0, 1), copy.copy(rollout.recall))
        log_probs, entropies = policy.distribution.log_prob_and_entropy(outputs, rollout.actions.flatten(0, 1))
        policy_loss, entropy = -(policy.floats(advantages) * log_probs).mean(), entropies.mean()
        value_loss = torch.nn.functional.mse_loss(values, policy.floats(returns))
        loss = policy_loss - settings.ent_coef * entropy + settings.vf_coef * value_loss
        self.optimizer.minimize(loss, learning_rate, settings.max_grad_norm)

        losses = {"policy_loss": policy_loss.item(), "value_loss": value_loss.item(), "policy_entropy": entropy.item()}
        return losses | {"explained_variance": explained_variance(self.world, advantages, returns)}
