"""How ranks add up their gradients. Whichever way is taken, all ranks end with the very same weights.

Under MPI, those are also the same however the ranks lie on nodes of one make. So whether a network is cut into shards
must not depend on that, since a norm that is taken shard by shard has other bits.
"""

import math
import mmap
import os
import zlib
from typing import Any

import torch
from torch import Tensor, distributed

from baselines_compat.optimization import group
from baselines_compat.parallel import cores, shared_memory
from baselines_compat.parallel.world import SMALL_ON_ONE_NODE, MpiWorld, World
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

STEPS_PER_CHECK = 100


class Exchange:
    """One rank, which has nothing to exchange. The weights form `shards` rows, and this rank updates row `own`."""

    shards = 1
    own = 0

    def __init__(self, world: World) -> None:
        self.world = world

    def allocate(self, like: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Zeros for so many weights, and for their gradient."""
        weights = like.new_zeros(self.shards, math.ceil(count / self.shards))
        return weights, torch.zeros_like(weights)

    def reduce(self, gradient: Tensor) -> Tensor:
        """This rank's row of the gradient, summed over all ranks."""
        return gradient[0]

    def total(self, values: Tensor) -> Tensor:
        """The sum of each number over all rows."""
        return values

    def share(self, weights: Tensor) -> None:
        """Fill in the rows that other ranks updated."""

    def keep_equal(self, weights: Tensor) -> None:
        """After a step, see to it that all ranks have the same weights."""


class Gathered(Exchange):
    """Every rank gets the whole sum, and updates every weight. For a small network, that takes the fewest messages."""

    def reduce(self, gradient: Tensor) -> Tensor:
        own = gradient[0].cpu().numpy()
        return gradient.new_tensor(self.world.sum(own, own.dtype))


class Sharded(Exchange):
    """Each rank updates one shard. That sends what an all-reduce would, but no rank repeats another's arithmetic."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.shards, self.own = world.size, world.rank

    def reduce(self, gradient: Tensor) -> Tensor:
        # torch aligns all its memory alike, and the bits of a dot product may depend on the alignment.
        total = torch.empty_like(gradient[0], device="cpu")
        self.world.sum_shards(gradient.cpu().numpy(), total.numpy())
        return total.to(gradient.device)

    def total(self, values: Tensor) -> Tensor:
        return torch.from_numpy(self.world.sum(values.cpu().numpy())).to(values)

    def share(self, weights: Tensor) -> None:
        on_host = weights.cpu()
        self.world.share_shards(on_host.numpy())
        weights.copy_(on_host)


class InOneMemory(Sharded):
    """A node's ranks use one copy of the weights, which then fits the cache, and read each other's gradients."""

    world: MpiWorld

    def __init__(self, world: MpiWorld, memory: mmap.mmap, count: int) -> None:
        super().__init__(world)
        arrays = torch.frombuffer(memory, dtype=torch.float32).view(1 + world.local_size, -1)
        arrays = arrays[:, : count + -count % world.size].unflatten(1, (world.size, -1))
        self._weights, self._gradients = arrays[0], arrays[1:]

    @staticmethod
    def bytes_for(world: World, count: int) -> int:
        """Each array starts a page, so that its alignment does not depend on a rank's place in its node."""
        return (1 + world.local_size) * mmap.PAGESIZE * math.ceil(4 * (count + world.size) / mmap.PAGESIZE)

    def allocate(self, like: Tensor, count: int) -> tuple[Tensor, Tensor]:
        return self._weights, self._gradients[self.world.local_rank]

    def reduce(self, gradient: Tensor) -> Tensor:
        total = torch.empty_like(gradient[0])
        with self.world.collective():
            self.world.nodes.sum_in_memory(self._gradients.numpy(), total.numpy())
        return total

    def share(self, weights: Tensor) -> None:
        if weights is not self._weights:
            return super().share(weights)
        with self.world.collective():
            self.world.nodes.share_in_memory(weights.numpy())


class Distributed(Exchange):
    """An all-reduce by `torch.distributed`, which with NCCL never leaves the GPUs."""

    _steps = 0
    _drifts = False

    def reduce(self, gradient: Tensor) -> Tensor:
        distributed.all_reduce(gradient)
        return gradient[0]

    def keep_equal(self, weights: Tensor) -> None:
        # Each rank works out every weight, and GPUs of different makes round differently.
        if not self._drifts and self._steps % STEPS_PER_CHECK == 0:
            self._drifts = self._differ(weights)
        self._steps += 1
        if self._drifts:
            distributed.broadcast(weights, 0)

    def _differ(self, weights: Tensor) -> bool:
        sums = self.world.allgather(zlib.crc32(weights.cpu().numpy().data))
        if others := [rank for rank, own in enumerate(sums) if own != sums[0]]:
            _tell(
                self.world, f"The weights of ranks {others} differ from rank 0's, so they now take those at each step."
            )
        return bool(others)


def _tell(world: World, message: str) -> None:
    if world.rank == 0:
        say_once(message)


def _make(gpu: Any) -> tuple:
    """The hardware and the kernels that decide how this rank rounds."""
    return gpu and gpu.name, cores.make(), torch.backends.cpu.get_cpu_capability(), str(torch.__version__)


def choose_exchange(world: World, weights: int, device: torch.device, one_copy: bool = False) -> Exchange:
    """NCCL where each rank has a GPU of its own, and otherwise MPI. `BASELINES_COMPAT_REDUCE` overrides that.

    `one_copy` promises that nothing but the optimiser changes the weights, so that ranks may have them in common.
    """
    if not isinstance(world, MpiWorld):
        return Exchange(world)
    # Open MPI's mpirun does not pass the variable on to other nodes.
    asked = world.broadcast(os.environ.get("BASELINES_COMPAT_REDUCE"))
    if asked and asked not in ("mpi", "nccl", "gloo"):
        raise UserError(f"BASELINES_COMPAT_REDUCE is {asked!r}. Set it to mpi, nccl or gloo.")
    gpu = torch.cuda.get_device_properties(device) if device.type == "cuda" else None
    makes, uuids = zip(*world.allgather((_make(gpu), str(gpu.uuid) if gpu else None)), strict=True)
    fits_nccl = all(uuids) and len(set(uuids)) == world.size and distributed.is_nccl_available()
    if asked == "nccl" and gpu is None and distributed.is_initialized() and distributed.get_backend() == "nccl":
        asked = "mpi"  # These weights stay on the CPU beside a policy on the GPU, as GAIL's discriminator does.
    if asked == "nccl" and not fits_nccl:
        raise UserError(
            "BASELINES_COMPAT_REDUCE=nccl needs a GPU for each rank, and a torch with NCCL. "
            "Set it to mpi or, for a small network, add --device cuda."
        )
    backend = asked or ("nccl" if fits_nccl else "mpi")
    if backend != "mpi":
        if not (problem := group.join(world, backend, device, try_first=not asked)):
            return Distributed(world)
        _tell(world, f"Gradients go by MPI, and not by {backend.upper()}, since {problem.rstrip('.')}.")
    # Nodes or GPUs of different makes may round differently, and so must not each work out the same weight.
    if makes.count(makes[0]) == world.size and 4 * weights * world.size <= SMALL_ON_ONE_NODE:
        return Gathered(world)
    if one_copy and not any(uuids) and not asked:
        memory = shared_memory.zeros(world, InOneMemory.bytes_for(world, weights))
        return Sharded(world) if memory is None else InOneMemory(world, memory, weights)
    return Sharded(world)
