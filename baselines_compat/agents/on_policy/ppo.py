"""Proximal policy optimisation, over all ranks' envs as one batch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.agents.networks.lstm import Recall
from baselines_compat.agents.on_policy.rollout import Rollout
from baselines_compat.agents.on_policy.statistics import explained_variance, standardised
from baselines_compat.agents.optimizer import Adam
from baselines_compat.parallel.world import World

LOSSES = ("policy_loss", "value_loss", "policy_entropy", "approxkl", "clipfrac")


@dataclass(frozen=True, kw_only=True)
class Step:
    """The settings of one update. None turns a kind of clipping off."""

    gamma: float
    lam: float
    learning_rate: float
    clip: float
    value_clip: float | None
    ent_coef: float
    vf_coef: float
    max_grad_norm: float | None


class PPO:
    """Advantages are standardised within each minibatch or each rollout, over all ranks or over this one."""

    def __init__(
        self, policy: ActorCritic, world: World, epsilon: float, *, per_minibatch: bool = True, per_rank: bool = False
    ) -> None:
        self.policy, self.world, self._per_minibatch = policy, world, per_minibatch
        self._peers = World() if per_rank else world
        self.optimizer = Adam(policy.parameters(), world, epsilon)

    def update(
        self, rollout: Rollout, minibatches: np.ndarray, step: Step, before_minibatch: Callable[[], None] = lambda: None
    ) -> dict[str, float]:
        """Learn from a rollout, a row of `minibatches` at a time. Returns the mean losses."""
        advantages = rollout.advantages(step.gamma, step.lam).ravel()
        values = rollout.values[:-1].ravel()
        returns = advantages + values
        if self._per_minibatch:
            standard = standardised(self._peers, advantages[minibatches])
        else:
            standard = standardised(self._peers, advantages)[minibatches]
        targets = self.policy.floats(np.stack([standard, returns[minibatches], values[minibatches]], axis=1))
        samples = [array.flatten(0, 1) for array in (rollout.observations, rollout.actions, rollout.log_probs)]

        measured, log_ratios = [], []
        for rows, target in zip(torch.from_numpy(minibatches).to(self.policy.device), targets, strict=True):
            before_minibatch()
            observations, actions, log_probs = (array.index_select(0, rows) for array in samples)
            loss, parts, log_ratio = self.loss(observations, actions, log_probs, target, rollout.recall_for(rows), step)
            self.optimizer.minimize(loss, step.learning_rate, step.max_grad_norm)
            measured.append(parts)
            log_ratios.append(log_ratio)

        moved = torch.cat(log_ratios)
        drift = torch.stack([0.5 * moved.square().mean(), (moved.expm1().abs() > step.clip).float().mean()])
        losses = self.world.sum(torch.cat([torch.stack(measured).mean(0), drift]).cpu().numpy()) / self.world.size
        explained = explained_variance(self.world, advantages, returns)
        return dict(zip(LOSSES, losses.tolist(), strict=True)) | {"explained_variance": explained}

    def loss(
        self,
        observations: Tensor,
        actions: Tensor,
        old_log_probs: Tensor,
        targets: Tensor,
        recall: Recall | None,
        step: Step,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """What to minimise on one minibatch, its three parts, and how far each action's log probability has moved."""
        advantages, returns, old_values = targets.unbind()
        outputs, values = self.policy.forward(observations, recall)
        log_probs, entropies = self.policy.distribution.log_prob_and_entropy(outputs, actions)
        log_ratio = log_probs - old_log_probs
        ratio = log_ratio.exp()
        policy_loss = -torch.min(advantages * ratio, advantages * ratio.clamp(1 - step.clip, 1 + step.clip)).mean()

        errors = (values - returns).square()
        if step.value_clip is not None:
            near = values.clamp(old_values - step.value_clip, old_values + step.value_clip)
            errors = torch.max(errors, (near - returns).square())
        value_loss, entropy = 0.5 * errors.mean(), entropies.mean()

        loss = policy_loss.add(value_loss, alpha=step.vf_coef)
        if step.ent_coef:
            loss = loss.sub(entropy, alpha=step.ent_coef)
        return loss, torch.stack([policy_loss, value_loss, entropy]).detach(), log_ratio.detach()
