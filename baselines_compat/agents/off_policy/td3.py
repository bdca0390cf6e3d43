"""Twin delayed deep deterministic policy gradients."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.agents.networks.continuous import ContinuousNetwork
from baselines_compat.agents.off_policy.learner import Batch, Learner
from baselines_compat.agents.optimizer import Adam
from baselines_compat.parallel.world import World


class TD3(Learner):
    """`settings` has `gamma`, `tau`, `target_policy_noise` and `target_noise_clip`."""

    def __init__(self, network: ContinuousNetwork, settings: object, stream: np.random.Generator) -> None:
        super().__init__(network, settings, stream)
        self.actor_optimizer = Adam(network.actor.parameters(), World())
        self.critic_optimizer = Adam(network.critics.parameters(), World())

    def update(self, batch: Batch, learning_rate: float, with_actor: bool) -> dict[str, Tensor]:
        network, settings = self.network, self.settings
        with torch.no_grad():
            actions = network.target_actor.forward(batch.next_observations)
            limit = settings.target_noise_clip
            actions += self.normal(actions).mul_(settings.target_policy_noise).clamp_(-limit, limit)
            later = network.target_critics.forward(batch.next_observations, actions.clamp_(-1, 1), "qf1", "qf2")
            targets = batch.rewards.addcmul(batch.discounts, torch.minimum(*later))
        q1, q2 = network.critics.forward(batch.observations, batch.actions, "qf1", "qf2")
        losses = {"qf1_loss": mse_loss(q1, targets), "qf2_loss": mse_loss(q2, targets)}
        self.critic_optimizer.backward(losses["qf1_loss"] + losses["qf2_loss"])
        if with_actor:
            (value,) = network.critics.forward(batch.observations, network.actor.forward(batch.observations), "qf1")
            self.actor_optimizer.minimize(-value.mean(), learning_rate)
        self.critic_optimizer.step(learning_rate)
        if with_actor:
            self.move_targets(settings.tau)
        return losses
