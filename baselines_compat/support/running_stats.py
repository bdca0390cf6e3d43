"""The mean and variance of a stream."""

import math
from typing import Any

import numpy as np


def merge_moments(
    mean: Any, var: Any, count: float, batch_mean: Any, batch_var: Any, batch_count: float
) -> tuple[Any, Any, float]:
    """The mean, variance and size of two samples together."""
    shift, total = batch_mean - mean, count + batch_count
    squares = var * count + batch_var * batch_count + np.square(shift) * count * batch_count / total
    return mean + shift * batch_count / total, squares / total, total


class RunningMeanStd:
    """Starts as `epsilon` samples of mean 0 and variance 1."""

    def __init__(self, epsilon: float = 1e-4, shape: tuple[int, ...] = ()) -> None:
        self.mean, self.var, self.count = np.zeros(shape), np.ones(shape), epsilon

    def update(self, arr: Any) -> None:
        self.update_from_moments(np.mean(arr, axis=0), np.var(arr, axis=0), len(arr))

    def update_from_moments(self, batch_mean: Any, batch_var: Any, batch_count: float) -> None:
        merged = merge_moments(self.mean, self.var, self.count, batch_mean, batch_var, batch_count)
        self.mean, self.var, self.count = merged

    def normalize(self, values: Any, clip: float = np.inf, epsilon: float = 1e-8) -> Any:
        return np.clip((values - self.mean) / np.sqrt(self.var + epsilon), -clip, clip)

    def scale(self, values: Any, clip: float = np.inf, epsilon: float = 1e-8) -> Any:
        """Like `normalize`, but zero stays zero, as rewards need."""
        return np.clip(values / math.sqrt(self.var + epsilon), -clip, clip)

    def state_dict(self) -> dict[str, Any]:
        return {"mean": np.array(self.mean), "var": np.array(self.var), "count": self.count}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.mean, self.var, self.count = state["mean"], state["var"], state["count"]
