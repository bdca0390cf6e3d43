"""The trees behind prioritised replay."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike


class SegmentTree:
    """An array whose `operation` over any range takes logarithmic time. Indices may be arrays."""

    _STATE_KEYS = "_capacity _neutral _operation _nodes"

    def __init__(self, capacity: int, operation: Callable[[float, float], float], neutral_element: float) -> None:
        if capacity < 1 or capacity & (capacity - 1):
            raise ValueError(f"The capacity must be a power of 2, not {capacity}.")
        self._capacity = capacity
        self._neutral = neutral_element
        self._operation = operation if isinstance(operation, np.ufunc) else np.frompyfunc(operation, 2, 1)
        self._nodes = np.full(2 * capacity, neutral_element, float)

    def __getitem__(self, index: ArrayLike) -> np.ndarray:
        return self._nodes[self._capacity + np.asarray(index)]

    def __setitem__(self, index: ArrayLike, value: ArrayLike) -> None:
        nodes, operation = self._nodes, self._operation
        leaves = self._capacity + np.asarray(index)
        nodes[leaves] = value
        # The nodes from the leaves up to the root, with a row for each level.
        path = leaves >> np.arange(self._capacity.bit_length()).reshape(-1, *[1] * leaves.ndim)
        siblings = path[:-1] ^ 1
        if leaves.ndim:
            values = nodes[leaves]
            for parents, beside in zip(path[1:], siblings, strict=True):
                nodes[parents] = values = operation(values, nodes[beside])
        else:
            # No sibling of a lone path changes, so one call does all levels.
            nodes[path] = operation.accumulate(nodes[np.concatenate([path[:1], siblings])])

    def reduce(self, start: int = 0, end: int | None = None) -> float:
        start, end, _ = slice(start, end).indices(self._capacity)
        if (start, end) == (0, self._capacity):
            return self._nodes[1]
        total = self._neutral
        left, right = start + self._capacity, end + self._capacity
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

    def find_prefixsum_idx(self, prefixsum: ArrayLike) -> np.ndarray:
        """The last index whose predecessors add up to no more than `prefixsum`."""
        left_over = np.array(prefixsum, float)
        at = np.ones(left_over.shape, int)
        for _ in range(self._capacity.bit_length() - 1):
            at = at + at
            left = self._nodes[at]
            goes_right = left <= left_over
            left_over -= left * goes_right
            at += goes_right
        return at - self._capacity


class MinSegmentTree(SegmentTree):
    def __init__(self, capacity: int) -> None:
        super().__init__(capacity, np.minimum, np.inf)

    def min(self, start: int = 0, end: int | None = None) -> float:
        return self.reduce(start, end)
