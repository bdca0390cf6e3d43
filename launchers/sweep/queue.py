"""A sweep's arrays: their files, and what SLURM says of their tasks.

LOG_DIR/.sweep/array-TOKEN.sh       the batch script, by whose name SLURM's queue shows the array
LOG_DIR/.sweep/array-TOKEN/N.out    a link to the output of task N's run, and so to its folder
"""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from baselines_compat.parallel import slurm_job
from baselines_compat.support.errors import UserError

OWN_FOLDER = ".sweep"
_ENDED = "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT".split()
_ROW = re.compile(r"/(array-\w+)\.sh\|(\d+)\|(\w+)\|(\d+)\|(.*)$", re.MULTILINE)


class Job(NamedTuple):
    array: int
    task: int
    state: str
    reason: str

    @property
    def name(self) -> str:
        return f"{self.array}_{self.task}"

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED


def run_name(array: Path, index: int) -> str:
    return (array / f"{index}.out").readlink().parent.name


def jobs(log_dir: Path) -> dict[str, Job]:
    """The latest job of each run, by its folder's name. SLURM forgets a job some minutes after its end."""
    arrays = {script.stem for script in (log_dir / OWN_FOLDER).glob("array-*.sh")}
    if not (arrays and shutil.which("squeue")):
        return {}
    # A user's own filters would hide jobs, which would then be submitted twice.
    unset = [f"--unset={name}" for name in os.environ if name.startswith("SQUEUE_")]
    every_job = ["--all", "--states=all", "--array", "--noheader", f"--user={log_dir.stat().st_uid},{os.getuid()}"]
    try:
        listed = slurm_job.ask("env", *unset, "squeue", *every_job, "--format=%o|%K|%T|%F|%r")
    except UserError as error:
        raise UserError(f"squeue does not say which runs are queued: {error}") from None
    found = [
        (Job(int(number), int(index), state, reason), log_dir / OWN_FOLDER / array)
        for array, index, state, number, reason in _ROW.findall(listed)
        if array in arrays
    ]
    found.sort(key=lambda pair: (not pair[0].has_ended, pair[0].array))
    return {run_name(array, job.task): job for job, array in found}
