"""Replay buffers, and the trees behind prioritised sampling. Importing them does not load torch."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np


class SegmentTree:
    """An array whose `operation` over any range takes logarithmic time. Indices may be arrays."""

    def __init__(self, capacity: int, operation: Callable[[Any, Any], Any], neutral_element: float) -> None:
        if capacity < 1 or capacity & (capacity - 1):
            raise ValueError(f"The capacity must be a power of 2, not {capacity}.")
        self._capacity, self._neutral = capacity, neutral_element
        self._operation = operation if isinstance(operation, np.ufunc) else np.frompyfunc(operation, 2, 1)
        self._nodes = np.full(2 * capacity, neutral_element, float)

    def __getitem__(self, index: Any) -> Any:
        return self._nodes[self._capacity + np.asarray(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        nodes, at = self._nodes, self._capacity + (index if isinstance(index, int) else np.asarray(index))
        nodes[at] = value
        for _ in range(self._capacity.bit_length() - 1):
            nodes[at >> 1] = self._operation(nodes[at], nodes[at ^ 1])
            at = at >> 1

    def reduce(self, start: int = 0, end: int | None = None) -> float:
        start, end, _ = slice(start, end).indices(self._capacity)
        total, left, right = self._neutral, start + self._capacity, end + self._capacity
        if (start, end) == (0, self._capacity):
            return self._nodes[1]
        while left < right:
            if left & 1:
                total = self._operation(total, self._nodes[left])
            if right & 1:
                total = self._operation(total, self._nodes[right - 1])
            left, right = (left + 1) >> 1, right >> 1
        return total


class SumSegmentTree(SegmentTree):
    def __init__(self, capacity: int) -> None:
        super().__init__(capacity, np.add, 0.0)

    def sum(self, start: int = 0, end: int | None = None) -> float:
        return self.reduce(start, end)

    def find_prefixsum_idx(self, prefixsum: Any) -> Any:
        """The last index whose predecessors add up to no more than `prefixsum`."""
        left_over = np.array(prefixsum, float)
        at = np.ones(left_over.shape, int)
        for _ in range(self._capacity.bit_length() - 1):
            left = self._nodes[2 * at]
            goes_right = left <= left_over
            left_over, at = left_over - left * goes_right, 2 * at + goes_right
        return at - self._capacity


class MinSegmentTree(SegmentTree):
    def __init__(self, capacity: int) -> None:
        super().__init__(capacity, np.minimum, np.inf)

    def min(self, start: int = 0, end: int | None = None) -> float:
        return self.reduce(start, end)


class ReplayBuffer:
    """The last `size` transitions. It keeps the objects that it is given, so frames that they share stay shared."""

    def __init__(self, size: int) -> None:
        self._storage: list[tuple] = []
        self._maxsize, self._next_idx = int(size), 0

    def __len__(self) -> int:
        return len(self._storage)

    @property
    def storage(self) -> list[tuple]:
        return self._storage

    @property
    def buffer_size(self) -> int:
        return self._maxsize

    def can_sample(self, n_samples: int) -> bool:
        return len(self) >= n_samples

    def is_full(self) -> bool:
        return len(self) == self._maxsize

    def resize(self, size: int) -> None:
        """Keeps the newest transitions that fit."""
        if int(size) != self._maxsize:
            self._maxsize, at = int(size), self._next_idx
            self._storage = (self._storage[at:] + self._storage[:at])[-self._maxsize :]
            self._next_idx = len(self) % self._maxsize

    def add(self, obs_t: Any, action: Any, reward: Any, obs_tp1: Any, done: Any) -> None:
        self._storage[self._next_idx : self._next_idx + 1] = [(obs_t, action, reward, obs_tp1, done)]
        self._next_idx = (self._next_idx + 1) % self._maxsize

    def extend(self, obs_t: Any, action: Any, reward: Any, obs_tp1: Any, done: Any) -> None:
        for transition in zip(obs_t, action, reward, obs_tp1, done, strict=True):
            self.add(*transition)

    def sample(self, batch_size: int, env: Any = None, **_kwargs: Any) -> tuple:
        """Arrays of observations, actions, rewards, next observations and dones, normalised by any `env`."""
        return self._encode_sample([random.randrange(len(self)) for _ in range(batch_size)], env)

    def _encode_sample(self, idxes: Any, env: Any = None) -> tuple:
        before, actions, rewards, after, dones = map(np.array, zip(*[self._storage[i] for i in idxes], strict=True))
        if env is not None:
            before, rewards, after = env.normalize_obs(before), env.normalize_reward(rewards), env.normalize_obs(after)
        return before, actions, rewards, after, dones


class PrioritizedReplayBuffer(ReplayBuffer):
    """Samples in proportion to priority to the power `alpha`. A new transition gets the highest so far."""

    def __init__(self, size: int, alpha: float) -> None:
        super().__init__(size)
        self._alpha, self._max_priority = alpha, 1.0
        capacity = 1 << (self._maxsize - 1).bit_length()
        self._it_sum, self._it_min = SumSegmentTree(capacity), MinSegmentTree(capacity)

    def add(self, obs_t: Any, action: Any, reward: Any, obs_tp1: Any, done: Any) -> None:
        self._it_sum[self._next_idx] = self._it_min[self._next_idx] = self._max_priority**self._alpha
        super().add(obs_t, action, reward, obs_tp1, done)

    def sample(self, batch_size: int, beta: float = 0, env: Any = None) -> tuple:  # type: ignore[override]
        """As a plain buffer's, followed by the importance weights and the indices."""
        drawn = self._it_sum.find_prefixsum_idx(np.random.random(batch_size) * self._it_sum.sum())
        indices = np.minimum(drawn, len(self) - 1)  # Rounding can overshoot.
        weights = (self._it_sum[indices] / self._it_min.min()) ** -beta
        return *self._encode_sample(indices, env), weights, indices

    def update_priorities(self, idxes: Any, priorities: Any) -> None:
        indices, priorities = np.asarray(idxes), np.asarray(priorities, float)
        if not (priorities > 0).all() or indices.min() < 0 or indices.max() >= len(self):
            raise ValueError("Priorities must be above 0, for transitions that the buffer holds.")
        self._it_sum[indices] = self._it_min[indices] = priorities**self._alpha
        self._max_priority = max(self._max_priority, priorities.max())
