"""Sums among twelve ranks, four to a node, from which each layout takes some. Rank 0 prints what they came to."""

import json

import numpy as np
import psutil

from baselines_compat.parallel import shared_memory, world

# Which ranks of the job make up each world, in their order there.
LAYOUTS = {
    "one node": [0, 1, 2, 3],
    "a rank alone": [0, 4, 5, 6],
    "2 of 4": [0, 1, 2, 3, 4, 5, 6, 7],
    "in turn": [0, 4, 8, 1, 5, 9, 2, 6],
    "uneven": [0, 1, 2, 4, 8, 9, 10, 11],
    "3 of 3": [0, 1, 2, 4, 5, 6, 8, 9, 10],
    "4, 4 and 1": [0, 1, 2, 3, 4, 5, 6, 7, 8],
}
TREES = {
    4: lambda x: (x[0] + x[1]) + (x[2] + x[3]),
    8: lambda x: TREES[4](x[:4]) + TREES[4](x[4:]),
    9: lambda x: ((x[0] + x[1] + x[2]) + (x[3] + x[4] + x[5])) + (x[6] + x[7] + x[8]),
}
LARGE = 72 * 3000


def numbers(ranks, count):
    return np.random.default_rng(count).standard_normal((ranks.size, count), np.float32)


def in_one_memory(ranks, own):
    memory = shared_memory.zeros(ranks, (1 + ranks.local_size) * own.nbytes)
    arrays = np.frombuffer(memory, np.float32).reshape(1 + ranks.local_size, ranks.size, -1)
    arrays[1 + ranks.local_rank].flat = own
    ranks.nodes.sum_in_memory(arrays[1:], arrays[0, ranks.rank])
    ranks.nodes.share_in_memory(arrays[0])
    return arrays[0].ravel()


def bytes_sent(ranks):
    ranks.barrier()
    sent = psutil.net_io_counters(pernic=True)["eth0"].bytes_sent
    ranks.barrier()
    return sent


def most_sent(ranks, add_up):
    """The bytes of the busiest node for one sum, over those of the array."""
    everyones, before = numbers(ranks, LARGE), bytes_sent(ranks)
    total = add_up(everyones[ranks.rank])
    sent = bytes_sent(ranks) - before
    np.testing.assert_array_equal(total, TREES[ranks.size](everyones))
    return max(ranks.allgather(sent)) / total.nbytes


def check(ranks):
    for count in (0, 1, 100, 5003):
        everyones = numbers(ranks, count)
        np.testing.assert_array_equal(ranks.sum(everyones[ranks.rank], np.float32), TREES[ranks.size](everyones))
    ways = lambda own: ranks.sum(own, np.float32), lambda own: in_one_memory(ranks, own)  # noqa: E731
    return [most_sent(ranks, way) for way in ways]


job, found = world.current(), {}
for name, members in LAYOUTS.items():
    job.barrier()
    comm = job.comm.Split(job.rank in members, members.index(job.rank) if job.rank in members else 0)
    if job.rank in members:
        found[name] = check(world.of(comm))
    comm.Free()
if job.rank == 0:
    print(json.dumps(found))
