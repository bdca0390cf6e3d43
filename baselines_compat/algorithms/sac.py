"""Soft actor-critic (Haarnoja et al., 2018), in its first form, which has a network for the state's value."""

import functools

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.config import value_at
from baselines_compat.algorithms.config.off_policy import SAC_DEFAULTS, SACConfig
from baselines_compat.algorithms.continuous import Continuous
from baselines_compat.algorithms.off_policy import Batch, Losses
from baselines_compat.experience.progress import Progress
from baselines_compat.networks.continuous import SACNetwork
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import World


class SAC(Continuous[SACNetwork, SACConfig]):
    saved_as = "SAC"
    network_kind = "sac"
    defaults = SAC_DEFAULTS

    def __init__(self, network: SACNetwork, config: SACConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.actor_optimizer = Adam([*network.actor.parameters(), network.log_ent_coef], world)
        self.critic_optimizer = Adam(network.critics.parameters(), world)

    def policy_actions(self, observations: np.ndarray) -> np.ndarray:
        noise = [stream.standard_normal(self.network.actions, np.float32) for stream in self.exploration_streams]
        return self.network.squashed(observations, np.array(noise))

    def critic_losses(self, batch: Batch, min_q: Tensor, entropy_cost: Tensor) -> Losses:
        """`min_q` and `entropy_cost`, which is α log π, are those of new actions in the batch's states."""
        with torch.no_grad():
            (next_value,) = self.network.target_critics(batch.next_observations, None, "vf")
            target_q = batch.rewards + batch.discounts * next_value
            if self.config.average_entropy_bonus:
                # Each env's share of the batch has its own mean, so that the ranks do not matter.
                shares = entropy_cost.view(len(self.replay_streams), -1)
                target_value = (min_q.view_as(shares) - shares.mean(1, keepdim=True)).view_as(min_q)
            else:
                target_value = min_q - entropy_cost
        q1, q2, value = self.network.critics(batch.observations, batch.actions, "qf1", "qf2", "vf")
        value_error = mse_loss(value, target_value)
        if self.config.average_entropy_bonus:
            value_error = value_error + shares.detach().var(1, correction=0).mean()
        return {
            "qf1_loss": 0.5 * mse_loss(q1, target_q),
            "qf2_loss": 0.5 * mse_loss(q2, target_q),
            "value_loss": 0.5 * value_error,
        }

    def temperature_loss(self, log_prob: Tensor) -> Tensor:
        """It raises the temperature while the policy's entropy is below the target."""
        target_entropy = -self.network.actions if self.config.target_entropy == "auto" else self.config.target_entropy
        return self.network.log_ent_coef * -(log_prob.detach().mean() + target_entropy)

    def gradient_step(self, progress: Progress, index: int) -> Losses:
        batch = self.sample()
        losses = self.taped(self.backward, batch, self.normal(batch.actions))
        self.learning_rate = value_at(self.config.learning_rate, progress.remaining)
        self.critic_optimizer.step(self.learning_rate)
        self.actor_optimizer.step(self.learning_rate)
        if self.is_due(self.config.target_update_interval, index):
            self.update_targets(self.config.tau)
        return losses

    def backward(self, batch: Batch, noise: Tensor) -> Losses:
        """Take the gradients of the actor, the temperature and the critics."""
        network, config = self.network, self.config
        ent_coef = network.log_ent_coef.detach().exp() if config.ent_coef == "auto" else config.ent_coef
        actions, log_prob, entropy = network.actor.sample(batch.observations, noise)
        entropy_cost = ent_coef * log_prob
        (q1,) = network.critics(batch.observations, actions, "qf1")
        with torch.no_grad():
            (q2,) = network.critics(batch.observations, actions, "qf2")
            min_q = torch.minimum(q1, q2)

        critic_losses = self.critic_losses(batch, min_q, entropy_cost)
        actor_loss = (entropy_cost - q1).mean()
        losses = {"policy_loss": actor_loss, "entropy": entropy}
        if isinstance(ent_coef, Tensor):
            losses |= {"ent_coef_loss": self.temperature_loss(log_prob), "ent_coef": ent_coef}
            actor_loss = actor_loss + losses["ent_coef_loss"]

        self.actor_optimizer.backward(actor_loss)
        self.critic_optimizer.backward(functools.reduce(torch.add, critic_losses.values()))
        return losses | critic_losses
