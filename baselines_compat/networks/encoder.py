"""From observations to floats."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.envs.spaces import classes_of, kind_of
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.module import Module
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError

Sums = tuple[Tensor, Tensor, int]


def add_to_sums(totals: list[Tensor], batches: Iterable[Tensor], world: World) -> None:
    """Add a batch from each of this rank's envs to a sum, a sum of squares and a count.

    Adding in env order gives the same bits on any ranks.
    """
    sums: list[Sums] = [(x.sum(0), x.square().sum(0), len(x)) for x in map(Tensor.double, batches)]
    if world.size > 1:
        sums = _of_all_ranks(sums, world)
    total, squares, count = totals
    for own in sums:
        total += own[0]
        squares += own[1]
        count += own[2]


def _of_all_ranks(sums: list[Sums], world: World) -> list[Sums]:
    """They travel as one array, since each copy from a GPU makes the host wait."""
    moments = torch.stack([torch.stack(own[:2]) for own in sums])
    gathered = world.allgather((moments.cpu().numpy(), [own[2] for own in sums]))
    moments = torch.from_numpy(np.concatenate([rank[0] for rank in gathered])).to(moments.device, non_blocking=True)
    counts = [count for rank in gathered for count in rank[1]]
    return [(total, squares, count) for (total, squares), count in zip(moments, counts, strict=True)]


class Normalizer(Module):
    """Subtracts a running mean, and divides by a running standard deviation. They start at 0 and 1."""

    total: Tensor
    squares: Tensor
    count: Tensor
    mean: Tensor
    std: Tensor

    def __init__(self, shape: tuple[int, ...], variance_floor: float) -> None:
        super().__init__()
        self._variance_floor = variance_floor
        prior = 1e-2
        self.register_buffer("total", torch.zeros(shape, dtype=torch.float64))
        self.register_buffer("squares", torch.full(shape, prior, dtype=torch.float64))
        self.register_buffer("count", torch.tensor(prior, dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(shape), persistent=False)
        self.register_buffer("std", torch.ones(shape), persistent=False)
        self.register_load_state_dict_post_hook(Normalizer._refresh)

    def _refresh(self, *_: object) -> None:
        mean = self.total / self.count
        variance = self.squares / self.count - mean**2
        self.mean.copy_(mean)
        self.std.copy_(variance.clamp(self._variance_floor).sqrt())

    def replace_prior_by_zeros(self, count: int) -> None:
        """If nothing is counted yet, start as though this many zeros had been."""
        if self.count < 1:
            self.squares.zero_()
            self.count.fill_(count)

    def update(self, batches: Iterable[Tensor], world: World) -> None:
        add_to_sums([self.total, self.squares, self.count], batches, world)
        self._refresh()

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean).div_(self.std)


class Encoder(Module):
    """Makes discrete values one-hot and scales images from 0 to 1. It then normalises and clips, if asked to."""

    low: Tensor
    span: Tensor

    def __init__(self, space: Any, architecture: Architecture) -> None:
        super().__init__()
        if getattr(space, "shape", None) is None:
            advice = "Wrap the env in FlattenObservation" + ", or use HER" * (
                "desired_goal" in getattr(space, "spaces", ())
            )
            raise UserError(f"A network cannot take observations from {space}. {advice}.")
        if kind_of(space) is None:
            raise UserError(
                f"A network does not know how to encode observations from a {type(space).__name__}. "
                "Derive that class from Box, Discrete, MultiDiscrete or MultiBinary."
            )
        if np.any(getattr(space, "start", 0)):
            raise UserError(
                f"A network needs values that start at 0, unlike {space}. Shift them in an ObservationWrapper."
            )
        classes = classes_of(space)
        self._classes: list[int] = [] if classes is None else np.ravel(classes).tolist()
        self.shape = (sum(self._classes),) if self._classes else tuple(space.shape)
        self._scales = self._shifts = False
        self._clip = architecture.clip
        if architecture.extractor is not None and kind_of(space) == "Box":
            self._plan_scaling(space.low.astype(np.float32), space.high.astype(np.float32), architecture.divisor)
        self.normalizer = Normalizer(self.shape, architecture.variance_floor) if architecture.normalize else None
        is_plain = self._scales and not self._shifts and self.normalizer is None and self._clip is None
        # The stock CNN scales bytes itself, since it first looks for equal patches in them.
        self._keeps_bytes = is_plain and architecture.extractor == "cnn" and self.span.tolist() == 255

    def _plan_scaling(self, low: np.ndarray, high: np.ndarray, divisor: float | None) -> None:
        if divisor:
            low, high = np.zeros_like(low), np.full_like(high, divisor)
        span = high - low
        if np.isfinite(span).all() and span.any():
            self._scales = True
            self._shifts = bool(low.any())
            self.register_buffer("low", torch.tensor(low), persistent=False)
            self.register_buffer("span", torch.tensor(span if np.ptp(span) else span.max()), persistent=False)

    def floats(self, observations: Tensor) -> Tensor:
        """Observations before they are normalised."""
        if self._classes:
            columns = observations.reshape(-1, len(self._classes)).long().unbind(1)
            try:
                return torch.cat(list(map(functional.one_hot, columns, self._classes)), 1).float()
            except RuntimeError:
                self.check_classes(observations.numpy())
                raise
        if not self._scales:
            return observations.float()
        x = observations - self.low if self._shifts else observations.to(torch.float32, copy=True)
        return x.div_(self.span)

    def count(self, observations: Tensor, world: World) -> None:
        """Add observations, by step and then by env, to the running statistics, if there are any."""
        if self.normalizer is not None:
            self.normalizer.update(map(self.floats, observations.unbind(1)), world)

    def check_classes(self, observations: np.ndarray) -> None:
        """Refuse a discrete value that the space lacks."""
        for index, classes in enumerate(self._classes):
            column = observations.reshape(-1, len(self._classes))[:, index].astype(int)
            if outside := column[(column < 0) | (column >= classes)].tolist():
                found = f"An observation has the value {outside[0]}, but its space has only 0 to {classes - 1}."
                raise UserError(f"{found} Correct the env's observation_space.") from None

    def forward(self, observations: Tensor) -> Tensor:
        if self._keeps_bytes and observations.dtype == torch.uint8:
            return observations
        x = self.floats(observations)
        if self.normalizer is not None:
            x = self.normalizer(x)
        return x if self._clip is None else x.clamp(*self._clip)
