"""Proximal policy optimisation, over all ranks' envs as one batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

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


class Terms(NamedTuple):
    """What the losses are means of. The gain and the value's error are the worse of the clipped and the unclipped."""

    gain: Tensor
    error: Tensor
    entropy: Tensor
    log_ratio: Tensor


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

        terms = []
        for rows, target in zip(torch.from_numpy(minibatches).to(self.policy.device), targets, strict=True):
            before_minibatch()
            observations, actions, log_probs = (array.index_select(0, rows) for array in samples)
            terms.append(self._backward(observations, actions, log_probs, target, rollout.recall_for(rows), step))
            self.optimizer.step(step.learning_rate, step.max_grad_norm)

        losses = self.losses(Terms(*map(torch.stack, zip(*terms, strict=True))), step).mean(0).cpu().numpy()
        means = dict(zip(LOSSES, (self.world.sum(losses) / self.world.size).tolist(), strict=True))
        return means | {"explained_variance": explained_variance(self.world, advantages, returns)}

    def _backward(
        self,
        observations: Tensor,
        actions: Tensor,
        old_log_probs: Tensor,
        targets: Tensor,
        recall: Recall | None,
        step: Step,
    ) -> Terms:
        """Take the gradient of `policy_loss + vf_coef * value_loss - ent_coef * entropy` on one minibatch."""
        advantages, returns, old_values = targets.unbind()
        outputs, values = self.policy.forward(observations, recall)
        log_probs, entropies = self.policy.distribution.log_prob_and_entropy(outputs, actions)
        with torch.no_grad():
            log_ratio = log_probs - old_log_probs
            ratio = log_ratio.exp()
            gain = advantages * ratio
            least_gain = gain.minimum(advantages * ratio.clamp(1 - step.clip, 1 + step.clip))
            error = values - returns
            largest_error = size = error.abs()
            if step.value_clip is not None:
                near = values.clamp(old_values - step.value_clip, old_values + step.value_clip)
                largest_error = size.maximum((near - returns).abs())
            # The slopes are written out, as autograd would take longer over them than over a small network.
            # Each is 0 where the clipped term is the one that counts.
            policy_slopes = gain * (gain == least_gain) * (-1 / len(gain))
            value_slopes = error * (size == largest_error) * (step.vf_coef / len(error))
        tangent = log_probs.dot(policy_slopes) + values.dot(value_slopes)
        self.optimizer.backward(tangent.sub(entropies.mean(), alpha=step.ent_coef) if step.ent_coef else tangent)
        return Terms(least_gain, largest_error, entropies.detach(), log_ratio)

    def losses(self, terms: Terms, step: Step) -> Tensor:
        """A row of `LOSSES` for each minibatch."""
        gains, errors, entropies, log_ratios = terms
        clipped = (log_ratios.expm1().abs() > step.clip).float()
        each = (-gains, 0.5 * errors.square(), entropies, 0.5 * log_ratios.square(), clipped)
        return torch.stack([term.view(len(gains), -1).mean(1) for term in each], 1)
