"""What a job does because a script in `slurm/` submitted it: array seeds, and requeueing itself."""

import argparse
import os
import subprocess

# `launchers.slurm` sets both.
MAX_REQUEUES = "BASELINES_COMPAT_MAX_REQUEUES"
ARRAY_TASK = "BASELINES_COMPAT_ARRAY_TASK"


def apply_array_task(args: argparse.Namespace) -> None:
    """Give each task of a job array its own seed and folder."""
    if task := os.environ.get(ARRAY_TASK):
        args.seed += int(task)
        args.log_dir = args.log_dir and os.path.join(args.log_dir, f"seed{args.seed}")


def request(again: str) -> str:
    """Ask SLURM to run this job again, if it may. Returns what to tell the user, with `again` if it will not."""
    job, limit = os.environ.get("SLURM_JOB_ID"), os.environ.get(MAX_REQUEUES)
    if not (job and limit):
        return again
    restarts = int(os.environ.get("SLURM_RESTART_COUNT", 0))
    if restarts >= int(limit):
        return f"Not requeueing: the job has restarted {restarts} times, and {MAX_REQUEUES} is {limit}. {again}"
    try:
        answer = subprocess.run(["scontrol", "requeue", job], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"Could not requeue job {job}: {error}. {again}"
    if answer.returncode:
        return f"Could not requeue job {job}: {answer.stderr.strip()}. {again}"
    return f"Requeued job {job} ({restarts + 1} of at most {limit} times)."
