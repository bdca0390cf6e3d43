"""Soft actor-critic, in its first form, with a network for the state's value."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.agents.networks.continuous import STATE_VALUE, ContinuousNetwork
from baselines_compat.agents.networks.distributions import HALF_LOG_TAU
from baselines_compat.agents.off_policy.learner import Batch, Learner
from baselines_compat.agents.optimizer import Adam
from baselines_compat.parallel.world import World

_EPSILON = 1e-6


class SAC(Learner):
    """`settings` has `gamma`, `target_entropy`, and an `ent_coef` that is a number, or a string if it is learnt."""

    def __init__(self, network: ContinuousNetwork, settings: object, stream: np.random.Generator) -> None:
        super().__init__(network, settings, stream)
        self.actor_optimizer = Adam([*network.actor.parameters(), network.log_ent_coef], World())
        self.critic_optimizer = Adam(network.critics.parameters(), World())

    def _draw(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Squashed actions, their log probabilities, and the log deviations."""
        mean, log_std = self.network.actor.gaussian(observations)
        deviation = log_std.exp()
        shift = self.normal(mean) * deviation
        actions = (mean + shift).tanh()
        squashing = (1 - actions.square() + _EPSILON).log()
        surprise = (log_std + squashing).add((shift / (deviation + _EPSILON)).square(), alpha=0.5).sum(1)
        return actions, -HALF_LOG_TAU * self.network.actions - surprise, log_std

    def update(self, batch: Batch, learning_rate: float) -> dict[str, Tensor]:
        network, critics, learnt = self.network, self.network.critics, isinstance(self.settings.ent_coef, str)
        ent_coef = network.log_ent_coef.detach().exp() if learnt else self.settings.ent_coef
        actions, log_probs, log_std = self._draw(batch.observations)
        soft = critics.forward(batch.observations, actions, "qf1")[0]
        bonus = ent_coef * log_probs
        with torch.no_grad():
            (later,) = network.target_critics.forward(batch.next_observations, None, STATE_VALUE)
            q_target = batch.rewards.addcmul(batch.discounts, later)
            # stable-baselines set every value against every sample's bonus, which comes to their mean.
            spread, mean_bonus = torch.var_mean(bonus, correction=0)
            v_target = soft.minimum(critics.forward(batch.observations, actions, "qf2")[0]) - mean_bonus
            entropy = (log_std.mean() + HALF_LOG_TAU + 0.5) * network.actions
        q1, q2, value = critics.forward(batch.observations, batch.actions, "qf1", "qf2", STATE_VALUE)
        errors = mse_loss(q1, q_target), mse_loss(q2, q_target), mse_loss(value, v_target) + spread

        losses = {"policy_loss": (actor_loss := (bonus - soft).mean()), "entropy": entropy}
        if learnt:
            losses["ent_coef_loss"] = network.log_ent_coef * -(log_probs.detach().mean() + self.settings.target_entropy)
            losses["ent_coef"], actor_loss = ent_coef, actor_loss + losses["ent_coef_loss"]
        self.actor_optimizer.backward(actor_loss)
        halves = 0.5 * torch.stack(errors)
        self.critic_optimizer.minimize(halves.sum(), learning_rate)
        self.actor_optimizer.step(learning_rate)
        return losses | dict(zip(("qf1_loss", "qf2_loss", "value_loss"), halves.detach(), strict=True))
