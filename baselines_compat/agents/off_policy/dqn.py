"""Deep Q-learning."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.agents.networks.q_network import QNetwork
from baselines_compat.agents.off_policy.learner import Batch, Learner
from baselines_compat.agents.optimizer import Adam
from baselines_compat.parallel.world import World

_GRADIENT_LIMIT = 10


class DQN(Learner):
    """`settings` has `gamma` and `double_q`."""

    def __init__(self, network: QNetwork, settings: object, stream: np.random.Generator) -> None:
        super().__init__(network, settings, stream)
        self.optimizer = Adam(network.online.parameters(), World())

    def update(self, batch: Batch, learning_rate: float, weights: np.ndarray | None = None) -> tuple[Tensor, Tensor]:
        """Returns the loss, and how far each value was from its target."""
        online = self.network.online
        with torch.no_grad():
            later = self.network.target.forward(batch.next_observations)
            best = online.best(batch.next_observations) if self.settings.double_q else later.argmax(1)
            targets = batch.rewards.addcmul(batch.discounts, later.gather(1, best[:, None])[:, 0])[:, None]
        values = online.forward(batch.observations).gather(1, batch.actions.long().view(-1, 1))
        if weights is None:
            loss = functional.huber_loss(values, targets)
        else:
            loss = (
                functional.huber_loss(values, targets, reduction="none")[:, 0] * self.network.floats(weights)
            ).mean()
        self.optimizer.backward(loss)
        self.optimizer.clip_each(_GRADIENT_LIMIT)
        self.optimizer.step(learning_rate)
        return loss.detach(), (values.detach() - targets)[:, 0]

    @torch.no_grad()
    def noise_divergence(self, observations: np.ndarray, deviation: float) -> float:
        """How far such noise on the weights moves the softmax of the values."""
        encoded = self.network.encoder(self.network.tensor(observations))
        noisy = self.perturbed(self.network.online, deviation, "advantage")
        plain, moved = (part(encoded).log_softmax(1) for part in (self.network.online, noisy))
        return float((plain.exp() * (plain - moved)).sum(1).mean())
