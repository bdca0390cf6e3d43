"""Distributions over actions, one for each kind of action space.

Sampling takes its noise as an argument, so that each env can have a stream of its own.
"""

from typing import Any

import numpy as np
from torch import Tensor, nn

from baselines_compat.errors import UserError


class Distribution(nn.Module):
    """`width` is the number of the network's outputs that parameterise it."""

    width: int

    def noise(self, stream: Any, count: int) -> np.ndarray:
        raise NotImplementedError

    def sample(self, outputs: Tensor, noise: Tensor) -> Tensor:
        """An action for each row. With zero noise it is the likeliest."""
        raise NotImplementedError

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return actions


class Categorical(Distribution):
    def __init__(self, space: Any) -> None:
        super().__init__()
        self.width = int(space.n)

    def noise(self, stream: Any, count: int) -> np.ndarray:
        return stream.gumbel(size=(count, self.width))

    def sample(self, outputs: Tensor, noise: Tensor) -> Tensor:
        return (outputs + noise).argmax(-1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        logs = outputs.log_softmax(-1)
        return logs.gather(-1, actions.long()[:, None])[:, 0], -(logs.exp() * logs).sum(-1)


def distribution_for(space: Any) -> Distribution:
    if type(space).__name__ != "Discrete":
        raise UserError(f"Actions must come from a Discrete space, not {space}.")
    return Categorical(space)
