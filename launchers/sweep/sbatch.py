"""Submitting runs as SLURM arrays."""

import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL, PIPE

from baselines_compat.parallel import slurm_job
from baselines_compat.parallel.exits import BAD_INPUT, FAILED, Exit
from baselines_compat.support.errors import UserError
from launchers.sweep import queue
from launchers.sweep.request import Request
from launchers.sweep.run import Run
from launchers.sweep.status import counted

# Under MaxJobCount, sbatch says this and goes on trying for two minutes.
_WAITS_FOR_ROOM = "sleeping and retrying"
_OVER_A_LIMIT = re.compile(f"MaxSubmit|GrpSubmit|accounting/QOS policy|Invalid job array|{_WAITS_FOR_ROOM}")
_SCRIPT = """\
#!/usr/bin/env bash
#SBATCH --job-name=sweep
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
exec {command}
"""


def check_possible(log_dir: Path) -> None:
    if not shutil.which("sbatch"):
        raise UserError("There is no sbatch on this machine. Without --sbatch, the runs take turns here.")
    if "\\" in str(log_dir.absolute()):
        raise UserError(f"SLURM cannot write an array's output under {log_dir.absolute()}, which has a backslash.")


def _largest_array() -> int:
    size = slurm_job.site_setting("MaxArraySize")
    most = re.findall(r"max_array_tasks=(\d+)", slurm_job.site_setting("SchedulerParameters"))
    if not (limit := min(map(int, [size or "1001", *most]))):
        raise UserError("This cluster allows no job arrays. Start the sweep without --sbatch, inside one large job.")
    return limit


def _write_array(runs: list[Run], log_dir: Path) -> Path:
    array = (log_dir / queue.OWN_FOLDER / f"array-{secrets.token_hex(6)}").absolute()
    array.mkdir(parents=True)
    for index, run in enumerate(runs):
        # SLURM's own messages, such as that of a time limit, thus reach the run's output too.
        (array / f"{index}.out").symlink_to(os.path.relpath(run.output, array))
    command = shlex.join([sys.executable, "-m", "launchers.sweep.array_task", str(array)])
    array.with_suffix(".sh").write_text(_SCRIPT.format(command=command))
    return array


def _run_sbatch(arguments: list[str]) -> tuple[str, str]:
    """The id of the job, or nothing if it was refused, and sbatch's remarks."""
    with subprocess.Popen(
        ["sbatch", "--parsable", *arguments], stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True, errors="replace"
    ) as sbatch:
        assert sbatch.stdout and sbatch.stderr
        remarks = ""
        for line in sbatch.stderr:
            remarks += line
            if _WAITS_FOR_ROOM in line:
                sbatch.terminate()
                break
        return sbatch.stdout.read().strip().partition(";")[0], remarks


def _submit_array(runs: list[Run], log_dir: Path, flags: list[str], at_once: int | None) -> tuple[str, str]:
    array = _write_array(runs, log_dir)
    indices = f"0-{len(runs) - 1}" + (f"%{at_once}" if at_once else "")
    output = f"{str(array).replace('%', '%%')}/%a.out"
    job, remarks = _run_sbatch([f"--array={indices}", f"--output={output}", f"--error={output}", *flags, f"{array}.sh"])
    # After any other failure, such as a timeout, SLURM may have the array all the same.
    if not job and _OVER_A_LIMIT.search(remarks):
        shutil.rmtree(array)
        array.with_suffix(".sh").unlink()
    return job, remarks


def submit(runs: list[Run], log_dir: Path, request: Request, at_once: int | None) -> Iterator[str]:
    """As many runs as the site takes, in as few arrays as it allows. Gives a line for each array."""
    left, size = runs, _largest_array()
    # SLURM limits the tasks at a time within one array only, so each array then waits for those before it.
    before = {str(job.array) for job in queue.jobs(log_dir).values() if not job.has_ended} if at_once else set()
    while left:
        own = left[:size]
        job, remarks = _submit_array(own, log_dir, request.flags + request.waiting_for(before), at_once)
        if job:
            print(remarks, end="", file=sys.stderr)
            yield f"Submitted array {job} with {counted(own)}."
            left, before = left[size:], {job} if at_once else set()
        elif (is_over_a_limit := _OVER_A_LIMIT.search(remarks)) and len(own) > 1:
            size = len(own) // 2  # Not every kind of limit can be looked up.
        else:
            cause = "The site's limits admit no further job" if is_over_a_limit else "sbatch refused the array"
            raise Exit(
                f"{cause}, which leaves {counted(left)} of {len(runs)} to submit. "
                f"The same command goes on with them later.\n{remarks.strip()}",
                BAD_INPUT if left is runs else FAILED,
            )
