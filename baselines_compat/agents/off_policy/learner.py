"""What the off-policy algorithms have in common: batches, targets that follow, and noise on the weights."""

import copy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn


class Batch(NamedTuple):
    """The observations are encoded. `discounts` is gamma, or 0 where the episode ended."""

    observations: Tensor
    actions: Tensor
    rewards: Tensor
    next_observations: Tensor
    discounts: Tensor


class Learner:
    def __init__(self, network: Any, settings: Any, stream: np.random.Generator) -> None:
        self.network, self.settings, self.stream = network, settings, stream
        self._online, self._targets = (
            [tensor for part in side for tensor in (*part.parameters(), *part.buffers()) if tensor.is_floating_point()]
            for side in zip(*network.targets(), strict=True)
        )

    def batch(self, sample: tuple) -> Batch:
        network, (before, actions, rewards, after, dones) = self.network, sample[:5]
        seen, seen_next = (network.encoder.forward(network.tensor(part)) for part in (before, after))
        discounts = network.floats(self.settings.gamma * (1.0 - dones))
        return Batch(seen, network.floats(actions), network.floats(rewards), seen_next, discounts)

    def normal(self, like: Tensor) -> Tensor:
        return self.network.floats(self.stream.standard_normal(like.shape, np.float32))

    @torch.no_grad()
    def move_targets(self, share: float) -> None:
        torch._foreach_lerp_(self._targets, self._online, share)

    @torch.no_grad()
    def perturbed(self, part: nn.Module, deviation: float, only: str = "") -> Any:
        """A copy of `part`, with noise on the weights whose names start with `only`. Layer norms are spared."""
        noisy = copy.deepcopy(part)
        for name, weight in noisy.named_parameters():
            if name.startswith(only) and ".norm." not in name:
                weight.add_(self.normal(weight), alpha=deviation)
        return noisy
