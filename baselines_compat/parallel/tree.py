"""The order in which the ranks' numbers are added. It depends on the number of ranks alone, and so the bits do too."""

import itertools
from collections.abc import Mapping

import numpy as np


class Tree:
    """A binary tree whose leaves are the ranks. A branch is the range of ranks under it.

    The ranks are grouped by each prime factor of their number in turn, from the smallest. So a node of consecutive
    ranks is one branch if the nodes are equal and have a power of two each, and in some other cases, like 3 of 24.
    """

    def __init__(self, size: int) -> None:
        self.leaves = level = [range(rank, rank + 1) for rank in range(size)]
        self._halves: dict[range, tuple[range, range]] = {}
        while len(level) > 1:
            factor = next(number for number in itertools.count(2) if len(level) % number == 0)
            level = [self._join(level[start : start + factor]) for start in range(0, len(level), factor)]
        (self.root,) = level

    def _join(self, branches: list[range]) -> range:
        if len(branches) == 1:
            return branches[0]
        cut = 2 ** ((len(branches) - 1).bit_length() - 1)  # The largest power of two that leaves some over.
        left, right = self._join(branches[:cut]), self._join(branches[cut:])
        whole = range(left.start, right.stop)
        self._halves[whole] = left, right
        return whole

    def cover(self, ranks: set[int], within: range | None = None) -> list[range]:
        """The fewest branches that have just these ranks."""
        within = within or self.root
        if ranks.isdisjoint(within):
            return []
        if ranks.issuperset(within):
            return [within]
        return [branch for half in self._halves[within] for branch in self.cover(ranks, half)]

    def add(self, known: Mapping[range, np.ndarray], branch: range, out: np.ndarray | None = None) -> np.ndarray:
        """A branch's sum, from the sums of branches that cover it. Those are left as they are."""
        if branch in known:
            return known[branch]
        left, right = self._halves[branch]
        first = self.add(known, left, out)
        return np.add(first, self.add(known, right), out=out if left in known else first)
