"""What `mpirun` or `srun` told this process, read without starting MPI."""

import os
from dataclasses import dataclass

# The first match wins: `mpirun` inside a SLURM job also sees SLURM's variables.
_LAUNCHERS = [
    ("Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("MPICH's mpirun", "PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS"),
    ("srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", None),
]
# By these a process finds its rank and its peers. What SLURM says about the job as a whole is not among them.
_PREFIXES = ("PMI_", "PMIX_", "OMPI_", "PRTE_", "HYDRA_", "MPI_LOCAL") + tuple(
    f"SLURM_{name}" for name in "STEP PROCID LOCALID GTIDS NPROCS NTASKS SRUN_COMM PMI MPI_TYPE".split()
)
_WORKER_RANK = "BASELINES_COMPAT_WORKER_OF_RANK"


@dataclass(frozen=True)
class Launch:
    launcher: str | None = None
    size: int = 1
    rank: int = 0
    ranks_on_node: int = 1


def detect() -> Launch:
    env = os.environ
    for launcher, size, rank, on_node in _LAUNCHERS:
        if size in env and rank in env:
            if on_node and on_node in env:
                return Launch(launcher, int(env[size]), int(env[rank]), int(env[on_node]))
            # srun sets PMI_SIZE too, under --mpi=pmi2.
            nodes = int(env.get("SLURM_STEP_NUM_NODES", 1))
            launcher = "srun" if "SLURM_STEP_NUM_TASKS" in env else launcher
            return Launch(launcher, int(env[size]), int(env[rank]), -(-int(env[size]) // nodes))
    return Launch()


def rank() -> int:
    """This process's rank or, in a worker, its parent's."""
    return detect().rank or int(os.environ.get(_WORKER_RANK, 0))


def local_rank() -> int:
    """This process's number on its node."""
    names = ("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")
    return next((int(os.environ[name]) for name in names if name in os.environ), 0)


def has_peers() -> bool:
    """Whether this process, or in a worker its parent, is one of several ranks."""
    return detect().size > 1 or _WORKER_RANK in os.environ


def forget() -> None:
    """From now on, this process and its children take themselves for ones that no launcher started."""
    for name in [name for name in os.environ if name.startswith(_PREFIXES)]:
        del os.environ[name]


def worker_environment() -> dict[str, str]:
    """The environment for a child, in which an env that imports MPI does not take itself for this rank."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_PREFIXES)}
    return kept | ({_WORKER_RANK: str(rank())} if has_peers() else {})
