"""A gradient step on make-believe nodes with slow links: the bytes that the busiest node sends, and the time."""

import functools
import itertools
import json
import os
import shutil
import sys
import time

from benchmarks.measure import ROOT, output
from benchmarks.table import Row, Table

RATE = "1gbit"
CNN, MLP = 1_686_693, 9_155  # The weights of PPO's networks for Breakout and for CartPole.
ROUNDS, STEPS = 3, 2
# The nodes, the ranks on each, how many ranks in a row a node is dealt, and the must.
LAYOUTS = {
    "2 nodes of 4": (2, 4, 4, 1.15),
    "3 nodes of 3": (3, 3, 3, 1.6),
    "2 nodes of 4, dealt in turn": (2, 4, 1, None),
}
FLAT = "without regard to nodes"
LARGE = ("a launcher's CNN", "an old script's CNN", "a vector of TRPO or MpiAdam")
SMALL = "64 units"


def ways(world):
    """Each way to exchange a gradient: the number of weights, and a step."""
    import numpy as np
    import torch

    from baselines_compat.optimization.optimizer import Adam
    from baselines_compat.parallel.world import MpiWorld

    class Flat(MpiWorld):
        """Each rank sends a shard to every other."""

        def sum_shards(self, shards, out=None):
            received = np.empty_like(shards)
            self._wait(self.comm.Ialltoall(shards, received))
            return received.sum(axis=0, out=out)

        def share_shards(self, shards):
            self._wait(self.comm.Iallgather(self._mpi.IN_PLACE, shards))

    def adam(count, world, one_copy=False):
        optimizer = Adam([torch.nn.Parameter(torch.zeros(count))], world, one_copy=one_copy)
        optimizer.gradient.normal_()
        return count, functools.partial(optimizer.step, 1e-3, max_grad_norm=0.5)

    vector = CNN, functools.partial(world.sum, np.ones(CNN, np.float32), np.float32)
    large = zip(LARGE, (adam(CNN, world, one_copy=True), adam(CNN, world), vector), strict=True)
    return {FLAT: adam(CNN, Flat(world.comm)), **dict(large), SMALL: adam(MLP, world)}


def on_each_rank() -> None:
    """Rank 0 prints, for each way and round, the busiest node's bytes over a ring's least, and the milliseconds."""
    import numpy as np
    import psutil

    from baselines_compat.parallel.world import current

    def now():
        world.barrier()
        reading = np.array([psutil.net_io_counters(pernic=True)["eth0"].bytes_sent, time.perf_counter()])
        world.barrier()
        return reading

    world, found = current(), {}
    nodes = world.sum(world.local_rank == 0)
    for _, (name, (count, step)) in itertools.product(range(1 + ROUNDS), ways(world).items()):
        steps, before = STEPS if count == CNN else 10 * STEPS, now()
        for _ in range(steps):
            step()
        sent, seconds = np.max(world.allgather(now() - before), axis=0) / steps
        found.setdefault(name, []).append({"bytes": sent / (2 * (nodes - 1) / nodes * 4 * count), "ms": 1000 * seconds})
    if world.rank == 0:
        print(json.dumps({name: rounds[1:] for name, rounds in found.items()}))  # The first opens the connections.


@functools.cache
def job(layout: str) -> dict:
    """One job measures all of a layout's rows, in turn."""
    nodes, ranks, in_a_row, _ = LAYOUTS[layout]
    hosts = ",".join(f"node{node + 1}" for node in range(nodes))
    mpirun = ["mpirun", "-hosts", hosts, "-ppn", in_a_row, "-n", nodes * ranks]
    command = [ROOT / "scripts/with-nodes", nodes, *mpirun, sys.executable, "-m", __name__]
    return json.loads(output(*command, env=os.environ | {"LINK_RATE": RATE, "OMP_NUM_THREADS": "1"}))


def figures(layout: str, way: str, unit: str):
    rounds = itertools.cycle(range(ROUNDS))
    return lambda: job(layout)[way][next(rounds)][unit]


def tables():
    if os.geteuid() or not shutil.which("mpirun") or "HYDRA" not in output("mpirun", "--version"):
        print("\nThe tables of nodes are left out. They need root, iproute2, and MPICH's mpirun: pip install mpich")
        return
    sent, times = [], []
    for layout, (*_, must) in LAYOUTS.items():
        flat = figures(layout, FLAT, "ms")
        for way in (FLAT, *LARGE, SMALL):
            sent.append(Row(f"{layout}, {way}", figures(layout, way, "bytes"), at_most=must if way in LARGE else None))
        times += [Row(f"{layout}, {way}", figures(layout, way, "ms"), flat) for way in LARGE[:2]]
    yield Table("Bytes that a node sends for a gradient step", "", sent, "× a ring's least", ROUNDS)
    yield Table(f"A gradient's exchange and Adam's step at {RATE}/s", FLAT.capitalize(), times, "ms", ROUNDS)


if __name__ == "__main__":
    on_each_rank()
