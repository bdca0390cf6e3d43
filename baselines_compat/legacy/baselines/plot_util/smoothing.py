"""Moving means of a curve."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.support.errors import FailedCheck, UserError

Resampled = tuple[np.ndarray, np.ndarray, np.ndarray]  # The grid, the mean at each point, and that mean's weight.


def smooth(y: ArrayLike, radius: int, mode: str = "two_sided", valid_only: bool = False) -> np.ndarray:
    """The mean of the points within `radius` of each, or if "causal" of the last `radius` points.

    A curve of at most `2 * radius` points becomes its own mean. `valid_only` puts NaN within `radius` of an open end.
    """
    if mode not in ("two_sided", "causal"):
        raise FailedCheck(f"mode is 'two_sided' or 'causal', not {mode!r}.")
    width, ahead = (radius, 0) if mode == "causal" else (2 * radius + 1, radius)
    if width < 1:
        raise UserError(f"radius={radius} leaves no points to average.")
    values = np.asarray(y, dtype=float)
    size = len(values)
    if size <= 2 * radius:
        return np.full(size, values.mean()) if size else values
    sums = np.convolve(values, np.ones(width))
    counts = np.convolve(np.ones(size), np.ones(width))
    means = (sums / counts)[ahead : ahead + size]
    if valid_only:
        means[:radius] = np.nan
        means[size - ahead :] = np.nan
    return means


def _checked(
    xolds: ArrayLike, yolds: ArrayLike, low: float | None, high: float | None
) -> tuple[np.ndarray, np.ndarray, float, float]:
    x, y = np.asarray(xolds, dtype=float), np.asarray(yolds, dtype=float)
    if len(x) != len(y) or not len(x):
        raise FailedCheck(f"A curve needs a y for each x, and at least one. This has {len(x)} x and {len(y)} y.")
    if not np.all(np.diff(x) >= 0):
        raise UserError("A curve's x must ascend, with no NaN. Sort its points, and drop the rows that lack an x.")
    low = x[0] if low is None else float(low)
    high = x[-1] if high is None else float(high)
    if not x[0] <= low <= high <= x[-1]:
        raise FailedCheck(f"low={low} to high={high} is not a range within the curve's, which is {x[0]} to {x[-1]}.")
    return x, y, low, high


def _decayed(amounts: np.ndarray, decay: float) -> np.ndarray:
    return np.fromiter(itertools.accumulate(amounts, lambda total, amount: decay * total + amount), float)


@np.errstate(divide="ignore", invalid="ignore")
def one_sided_ema(
    xolds: ArrayLike,
    yolds: ArrayLike,
    low: float | None = None,
    high: float | None = None,
    n: int = 512,
    decay_steps: float = 1.0,
    low_counts_threshold: float = 1e-8,
) -> Resampled:
    """At `n` even steps, the mean of all earlier points, whose weights fall by e every `decay_steps` steps."""
    x, y, low, high = _checked(xolds, yolds, low, high)
    if decay_steps <= 0:
        raise UserError(f"decay_steps must be above 0, not {decay_steps}.")
    grid, step = np.linspace(low, high, n), np.divide(high - low, n - 1)
    x, y = x[x <= grid[-1]], y[x <= grid[-1]]
    cells = np.searchsorted(grid, x)
    weights = np.exp((x - grid[cells]) / (step * decay_steps))
    decay = np.exp(-1 / decay_steps)
    sums = _decayed(np.bincount(cells, weights * y, n), decay)
    counts = _decayed(np.bincount(cells, weights, n), decay)
    return grid, np.where(counts < low_counts_threshold, np.nan, sums / counts), counts


@np.errstate(invalid="ignore")
def symmetric_ema(
    xolds: ArrayLike,
    yolds: ArrayLike,
    low: float | None = None,
    high: float | None = None,
    n: int = 512,
    decay_steps: float = 1.0,
    low_counts_threshold: float = 1e-8,
) -> Resampled:
    """As `one_sided_ema`, with the later points too."""
    x, y, low, high = _checked(xolds, yolds, low, high)
    grid, before, counts_before = one_sided_ema(x, y, low, high, n, decay_steps, 0)
    _, after, counts_after = map(np.flip, one_sided_ema(-x[::-1], y[::-1], -high, -low, n, decay_steps, 0))
    counts = counts_before + counts_after
    means = (before * counts_before + after * counts_after) / counts
    return grid, np.where(counts < low_counts_threshold, np.nan, means), counts
