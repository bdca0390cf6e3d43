"""Statistics over games, as in Agarwal et al. (2021). Each argument has one array of runs' scores for each game."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy  # It loads `stats`, which takes half a second, at the first use.

NAMES = ("median", "mean", "iqm")
CONFIDENCE = 0.95
RESAMPLES = 50_000
PROFILE_RESAMPLES = 2_000


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


def _iqm(games: tuple[np.ndarray, ...], axis: int) -> np.ndarray:
    """The mean of the middle half of all runs. A game with fewer runs weighs as much as the others."""
    scores, counts = np.concatenate(games, axis), [runs.shape[axis] for runs in games]
    if len(set(counts)) == 1:
        return scipy.stats.trim_mean(scores, 0.25, axis)
    order = scores.argsort(axis)
    quantiles = np.repeat(1 / np.array(counts) / len(games), counts)[order].cumsum(axis)
    weights = np.diff(quantiles.clip(0.25, 0.75), axis=axis, prepend=0.25)
    return np.average(np.take_along_axis(scores, order, axis), axis, weights)


def _aggregates(*games: np.ndarray, axis: int = -1) -> np.ndarray:
    """The median and the mean are of the games' means."""
    means = np.stack([runs.mean(axis) for runs in games], axis)
    return np.stack([np.median(means, axis), means.mean(axis), _iqm(games, axis)])


def _estimates(games: list[np.ndarray], statistic: Callable[..., np.ndarray], resamples: int) -> list[Estimate]:
    """scipy resamples each sample by itself, which is the stratified bootstrap. One run of a game shows no spread."""
    values = statistic(*games).tolist()
    if min(map(len, games)) < 2:
        return [Estimate(value, None, None) for value in values]
    options = {"n_resamples": resamples, "batch": 1000, "confidence_level": CONFIDENCE, "method": "percentile"}
    low, high = scipy.stats.bootstrap(games, statistic, vectorized=True, axis=-1, rng=0, **options).confidence_interval
    return list(map(Estimate, values, low.tolist(), high.tolist()))


def aggregates(games: list[np.ndarray]) -> dict[str, Estimate]:
    return dict(zip(NAMES, _estimates(games, _aggregates, RESAMPLES), strict=True))


def profile(games: list[np.ndarray], thresholds: np.ndarray) -> list[Estimate]:
    """The share of runs that score above each threshold. Every game weighs the same."""

    def shares(*games: np.ndarray, axis: int = -1) -> np.ndarray:
        return np.mean([np.less.outer(thresholds, runs).mean(axis) for runs in games], axis=0)

    return _estimates(games, shares, PROFILE_RESAMPLES)
