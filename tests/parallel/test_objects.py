"""Objects of any size reach every rank."""

from tests.helpers import run

CODE = """
import numpy as np
from baselines_compat.parallel import world
ranks = world.current()
def value(rank):
    return [None, {"rank": rank, "frames": np.full(100_000 * rank, rank)}, "é" * rank][rank]
for world._MOST_BYTES in (world._MOST_BYTES, 1000):
    nothing, large, text = ranks.allgather(value(ranks.rank))
    assert (nothing, large["rank"], large["frames"].sum(), text) == (None, 1, 100_000, "éé")
    large["frames"] += 1
print("gathered")
"""


def test_allgather_gives_values_of_unequal_sizes_in_rank_order(mpi):
    assert run("-c", CODE, ranks=3, mpi=mpi).count("gathered") == 3
