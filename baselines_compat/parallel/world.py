"""The ranks of a job and their few collectives. One rank is a world of size one, and needs no MPI."""

import functools
import os
import time
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.parallel import cores, launch, library, timeouts
from baselines_compat.parallel.heartbeats import Heartbeats
from baselines_compat.parallel.startup import meet, start_mpi
from baselines_compat.support.errors import UserError

T = TypeVar("T")
# An mpi4py communicator. Its class cannot be named without loading MPI.
Communicator = Any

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

    def sum(self, values: ArrayLike) -> np.ndarray:
        """The sum of an array over all ranks, in double precision."""
        return np.array(values, np.float64)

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

    def sum_shards(self, shards: np.ndarray) -> np.ndarray:
        """Of an array with a row for each rank, this rank's row summed over all ranks."""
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
        node = comm.Split_type(self._mpi.COMM_TYPE_SHARED)
        self.local_rank, self.local_size = node.Get_rank(), node.Get_size()
        self.core_share = cores.core_share(node.allgather(cores.affinity()))
        node.Free()
        self._spin_seconds = 0.05 if self.core_share >= 1 else 0.0

    def _wait(self, request: Any) -> None:
        if self._heartbeats is None:
            return self._poll(request)
        self._heartbeats.collectives += 1
        self._heartbeats.is_waiting, timeouts.awaited = True, self._heartbeats.absent
        try:
            self._poll(request)
        finally:
            self._heartbeats.is_waiting, timeouts.awaited = False, None

    def _poll(self, request: Any) -> None:
        # MPI's own wait spins, which starves the working ranks wherever they share cores.
        sleep_after = time.monotonic() + self._spin_seconds
        while not request.Test():
            if time.monotonic() < sleep_after:
                os.sched_yield()
            else:
                time.sleep(2e-4)

    def barrier(self) -> None:
        self._wait(self.comm.Ibarrier())

    def sum(self, values: ArrayLike) -> np.ndarray:
        total = np.array(values, np.float64)
        self._wait(self.comm.Iallreduce(self._mpi.IN_PLACE, total))
        return total

    def min(self, value: float) -> float:
        least = np.array([value], np.float64)
        self._wait(self.comm.Iallreduce(self._mpi.IN_PLACE, least, self._mpi.MIN))
        return float(least[0])

    def allgather(self, value: T) -> list[T]:
        return self._objects.bcast(self.gather(value))

    def gather(self, value: T) -> list[T]:
        self.barrier()
        return self._objects.gather(value) or []

    def broadcast(self, value: T) -> T:
        self.barrier()
        return self._objects.bcast(value)

    def sum_shards(self, shards: np.ndarray) -> np.ndarray:
        # Adding up here, in rank order, gives the same bits under every MPI library and node layout.
        received = np.empty_like(shards)
        self._wait(self.comm.Ialltoall(shards, received))
        return received.sum(axis=0)

    def share_shards(self, shards: np.ndarray) -> None:
        self._wait(self.comm.Iallgather(self._mpi.IN_PLACE, shards))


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
    return MpiWorld(comm) if comm.Get_size() > 1 else World()
