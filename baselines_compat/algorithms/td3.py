"""Twin delayed deep deterministic policy gradients (Fujimoto et al., 2018)."""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.config import value_at
from baselines_compat.algorithms.config.off_policy import TD3_DEFAULTS, TD3Config
from baselines_compat.algorithms.continuous import Continuous
from baselines_compat.algorithms.off_policy import Batch, Losses
from baselines_compat.experience.progress import Progress
from baselines_compat.networks.continuous import TD3Network
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import World


class TD3(Continuous[TD3Network, TD3Config]):
    saved_as = "TD3"
    network_kind = "td3"
    defaults = TD3_DEFAULTS

    def __init__(self, network: TD3Network, config: TD3Config, world: World) -> None:
        super().__init__(network, config, world)
        self.actor_optimizer = Adam(network.actor.parameters(), world)
        self.critic_optimizer = Adam(network.critics.parameters(), world)

    @torch.no_grad()
    def target_q(self, batch: Batch, noise: Tensor) -> Tensor:
        """Clipped double Q-learning, with smoothed target actions."""
        network, config = self.network, self.config
        next_actions = network.target_actor(batch.next_observations)
        limit = config.target_noise_clip
        noise = (config.target_policy_noise * noise).clamp(-limit, limit)
        next_actions = (next_actions + noise).clamp(-1, 1)
        next_q1, next_q2 = network.target_critics(batch.next_observations, next_actions, "qf1", "qf2")
        return batch.rewards + batch.discounts * torch.minimum(next_q1, next_q2)

    def critic_backward(self, batch: Batch, noise: Tensor) -> Losses:
        target_q = self.target_q(batch, noise)
        q1, q2 = self.network.critics(batch.observations, batch.actions, "qf1", "qf2")
        losses = {"qf1_loss": mse_loss(q1, target_q), "qf2_loss": mse_loss(q2, target_q)}
        self.critic_optimizer.backward(losses["qf1_loss"] + losses["qf2_loss"])
        return losses

    def actor_backward(self, observations: Tensor) -> Losses:
        actions = self.network.actor(observations)
        (q1,) = self.network.critics(observations, actions, "qf1")
        policy_loss = -q1.mean()
        self.actor_optimizer.backward(policy_loss)
        return {"policy_loss": policy_loss}

    def gradient_step(self, progress: Progress, index: int) -> Losses:
        batch = self.sample()
        learning_rate = self.learning_rate = value_at(self.config.learning_rate, progress.remaining)
        actor_is_due = self.is_due(self.config.policy_delay, index)
        losses = self.taped(self.critic_backward, batch, self.normal(batch.actions))
        if actor_is_due:
            losses = losses | self.taped(self.actor_backward, batch.observations)
            self.actor_optimizer.step(learning_rate)
        self.critic_optimizer.step(learning_rate)
        if actor_is_due:
            self.update_targets(self.config.tau)
        return losses
