import random

import numpy as np
import pytest

from baselines_compat.envs import spaces
from baselines_compat.experience.segment_tree import SegmentTree, SumSegmentTree
from baselines_compat.legacy.common.buffers import ReplayBuffer, with_ring


@pytest.mark.parametrize("has_ring", [False, True])
def test_an_old_buffer_samples_what_pythons_own_stream_chooses(has_ring):
    buffer = ReplayBuffer(1000)
    if has_ring:
        with_ring(buffer, spaces.Box(0, 1000, (2,)), spaces.Discrete(2))
    with pytest.raises(IndexError):
        buffer.sample(1)
    for number in range(777):
        buffer.add([number, 0], 1, number, [0, number], False)
    random.seed(3)
    chosen, following = random.choices(range(777), k=500), random.random()
    random.seed(3)
    observations, _, rewards, next_observations, _ = buffer.sample(500)
    assert observations[:, 0].tolist() == rewards.tolist() == next_observations[:, 1].tolist() == chosen
    assert random.random() == following


@pytest.mark.parametrize("capacity", [1, 2, 64])
@pytest.mark.parametrize(("operation", "neutral"), [(np.add, 0.0), (np.minimum, np.inf), (max, -np.inf)])
def test_a_tree_has_the_same_bits_however_its_leaves_were_set(capacity, operation, neutral):
    stream = np.random.default_rng(0)
    singly, in_batches = (SegmentTree(capacity, operation, neutral) for _ in range(2))
    leaves = [neutral] * capacity
    for _ in range(5):
        slots, values = stream.integers(capacity, size=20), stream.random(20)
        in_batches[slots] = values
        for slot, value in zip(slots.tolist(), values, strict=True):
            singly[slot] = leaves[slot] = value
        level = leaves
        while len(level) > 1:
            level = list(map(operation, level[::2], level[1::2]))
        assert singly.reduce() == in_batches.reduce() == level[0]


def test_a_prefix_sum_is_found_for_a_number_or_an_array_which_stays_as_it_is():
    tree, sums = SumSegmentTree(4), np.array([0.5, 1.0, 3.5])
    tree[np.arange(4)] = [1, 0, 2, 4]
    assert tree.find_prefixsum_idx(sums).tolist() == [0, 2, 3] and sums.tolist() == [0.5, 1.0, 3.5]
    assert tree.find_prefixsum_idx(2.9) == 2
