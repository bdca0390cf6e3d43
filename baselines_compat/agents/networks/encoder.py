"""From observations to floats."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines_compat.agents.architecture import Architecture
from baselines_compat.errors import UserError
from baselines_compat.parallel.world import World


def as_tensor(observations: Any, space: Any) -> Tensor:
    """Images stay bytes, which quarters their memory."""
    return torch.from_numpy(np.require(observations, np.uint8 if space.dtype == np.uint8 else np.float32, ["C", "W"]))


class Normalizer(nn.Module):
    """Subtracts the mean of what it was shown, and divides by the deviation. It starts at 0 and 1."""

    total: Tensor
    squares: Tensor
    count: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(self, shape: tuple[int, ...], variance_floor: float) -> None:
        super().__init__()
        self._floor, prior = variance_floor, 1e-2
        for name, size, value in (("total", shape, 0), ("squares", shape, prior), ("count", (), prior)):
            self.register_buffer(name, torch.full(size, value, dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(shape), persistent=False)
        self.register_buffer("deviation", torch.ones(shape), persistent=False)
        self.register_load_state_dict_post_hook(Normalizer._refresh)

    def _refresh(self, *_: Any) -> None:
        mean = self.total / self.count
        self.mean, self.deviation = (
            mean.float(),
            (self.squares / self.count - mean**2).clamp(self._floor).sqrt().float(),
        )

    def show(self, samples: Any, world: World) -> None:
        """Count a batch from each of this rank's envs. Adding in env order gives the same bits on any ranks."""
        own = [(x.sum(0).cpu().numpy(), x.square().sum(0).cpu().numpy(), len(x)) for x in map(Tensor.double, samples)]
        for sums in (sums for rank in world.gather(own) for sums in rank):
            for buffer, added in zip((self.total, self.squares, self.count), sums, strict=True):
                buffer += torch.as_tensor(added, device=buffer.device)
        self._refresh()

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean).div_(self.deviation)


class Encoder(nn.Module):
    """Discrete values become one-hot, and images run from 0 to 1, once they are multiplied by `gain`."""

    low: Tensor
    span: Tensor

    def __init__(self, space: Any, architecture: Architecture) -> None:
        super().__init__()
        kind = type(space).__name__
        if getattr(space, "shape", None) is None:
            raise UserError(f"A network cannot take observations from {space}. Wrap the env in FlattenObservation.")
        self._classes = np.ravel({"Discrete": getattr(space, "n", 0)}.get(kind, getattr(space, "nvec", []))).tolist()
        self.shape = (sum(self._classes),) if self._classes else tuple(space.shape)
        self.gain, self._scales, self._clip = 1.0, False, architecture.clip
        if architecture.extractor is not None and hasattr(space, "low"):
            self._plan_scaling(space, architecture)
        self.normalizer = Normalizer(self.shape, architecture.variance_floor) if architecture.normalize else None

    def _plan_scaling(self, space: Any, architecture: Architecture) -> None:
        low = space.low.astype(np.float32)
        span = space.high.astype(np.float32) - low
        if architecture.divisor:
            low, span = np.zeros_like(low), np.full_like(span, architecture.divisor)
        if not (np.isfinite(span).all() and span.any()):
            return
        if low.any() or np.ptp(span) or architecture.normalize or architecture.clip:
            self._scales = True
            self.register_buffer("low", torch.tensor(low), persistent=False)
            self.register_buffer("span", torch.tensor(span), persistent=False)
        else:
            self.gain = 1 / float(span.max())  # Scaling a few weights is cheaper than scaling the many pixels.

    def floats(self, observations: Tensor) -> Tensor:
        """Observations before they are normalised."""
        if self._classes:
            columns = observations.reshape(len(observations), -1).long().unbind(1)
            return torch.cat(list(map(functional.one_hot, columns, self._classes)), 1).float()
        return (observations - self.low).div_(self.span) if self._scales else observations.float()

    def forward(self, observations: Tensor) -> Tensor:
        x = self.floats(observations)
        if self.normalizer is not None:
            x = self.normalizer.forward(x)
        return x if self._clip is None else x.clamp(*self._clip)
