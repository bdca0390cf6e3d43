"""What `mpirun` or `srun` told this process, read without starting MPI."""

import os
from dataclasses import dataclass

# Each has a name, and its variables for the rank, the size and the ranks on this node. Not all launchers tell those.
# The first match wins: `mpirun` inside a SLURM job also sees SLURM's variables.
_LAUNCHERS = [
    ("Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("MPICH's mpirun", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"),
    ("MPICH's mpirun", "PMI_ID", None, "MPI_LOCALNRANKS"),
    ("srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", None),
    ("a PMIx launcher", "PMIX_RANK", None, None),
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
    # Without this, only MPI knows the size, and `size` is the least that a job of several ranks could have.
    size_is_known: bool = True


def _typed_into_step() -> bool:
    """Whether this is a command of the shell that `srun --pty` opened, which the step's other tasks do not run.

    The task itself leads the terminal's session, and an interactive shell gives each command another process group.
    """
    if "SLURM_PTY_PORT" not in os.environ or os.getpgrp() == os.getsid(0):
        return False
    try:
        os.close(os.open(os.ctermid(), os.O_RDONLY))
    except OSError:  # A job that was submitted from such a shell has the variable, but no terminal.
        return False
    return True


def _variables() -> dict[str, str]:
    """The environment, without what was meant for an ancestor of this process."""
    env = dict(os.environ)
    if "PRTE_LAUNCHED" in env:  # In a SLURM job, prterun's daemons are the tasks of a step.
        env.pop("SLURM_STEP_NUM_TASKS", None)
    if env.get("OMPI_MCA_ess") == "singleton":  # Open MPI 4 gives a rank to a process that no launcher started.
        env.pop("PMIX_RANK", None)
    return env


def detect() -> Launch:
    env = _variables()
    in_step = "SLURM_STEP_NUM_TASKS" in env
    for launcher, rank_name, size_name, on_node in _LAUNCHERS:
        if rank_name not in env or (size_name and size_name not in env):
            continue
        rank = int(env[rank_name])
        size = int(env[size_name]) if size_name else max(rank + 1, 2)
        if on_node and on_node in env:
            return Launch(launcher, size, rank, int(env[on_node]), bool(size_name))
        if in_step and _typed_into_step():
            break
        # srun sets PMI_SIZE too, under --mpi=pmi2.
        nodes = int(env.get("SLURM_STEP_NUM_NODES", 1))
        return Launch("srun" if in_step else launcher, size, rank, -(-size // nodes), bool(size_name))
    return Launch()


def rank() -> int:
    """This process's rank or, in a worker, its parent's."""
    return detect().rank or int(os.environ.get(_WORKER_RANK, 0))


def local_rank() -> int:
    """This process's number on its node."""
    names = ("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")
    return next((int(os.environ[name]) for name in names if name in os.environ), detect().rank)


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
