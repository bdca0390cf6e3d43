"""Summing and sharing shards in two stages, inside each node and among the nodes, so that little crosses the network.

An array of shards has a row for each rank, which is that row's owner. On each node, one rank carries the row: it adds
up what the node's ranks have of it and sends that to the owner, and it receives the owner's result for the node.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.parallel import library
from baselines_compat.parallel.tree import Tree


class Nodes:
    """The ranks of a communicator by their nodes. `wait` returns when all of a list of requests are complete."""

    def __init__(self, comm: Any, wait: Callable[[list[Any]], None]) -> None:
        self._mpi, self._wait = library.load(), wait
        self._rank, size = comm.Get_rank(), comm.Get_size()
        self._all = comm.Dup()  # A script's own receives must not match these messages.
        self.local = comm.Split_type(self._mpi.COMM_TYPE_SHARED)
        self._neighbours = tuple(self.local.allgather(self._rank))
        self._carried = slice(self.local.Get_rank(), size, len(self._neighbours))
        self._owners = range(size)[self._carried]
        self.tree = Tree(size)
        self._leaves = [self.tree.leaves[rank] for rank in self._neighbours]
        self._branches = self.tree.cover(set(self._neighbours))
        # The other ranks that carry this one's row, with the branches that their nodes have.
        firsts = comm.allgather(None if self.local.Get_rank() else (self._neighbours, self._branches))
        self._carriers = {ranks[self._rank % len(ranks)]: branches for ranks, branches in filter(None, firsts)}
        self._carriers.pop(self._rank, None)

    def free(self) -> None:
        self._all.Free()
        self.local.Free()

    def sum(self, shards: np.ndarray, out: np.ndarray | None) -> np.ndarray:
        """This rank's row, summed over all ranks."""
        blocks, rest = self._blocks(shards)
        carried = np.empty((len(self._owners), *blocks.shape[1:]), shards.dtype)
        requests = [self.local.Ialltoall(block, rows) for block, rows in zip(blocks, carried, strict=False)]
        self._wait(requests + [self.local.Igather(row, carried[-1], carrier) for carrier, row in enumerate(rest)])
        return self._sum_among_nodes(carried, out)

    def sum_in_memory(self, everyones: np.ndarray, out: np.ndarray | None) -> np.ndarray:
        """The same, where the shards of all this node's ranks lie in memory that they share."""
        self._wait([self.local.Ibarrier()])
        return self._sum_among_nodes(everyones[:, self._carried].swapaxes(0, 1), out)

    def share(self, shards: np.ndarray) -> None:
        """Fill in the other ranks' rows."""
        self._send_to_carriers(shards, but_for=())
        blocks, rest = self._blocks(shards)
        requests = [self.local.Iallgather(self._mpi.IN_PLACE, block) for block in blocks]
        self._wait(requests + [self.local.Ibcast(row, carrier) for carrier, row in enumerate(rest)])

    def share_in_memory(self, shards: np.ndarray) -> None:
        """The same, where this node's ranks have the array in common."""
        self._send_to_carriers(shards, but_for=self._neighbours)
        self._wait([self.local.Ibarrier()])

    def _blocks(self, shards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Blocks with a row for each of this node's ranks to carry, and the rows that are left for its first ranks."""
        ranks = len(self._neighbours)
        end = len(shards) - len(shards) % ranks
        return shards[:end].reshape(end // ranks, ranks, shards.shape[1]), shards[end:]

    def _sum_among_nodes(self, carried: np.ndarray, out: np.ndarray | None) -> np.ndarray:
        """`carried` has, for each row that this rank carries, what each of the node's ranks has of it."""
        known, requests = {}, []
        for carrier, branches in self._carriers.items():
            for branch in branches:
                known[branch] = np.empty(carried.shape[2], carried.dtype)
                requests.append(self._all.Irecv(known[branch], carrier))
        for owner, rows in zip(self._owners, carried, strict=True):
            leaves = dict(zip(self._leaves, rows, strict=True))
            if owner == self._rank:
                known |= leaves
            else:
                requests += [self._all.Isend(self.tree.add(leaves, branch), owner) for branch in self._branches]
        self._wait(requests)
        return self.tree.add(known, self.tree.root, out)

    def _send_to_carriers(self, shards: np.ndarray, but_for: tuple[int, ...]) -> None:
        owners = [rank for rank in self._owners if rank != self._rank and rank not in but_for]
        carriers = [rank for rank in self._carriers if rank not in but_for]
        receives = [self._all.Irecv(shards[owner], owner) for owner in owners]
        self._wait(receives + [self._all.Isend(shards[self._rank], carrier) for carrier in carriers])
