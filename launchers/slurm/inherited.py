"""A job that is submitted from inside another gets that one's variables, wherever SLURM sets none of its own."""

import os
import re

from baselines_compat.logs import status_file
from baselines_compat.parallel import slurm_job
from baselines_compat.swept_run import code_record, overwrites

# Each variable is the job's own only if SLURM's record of the job has this field.
_FIELDS = {
    "SLURM_ARRAY_.*": "ArrayJobId",
    "SLURM_RESTART_COUNT": "Restarts",
    "SLURM_NTASKS_PER_NODE": "NtasksPerN",
    "SLURM_NTASKS_PER_(GPU|TRES)": "NtasksPerTRES",
    "SLURM_MEM_PER_NODE": "MinMemoryNode",
    "SLURM_MEM_PER_CPU": "MinMemoryCPU",
    "SLURM_MEM_PER_GPU": "MemPerTres",
    "SLURM_CPUS_PER_GPU": "CpusPerTres",
    "SLURM_GPUS": "TresPerJob",
    "SLURM_GPUS_PER_NODE": "TresPerNode",
    "SLURM_GPUS_PER_SOCKET": "TresPerSocket",
    "SLURM_(GPUS|TRES)_PER_TASK": "TresPerTask",
}
# What srun and mpirun tell a rank, which a batch script never is. The user's settings for MPI are not among them.
_OF_A_RANK = (
    "SLURM_(STEP(?!MGR)|SRUN_COMM|PMIX_MAPPING|PMIXP|PTY).*|PMI_.*|PMIX_(?!MCA_|INSTALL_).*|MPI_LOCAL.*|PRTE_LAUNCHED"
    "|OMPI_COMM_WORLD_.*|OMPI_MCA_(ess.*|pmix|orte_(launch|.*_uri))"
)
# srun leaves these to its tasks. Anywhere else they are the user's choice.
_OF_A_STEP = "SLURM_(CPU_BIND.*|DISTRIBUTION|MPI_TYPE)"


def _drop(pattern: str) -> None:
    for name in [name for name in os.environ if re.fullmatch(pattern, name)]:
        del os.environ[name]


def _has_own_task_count(record: dict[str, str]) -> bool:
    """SLURM always sets the layout, and fills it with a task for each CPU where sbatch was given no number."""
    layout = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get("SLURM_TASKS_PER_NODE", ""))
    laid_out = sum(int(tasks) * int(nodes or 1) for tasks, nodes in layout)
    return os.environ.get("SLURM_NTASKS") == record.get("NumTasks") == str(laid_out)


def drop_variables() -> None:
    """Leave this batch script, and all that it starts, only the variables that are true of its own job."""
    _drop(f"{status_file.VARIABLE}|{code_record.VARIABLE}|{overwrites.VARIABLE}")
    os.environ[slurm_job.VERIFIED] = os.environ["SLURM_JOB_ID"]
    record = slurm_job.record()
    if "BatchFlag" not in record:  # Under salloc, the variables are those that the user works with.
        return
    if "SLURM_STEP_ID" in os.environ:
        _drop(_OF_A_STEP)
    _drop(_OF_A_RANK)
    for pattern, field in _FIELDS.items():
        if field not in record:
            _drop(pattern)
    if not _has_own_task_count(record):
        _drop("SLURM_(NTASKS|NPROCS)")
