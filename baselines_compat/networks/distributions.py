"""Distributions over actions, one for each kind of action space.

Sampling takes its noise as an argument, so that each env can have a stream of its own.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines_compat.envs.spaces import kind_of
from baselines_compat.support.errors import UserError

HALF_LOG_TAU = 0.5 * math.log(math.tau)


class Distribution(nn.Module):
    """`width` is the number of the network's outputs that parameterise it."""

    width: int

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        raise NotImplementedError

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        """An action for each row. With zero noise it is the likeliest."""
        raise NotImplementedError

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def describe(self, outputs: Tensor) -> list[Tensor]:
        """The distribution in its usual terms: probabilities, or a mean and a standard deviation."""
        raise NotImplementedError

    def described_log_prob(self, parts: list[Tensor], actions: Tensor) -> Tensor:
        """The log-probabilities of rows of actions, under a distribution in the terms of `describe`."""
        raise NotImplementedError

    def kl_divergence(self, old: list[Tensor], outputs: Tensor) -> Tensor:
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

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        return (outputs + noise).argmax(-1)

    def _log_probs(self, outputs: Tensor) -> Tensor:
        return outputs.log_softmax(-1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        log_probs = self._log_probs(outputs)
        log_prob = log_probs.gather(-1, actions.long().view(len(log_probs), -1)).sum(-1)
        entropy = -(log_probs.exp() * log_probs).sum(-1)
        return log_prob, entropy

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [self._log_probs(outputs).exp()]

    def described_log_prob(self, parts: list[Tensor], actions: Tensor) -> Tensor:
        taken = [part.gather(-1, choice) for part, choice in zip(parts, actions.long().split(1, -1), strict=True)]
        return torch.cat(taken, -1).log().sum(-1)

    def kl_divergence(self, old: list[Tensor], outputs: Tensor) -> Tensor:
        return functional.kl_div(self._log_probs(outputs), torch.cat(old, -1), reduction="none").sum(-1)


class MultiCategorical(Categorical):
    def __init__(self, choices: np.ndarray) -> None:
        self._sizes, self._shape = np.ravel(choices).tolist(), np.shape(choices)
        super().__init__(sum(self._sizes))

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        return torch.stack([part.argmax(-1) for part in (outputs + noise).split(self._sizes, -1)], -1)

    def _log_probs(self, outputs: Tensor) -> Tensor:
        return torch.cat([part.log_softmax(-1) for part in outputs.split(self._sizes, -1)], -1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        offsets = actions.new_tensor(np.cumsum([0, *self._sizes[:-1]]))
        return super().log_prob_and_entropy(outputs, actions + offsets)

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return list(self._log_probs(outputs).exp().split(self._sizes, -1))

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return actions.reshape(-1, *self._shape)


class Bernoulli(Distribution):
    def __init__(self, bits: int) -> None:
        super().__init__()
        self.width = int(bits)

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        return stream.logistic(size=(count, self.width))

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        return (outputs + noise > 0).float()

    def _cross_entropy(self, outputs: Tensor, probabilities: Tensor) -> Tensor:
        return (functional.softplus(outputs) - outputs * probabilities).sum(-1)

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        return -self._cross_entropy(outputs, actions), self._cross_entropy(outputs, outputs.sigmoid())

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [outputs.sigmoid()]

    def described_log_prob(self, parts: list[Tensor], actions: Tensor) -> Tensor:
        (ones,) = parts
        return (ones * actions + (1 - ones) * (1 - actions)).log().sum(-1)

    def kl_divergence(self, old: list[Tensor], outputs: Tensor) -> Tensor:
        return self._cross_entropy(outputs, old[0]) - self._cross_entropy(old[0].logit(1e-7), old[0])


class Gaussian(Distribution):
    """The standard deviation is learnt, and does not depend on the observation."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        super().__init__()
        self.width = low.size
        self._low = low
        self._high = high
        self.log_std = nn.Parameter(torch.zeros(self.width))

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        return stream.standard_normal((count, self.width))

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        return outputs + noise * self.log_std.exp()

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        log_normalizer = self.log_std.sum() + self.width * HALF_LOG_TAU
        squared_errors = functional.mse_loss(outputs, actions, reduction="none")
        precision = (-2 * self.log_std).exp()
        # This is -log_normalizer - squared_errors @ precision / 2.
        log_prob = torch.addmv(log_normalizer, squared_errors, precision, beta=-1, alpha=-0.5)
        return log_prob, log_normalizer + 0.5 * self.width

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [outputs, self.log_std.exp().expand_as(outputs)]

    def described_log_prob(self, parts: list[Tensor], actions: Tensor) -> Tensor:
        mean, std = parts
        return torch.distributions.Normal(mean, std).log_prob(actions).sum(-1)

    def kl_divergence(self, old: list[Tensor], outputs: Tensor) -> Tensor:
        return _gaussian_kl(old, outputs, self.log_std)

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(actions.reshape(-1, *self._low.shape), self._low), self._high)


class ConditionalGaussian(Gaussian):
    """The outputs are the means, and then the log standard deviations."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        super().__init__(low, high)
        del self.log_std

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        mean, std = self.describe(outputs)
        return mean + noise * std

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_std = outputs.chunk(2, -1)
        log_normalizer = log_std.sum(-1) + self.width * HALF_LOG_TAU
        log_prob = -log_normalizer - 0.5 * ((actions - mean) / log_std.exp()).square().sum(-1)
        return log_prob, log_normalizer + 0.5 * self.width

    def describe(self, outputs: Tensor) -> list[Tensor]:
        mean, log_std = outputs.chunk(2, -1)
        return [mean, log_std.exp()]

    def kl_divergence(self, old: list[Tensor], outputs: Tensor) -> Tensor:
        return _gaussian_kl(old, *outputs.chunk(2, -1))


def _gaussian_kl(old: list[Tensor], mean: Tensor, log_std: Tensor) -> Tensor:
    old_mean, old_std = old
    variance = (2 * log_std).exp()
    mismatch = (old_std.square() + (old_mean - mean).square()) / (2 * variance)
    return (log_std - old_std.log() + mismatch - 0.5).sum(-1)


def distribution_for(space: Any) -> Distribution:
    kind = kind_of(space)
    if kind == "Box":
        return Gaussian(space.low, space.high)
    if kind == "MultiDiscrete" and not np.any(getattr(space, "start", 0)):
        return MultiCategorical(space.nvec)
    if kind in ("Discrete", "MultiBinary") and np.ndim(space.n) == 0 and not getattr(space, "start", 0):
        return Bernoulli(space.n) if kind == "MultiBinary" else Categorical(space.n)
    raise UserError(f"Actions must come from a Discrete, Box, MultiDiscrete or MultiBinary space, not {space}.")
