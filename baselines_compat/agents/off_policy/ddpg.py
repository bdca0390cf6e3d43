"""Deep deterministic policy gradients, averaged over the ranks."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.agents.networks.continuous import ContinuousNetwork
from baselines_compat.agents.off_policy.learner import Batch, Learner
from baselines_compat.agents.optimizer import Adam
from baselines_compat.parallel.world import World


class DDPG(Learner):
    """`settings` has `gamma`, `tau`, `actor_lr`, `critic_lr`, `critic_l2_reg`, `clip_norm` and `return_range`.

    With `normalize_returns` and `enable_popart`, the critic learns values in units of their running deviation.
    """

    def __init__(self, network: ContinuousNetwork, settings: object, stream: np.random.Generator, world: World) -> None:
        super().__init__(network, settings, stream)
        self.world = world
        self.actor_optimizer = Adam(network.actor.parameters(), world)
        self.critic_optimizer = Adam(network.critics.parameters(), world)
        self._heads = [critics.heads["qf"][-1] for critics in (network.critics, network.target_critics)]  # type: ignore[index]
        weights = (part for name, part in network.critics.named_parameters() if name.endswith("weight"))
        self._decayed = [weight for weight in weights if weight is not self._heads[0].weight]

    def _in_reward_units(self, values: Tensor) -> Tensor:
        returns = self.network.returns
        return returns.mean.addcmul(values, returns.deviation) if self.settings.normalize_returns else values

    def _bounded(self, values: Tensor) -> Tensor:
        return values if np.isinf(self.settings.return_range).all() else values.clamp(*self.settings.return_range)

    def _rescale_heads(self, targets: Tensor) -> None:
        """Move the statistics of the returns, and the last layers with them, so that no value changes."""
        returns = self.network.returns
        mean, deviation = returns.mean, returns.deviation
        returns.show([targets], self.world)
        for head in self._heads:
            head.weight *= deviation / returns.deviation
            head.bias.copy_((head.bias * deviation + mean - returns.mean) / returns.deviation)

    def update(self, batch: Batch) -> dict[str, Tensor]:
        network, settings = self.network, self.settings
        with torch.no_grad():
            actions = network.target_actor.forward(batch.next_observations)
            (later,) = network.target_critics.forward(batch.next_observations, actions, "qf")
            targets = batch.rewards.addcmul(batch.discounts, self._in_reward_units(later))
            if settings.normalize_returns and settings.enable_popart:
                self._rescale_heads(targets)
            targets = self._bounded(network.returns(targets) if settings.normalize_returns else targets)
        critic_loss = mse_loss(network.critics.forward(batch.observations, batch.actions, "qf")[0], targets)
        if settings.critic_l2_reg:
            critic_loss = critic_loss + settings.critic_l2_reg / 2 * sum(part.square().sum() for part in self._decayed)
        (value,) = network.critics.forward(batch.observations, network.actor.forward(batch.observations), "qf")
        actor_loss = -self._in_reward_units(self._bounded(value)).mean()

        for optimizer, loss in ((self.actor_optimizer, actor_loss), (self.critic_optimizer, critic_loss)):
            optimizer.backward(loss)
            if settings.clip_norm is not None:
                optimizer.clip_each(settings.clip_norm)
        self.actor_optimizer.step(settings.actor_lr)
        self.critic_optimizer.step(settings.critic_lr)
        self.move_targets(settings.tau)
        return {"train/loss_actor": actor_loss, "train/loss_critic": critic_loss}

    @torch.no_grad()
    def noise_distance(self, batch: Batch, deviation: float) -> float:
        """How far such noise on the weights moves the actions, on average over the ranks."""
        actor = self.network.actor
        distance = mse_loss(self.perturbed(actor, deviation)(batch.observations), actor(batch.observations)).sqrt()
        return self.world.sum([float(distance)])[0] / self.world.size
