"""The ranks of a job and their few collectives. One rank is a world of size one, and needs no MPI."""

import contextlib
import functools
import os
import pickle
import time
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from baselines_compat.parallel import cores, launch, library, timeouts
from baselines_compat.parallel.heartbeats import Heartbeats
from baselines_compat.parallel.nodes import Nodes
from baselines_compat.parallel.startup import meet, start_mpi
from baselines_compat.support.errors import UserError

T = TypeVar("T")
# An mpi4py communicator. Its class cannot be named without loading MPI.
Communicator = Any

# Up to so many bytes from all ranks together, one message with every rank's array beats a sum by shards.
SMALL_ON_ONE_NODE = 400_000
_SMALL_ACROSS_NODES = 8_192
# MPICH takes in about one message for each test, so a rank would otherwise sleep while others lie ready.
_TESTS_IN_A_ROW = 16
_MOST_BYTES = 2**31 - 1  # In one message.

_heartbeats: Heartbeats | None = None


class World:
    """A world of one. Every method is collective: all ranks call it, in the same order."""

    rank = local_rank = 0
    size = local_size = 1

    @functools.cached_property
    def core_share(self) -> float:
        return cores.core_share([cores.affinity()])

    def __deepcopy__(self, memo: dict) -> "World":
        """A copy of a model lives among the same ranks."""
        return self

    def sum(self, values: ArrayLike, dtype: DTypeLike = np.float64) -> np.ndarray:
        """The sum of an array over all ranks. Its bits do not depend on the MPI library, or on the ranks' nodes."""
        return np.array(values, dtype)

    def mean(self, values: ArrayLike) -> np.ndarray:
        return self.sum(values) / self.size

    def min(self, value: float) -> float:
        return value

    def any(self, vote: bool) -> bool:
        return bool(vote if self.size == 1 else self.sum([vote])[0])

    def barrier(self) -> None:
        """Wait for all ranks."""

    def allgather(self, value: T) -> list[T]:
        """Every rank's value, in rank order, on every rank."""
        return [value]

    def gather(self, value: T) -> list[T]:
        """Every rank's value on rank 0, and nothing elsewhere."""
        return [value]

    def broadcast(self, value: T) -> T:
        """Rank 0's value."""
        return value

    def sum_shards(self, shards: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Of an array with a row for each rank, this rank's row summed over all ranks, for which `out` is room."""
        return shards[0]

    def share_shards(self, shards: np.ndarray) -> None:
        """Of an array with a row for each rank, fill in the other ranks' rows."""


class MpiWorld(World):
    def __init__(self, comm: Communicator) -> None:
        global _heartbeats
        self._mpi, self.comm = library.load(), comm
        self.rank, self.size = comm.Get_rank(), comm.Get_size()
        from mpi4py.util import pkl5  # Importing it loads MPI.

        # MPI counts bytes in 32 bits, so a plain communicator cannot send a pickle of 2 GiB.
        self._objects = pkl5.Intracomm(comm)
        self._spin_seconds = 0.0
        is_whole = self.size == self._mpi.COMM_WORLD.Get_size()
        self._heartbeats = _heartbeats if is_whole else None
        if self._heartbeats:
            self.barrier()
        else:
            meet(comm)
            if is_whole and self._mpi.Query_thread() == self._mpi.THREAD_MULTIPLE:
                self._heartbeats = _heartbeats = Heartbeats(comm.Dup())
        self.nodes = Nodes(comm, self._poll)
        self.local_rank, self.local_size = self.nodes.local.Get_rank(), self.nodes.local.Get_size()
        self.core_share = cores.core_share(self.nodes.local.allgather(cores.affinity()))
        self._spin_seconds = 0.05 if self.core_share >= 1 else 0.0

    @contextlib.contextmanager
    def collective(self) -> Iterator[None]:
        """All waits inside count as one, so that the heartbeats name only the ranks that have not come to it."""
        if self._heartbeats is None:
            yield
            return
        self._heartbeats.collectives += 1
        self._heartbeats.is_waiting, timeouts.awaited = True, self._heartbeats.absent
        try:
            yield
        finally:
            self._heartbeats.is_waiting, timeouts.awaited = False, None

    def _wait(self, request: Any) -> None:
        with self.collective():
            self._poll([request])

    def _poll(self, requests: list[Any]) -> None:
        # MPI's own wait spins, which starves the working ranks wherever they share cores.
        sleep_after = time.monotonic() + self._spin_seconds
        for request in requests:
            while not any(request.Test() for _ in range(_TESTS_IN_A_ROW)):
                if time.monotonic() < sleep_after:
                    os.sched_yield()
                else:
                    time.sleep(2e-4)

    def barrier(self) -> None:
        self._wait(self.comm.Ibarrier())

    def sum(self, values: ArrayLike, dtype: DTypeLike = np.float64) -> np.ndarray:
        # MPI's all-reduce would add in an order of its own choosing.
        own = np.asarray(values, dtype)
        small = SMALL_ON_ONE_NODE if self.local_size == self.size else _SMALL_ACROSS_NODES
        add_up = self._sum_of_gathered if own.nbytes * self.size <= small else self._sum_by_shards
        return add_up(own.ravel()).reshape(own.shape)

    def _sum_of_gathered(self, own: np.ndarray) -> np.ndarray:
        everyones, tree = np.empty((self.size, len(own)), own.dtype), self.nodes.tree
        self._wait(self.comm.Iallgather(own, everyones))
        return tree.add(dict(zip(tree.leaves, everyones, strict=True)), tree.root)

    def _sum_by_shards(self, own: np.ndarray) -> np.ndarray:
        shards = np.concatenate([own, np.zeros(-len(own) % self.size, own.dtype)]).reshape(self.size, -1)
        shards[self.rank] = self.sum_shards(shards)
        self.share_shards(shards)
        return shards.ravel()[: len(own)]

    def min(self, value: float) -> float:
        least = np.array([value], np.float64)
        self._wait(self.comm.Iallreduce(self._mpi.IN_PLACE, least, self._mpi.MIN))
        return float(least[0])

    def allgather(self, value: T) -> list[T]:
        # mpi4py's collectives of objects spin while they wait.
        own, sizes = pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.empty(self.size, np.int64)
        self._wait(self.comm.Iallgather(np.array([len(own)], np.int64), sizes))
        if sizes.sum() > _MOST_BYTES:
            return self.broadcast(self.gather(value))
        everyones = np.empty(sizes.sum(), np.uint8)
        self._wait(self.comm.Iallgatherv(np.frombuffer(own, np.uint8), (everyones, sizes)))
        return [pickle.loads(part.data) for part in np.split(everyones, sizes.cumsum()[:-1])]

    def gather(self, value: T) -> list[T]:
        self.barrier()
        return self._objects.gather(value) or []

    def broadcast(self, value: T) -> T:
        self.barrier()
        return self._objects.bcast(value)

    def sum_shards(self, shards: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        with self.collective():
            return self.nodes.sum(shards, out)

    def share_shards(self, shards: np.ndarray) -> None:
        with self.collective():
            self.nodes.share(shards)


@functools.cache
def current() -> World:
    """The world that this process was launched into."""
    started = launch.detect()
    if started.size == 1:
        return World()
    if started.launcher == "srun":
        # Only its own mpirun tells Open MPI that ranks share cores.
        os.environ.setdefault("OMPI_MCA_mpi_yield_when_idle", "1")
    mpi = library.load()
    if not (mpi.Is_initialized() or library.cannot_join(started.launcher)):
        start_mpi(mpi)
    if not (mpi.Is_initialized() and _is_whole(mpi.COMM_WORLD, started)):
        raise UserError(_mismatch(started))
    return of(mpi.COMM_WORLD)


def share_alert(signal: int) -> int:
    """Tell the others of this rank's urgent signal, or of none by 0, with no collective. Returns any rank's."""
    return _heartbeats.share_alert(signal) if _heartbeats else signal


def forget_alerts() -> None:
    if _heartbeats:
        _heartbeats.forget_alerts()


def _is_whole(comm: Communicator, started: launch.Launch) -> bool:
    """Under a launcher that does not fit, the library may make each process rank 0 of a world of its own."""
    return comm.Get_size() == started.size if started.size_is_known else comm.Get_rank() == started.rank


def _mismatch(started: launch.Launch) -> str:
    message = (
        f"{started.launcher} started {started.size if started.size_is_known else 'its'} processes, which the library "
        f"that mpi4py loaded, {library.name()}, cannot join into one job. Start them with that library's own mpirun, "
        f"or with srun --mpi={library.srun_plugin()}. An MPI wheel in this environment overrides the machine's MPI."
    )
    if started.launcher == "srun":
        message += " If this process is meant to run alone, start it with srun --ntasks 1."
    return message


def of(comm: Communicator | None) -> World:
    """The world of an mpi4py communicator, or for None the current one."""
    if comm is None:
        return current()
    if comm.Get_size() == 1:
        return World()
    if comm.Get_attr(_world_key()) is None:
        comm.Set_attr(_world_key(), MpiWorld(comm))
    return comm.Get_attr(_world_key())


@functools.cache
def _world_key() -> int:
    """A communicator keeps its world until it is freed. A world has communicators too, and MPI has few to give."""
    mpi = library.load()
    return mpi.Comm.Create_keyval(delete_fn=lambda comm, key, world: None if mpi.Is_finalized() else world.nodes.free())
