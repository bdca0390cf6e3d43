"""Distributions over actions, one for each kind of action space.

Sampling takes its noise as an argument, so that each env can have a stream of its own.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines_compat.errors import UserError

HALF_LOG_TAU = 0.5 * math.log(math.tau)


class Distribution(nn.Module):
    """`width` is the number of the network's outputs that parameterise it."""

    width: int

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        raise NotImplementedError

    def sample(self, outputs: Tensor, noise: Any) -> Tensor:
        """An action for each row. With zero noise it is the likeliest."""
        raise NotImplementedError

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def describe(self, outputs: Tensor) -> list[Tensor]:
        """The distribution in its usual terms: chances, or a mean and a deviation."""
        raise NotImplementedError

    def divergence(self, before: list[Tensor], outputs: Tensor) -> Tensor:
        """For each row, the KL divergence from a distribution that `describe` gave to this one."""
        raise NotImplementedError

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return actions


class Categorical(Distribution):
    def __init__(self, choices: int) -> None:
        super().__init__()
        self.width = int(choices)

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        return stream.gumbel(size=(count, self.width))

    def sample(self, outputs: Tensor, noise: Any) -> Tensor:
        return (outputs + noise).argmax(-1)

    def _logs(self, outputs: Tensor) -> Tensor:
        return outputs.log_softmax(-1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        logs = self._logs(outputs)
        return logs.gather(-1, actions.long().view(len(logs), -1)).sum(-1), -(logs.exp() * logs).sum(-1)

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [self._logs(outputs).exp()]

    def divergence(self, before: list[Tensor], outputs: Tensor) -> Tensor:
        return functional.kl_div(self._logs(outputs), torch.cat(before, -1), reduction="none").sum(-1)


class MultiCategorical(Categorical):
    def __init__(self, choices: Any) -> None:
        self._sizes, self._shape = np.ravel(choices).tolist(), np.shape(choices)
        super().__init__(sum(self._sizes))

    def sample(self, outputs: Tensor, noise: Any) -> Tensor:
        return torch.stack([part.argmax(-1) for part in (outputs + noise).split(self._sizes, -1)], -1)

    def _logs(self, outputs: Tensor) -> Tensor:
        return torch.cat([part.log_softmax(-1) for part in outputs.split(self._sizes, -1)], -1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        offsets = actions.new_tensor(np.cumsum([0, *self._sizes[:-1]]))
        return super().log_prob_and_entropy(outputs, actions + offsets)

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return list(self._logs(outputs).exp().split(self._sizes, -1))

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return actions.reshape(-1, *self._shape)


class Bernoulli(Distribution):
    def __init__(self, bits: int) -> None:
        super().__init__()
        self.width = int(bits)

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        return stream.logistic(size=(count, self.width))

    def sample(self, outputs: Tensor, noise: Any) -> Tensor:
        return (outputs + noise > 0).float()

    def _surprise(self, outputs: Tensor, chances: Tensor) -> Tensor:
        return (functional.softplus(outputs) - outputs * chances).sum(-1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        return -self._surprise(outputs, actions), self._surprise(outputs, outputs.sigmoid())

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [outputs.sigmoid()]

    def divergence(self, before: list[Tensor], outputs: Tensor) -> Tensor:
        return self._surprise(outputs, before[0]) - self._surprise(before[0].logit(1e-7), before[0])


class Gaussian(Distribution):
    """The deviation is learnt, and does not depend on the observation."""

    def __init__(self, space: Any) -> None:
        super().__init__()
        self.width, self._low, self._high = math.prod(space.shape), space.low, space.high
        self.log_std = nn.Parameter(torch.zeros(self.width))

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        return stream.standard_normal((count, self.width))

    def sample(self, outputs: Tensor, noise: Any) -> Tensor:
        return outputs + noise * self.log_std.exp()

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        spread = self.log_std.sum() + self.width * HALF_LOG_TAU
        distance = ((actions - outputs) / self.log_std.exp()).square().sum(-1)
        return -0.5 * distance - spread, spread + 0.5 * self.width

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [outputs, self.log_std.exp().expand_as(outputs)]

    def divergence(self, before: list[Tensor], outputs: Tensor) -> Tensor:
        mean, deviation = before
        spread = (deviation.square() + (mean - outputs).square()) / (2 * (2 * self.log_std).exp())
        return (self.log_std - deviation.log() + spread - 0.5).sum(-1)

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(actions.reshape(-1, *self._low.shape), self._low), self._high)


def distribution_for(space: Any) -> Distribution:
    if hasattr(space, "low"):
        return Gaussian(space)
    if hasattr(space, "nvec"):
        return MultiCategorical(space.nvec)
    if hasattr(space, "n") and np.ndim(space.n) == 0 and not getattr(space, "start", 0):
        return Bernoulli(space.n) if space.shape else Categorical(space.n)
    raise UserError(f"Actions must come from a Discrete, Box, MultiDiscrete or MultiBinary space, not {space}.")
