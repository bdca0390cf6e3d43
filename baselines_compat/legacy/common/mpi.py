"""The MPI helpers. `comm` is an mpi4py communicator, or None for all ranks."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.legacy.era import children
from baselines_compat.parallel import launch, library, world
from baselines_compat.parallel.world import Communicator
from baselines_compat.support.errors import UserError


def mpi_mean(
    arr: Any, axis: int = 0, comm: Communicator | None = None, keepdims: bool = False
) -> tuple[np.ndarray, float]:
    """The mean along `axis` over all ranks, and the count."""
    arr = np.asarray(arr)
    own = arr.sum(axis, keepdims=keepdims)
    totals = world.of(comm).sum(np.append(own, arr.shape[axis]))
    return (totals[:-1] / totals[-1]).reshape(np.shape(own)), totals[-1]


def mpi_moments(
    arr: Any, axis: int = 0, comm: Communicator | None = None, keepdims: bool = False
) -> tuple[Any, Any, float]:
    """The mean, the standard deviation and the count."""
    mean, count = mpi_mean(arr, axis, comm, keepdims=True)
    std = np.sqrt(mpi_mean(np.square(arr - mean), axis, comm, keepdims=True)[0])
    return (mean, std, count) if keepdims else (mean.squeeze(axis), std.squeeze(axis), count)


def mpi_weighted_mean(comm: Any, local_name2valcount: dict[str, tuple[float, float]]) -> dict[str, float]:
    """On rank 0, the mean of each name's `(value, count)` pairs. Elsewhere, nothing."""
    parts = world.of(comm).gather(local_name2valcount)
    pairs = {name: [part[name] for part in parts if name in part] for part in parts for name in part}
    return {name: sum(v * n for v, n in values) / sum(n for _, n in values) for name, values in pairs.items()}


def dict_gather(comm: Any, d: dict[str, Any], op: str = "mean", assert_all_have_data: bool = True) -> dict[str, Any]:
    parts = world.of(comm).allgather(d)
    columns = {name: [part[name] for part in parts if name in part] for part in parts for name in part}
    if assert_all_have_data and (lacking := [name for name, values in columns.items() if len(values) < len(parts)]):
        raise AssertionError(f"Some ranks lack {lacking}.")
    return {name: {"mean": np.mean, "sum": np.sum}[op](values, axis=0) for name, values in columns.items()}  # type: ignore[operator]


def get_local_rank_size(comm: Any) -> tuple[int, int]:
    ranks = world.of(comm)
    return ranks.local_rank, ranks.local_size


@contextlib.contextmanager
def clear_mpi_env_vars() -> Iterator[None]:
    """Hide the launcher's variables from the processes started inside."""
    kept = launch.worker_environment()
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name not in kept}
    try:
        yield
    finally:
        os.environ.update(hidden)


def mpi_fork(n: int, bind_to_core: bool = False) -> str:
    """Run this script again on `n` ranks. They get "child", and this process gets "parent" once they have ended."""
    if n <= 1 or "IN_MPI" in os.environ:
        return "child"
    if launch.detect().size > 1:
        raise UserError("mpi_fork starts the ranks itself. Run this script without mpirun or srun, or set IN_MPI=1.")
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    script = ["-m", spec.name] if spec and spec.name != "__main__" else sys.argv[:1]
    runner = ["-m", "baselines_compat"] if children.is_under_runner() else []
    binding = ["-bind-to", "core"] if bind_to_core else []
    command = [library.mpirun(), "-np", str(n), *binding, sys.executable, *runner, *script, *sys.argv[1:]]
    subprocess.check_call(
        command, env=os.environ | dict.fromkeys(("IN_MPI", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    )
    return "parent"
