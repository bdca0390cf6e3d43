"""Arithmetic on arrays."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np


def safe_mean(arr: Any) -> float:
    return float(np.mean(arr)) if len(arr) else np.nan


def _discounted(values: Any, carried: Any) -> np.ndarray:
    totals = np.array(values, float)
    for step in reversed(range(len(totals) - 1)):
        totals[step] += carried[step] * totals[step + 1]
    return totals


def discount(vector: Any, gamma: float) -> np.ndarray:
    """Each step's discounted sum of itself and all that follows."""
    return _discounted(vector, np.full(len(vector), gamma))


def discount_with_boundaries(rewards: Any, episode_starts: Any, gamma: float) -> np.ndarray:
    return _discounted(rewards, gamma * (1.0 - np.asarray(episode_starts)[1:])).astype(np.asarray(rewards).dtype)


def discount_with_dones(rewards: Any, dones: Any, gamma: float) -> list[float]:
    return _discounted(rewards, gamma * (1.0 - np.asarray(dones))).tolist()


def explained_variance(y_pred: np.ndarray, y_true: np.ndarray) -> float:
    total = np.var(y_true)
    return 1 - np.var(y_true - y_pred) / total if total else np.nan


def explained_variance_2d(y_pred: np.ndarray, y_true: np.ndarray) -> np.ndarray:
    total = np.var(y_true, axis=0)
    return np.where(total < 1e-10, 0, 1 - np.var(y_true - y_pred) / np.maximum(total, 1e-10))


def ncc(ypred: np.ndarray, y: np.ndarray) -> float:
    return np.corrcoef(ypred, y)[0, 1]


def flatten_arrays(arrs: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate(arrs, axis=None)


def unflatten_vector(vec: np.ndarray, shapes: Sequence[Any]) -> list[np.ndarray]:
    pieces = np.split(vec, np.cumsum([math.prod(shape) for shape in shapes]))
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=False)]


def scale_action(action_space: Any, action: Any) -> np.ndarray:
    """From the space's bounds to -1 and 1."""
    return 2 * (action - action_space.low) / (action_space.high - action_space.low) - 1


def unscale_action(action_space: Any, scaled_action: Any) -> np.ndarray:
    return action_space.low + 0.5 * (scaled_action + 1) * (action_space.high - action_space.low)


def iterbatches(
    arrays: Sequence[Any],
    *,
    num_batches: int | None = None,
    batch_size: int | None = None,
    shuffle: bool = True,
    include_final_partial_batch: bool = True,
) -> Iterator[tuple]:
    if (num_batches is None) == (batch_size is None):
        raise ValueError("Give either num_batches or batch_size.")
    order = np.random.permutation(len(arrays[0])) if shuffle else np.arange(len(arrays[0]))
    for rows in np.array_split(order, num_batches or np.arange(0, len(order), batch_size)[1:]):
        if include_final_partial_batch or len(rows) == batch_size:
            yield tuple(np.asarray(array)[rows] for array in arrays)


class Dataset:
    """Named arrays of one length, served in batches."""

    _STATE_KEYS = "data_map _shuffles _next n n_samples"

    def __init__(self, data_map: dict[str, np.ndarray], shuffle: bool = True) -> None:
        self.data_map, self._shuffles, self._next = data_map, shuffle, 0
        self.n = self.n_samples = len(next(iter(data_map.values())))
        self.shuffle_dataset()

    def shuffle_dataset(self) -> None:
        self._next = 0
        if self._shuffles:
            order = np.random.permutation(self.n)
            self.data_map = {key: array[order] for key, array in self.data_map.items()}

    def next_batch(self, batch_size: int) -> dict[str, np.ndarray]:
        if self._next >= self.n:
            self.shuffle_dataset()
        start, self._next = self._next, self._next + batch_size
        return {key: array[start : self._next] for key, array in self.data_map.items()}

    def iterate_once(self, batch_size: int) -> Iterator[dict[str, np.ndarray]]:
        self.shuffle_dataset()
        for _ in range(self.n // batch_size):
            yield self.next_batch(batch_size)
        self._next = 0

    def subset(self, num_elements: int, shuffle: bool = True) -> "Dataset":
        return Dataset({key: array[:num_elements] for key, array in self.data_map.items()}, shuffle)


class OpenAIDataset(Dataset):
    _STATE_KEYS = "_next data_map"

    def __init__(self, data_map: dict[str, np.ndarray], deterministic: bool = False, shuffle: bool = True) -> None:
        super().__init__(data_map, shuffle and not deterministic)

    shuffle = Dataset.shuffle_dataset

    def subset(self, num_elements: int, deterministic: bool = True) -> Dataset:
        return super().subset(num_elements, not deterministic)
