"""What a job does because a script in `slurm/` submitted it: array seeds, and requeueing itself."""

import argparse
import os
import re

from baselines_compat.parallel import slurm_job
from baselines_compat.support.errors import UserError

# `launchers.slurm` sets both.
MAX_REQUEUES = "BASELINES_COMPAT_MAX_REQUEUES"
ARRAY_TASK = "BASELINES_COMPAT_ARRAY_TASK"
DEFAULT_MAX_REQUEUES = 20
_TALLY = "own-requeues:"


def apply_array_task(args: argparse.Namespace) -> None:
    """Give each task of a job array its own seed and folder."""
    env = os.environ
    is_inherited = env.get(slurm_job.VERIFIED) not in (None, env.get("SLURM_JOB_ID"))
    if (task := env.get(ARRAY_TASK)) and not is_inherited:
        args.seed += int(task)
        args.log_dir = args.log_dir and os.path.join(args.log_dir, f"seed{args.seed}")


def _count_another(limit: int) -> int:
    """The number that a requeue would now have. It is noted in the job's comment, if it is within the limit.

    SLURM's own count includes preemptions and failed nodes, so it serves only where the comment cannot be changed.
    """
    try:
        comment = slurm_job.comment()
        tally = re.search(rf" ?{_TALLY}(\d+)", comment)
        number = int(tally[1]) + 1 if tally else 1
        if number <= limit:
            slurm_job.set_comment(f"{comment.replace(tally[0], '') if tally else comment} {_TALLY}{number}".strip())
        return number
    except UserError:
        return slurm_job.restarts() + 1


def is_possible() -> bool:
    return bool(slurm_job.name() and os.environ.get(MAX_REQUEUES))


def request(again: str) -> str:
    """Ask SLURM to run this job again, if it may. Returns what to tell the user, with `again` if it will not."""
    if not is_possible():
        return again
    job, limit = slurm_job.name(), os.environ[MAX_REQUEUES]
    if slurm_job.is_preempted():
        return f"Job {job} is being preempted, so SLURM decides whether it runs again."
    number = _count_another(int(limit))
    if number > int(limit):
        return f"Not requeueing: the job has been requeued {number - 1} times, and {MAX_REQUEUES} is {limit}. {again}"
    try:
        slurm_job.requeue()
    except UserError as error:
        return f"Could not requeue job {job}: {error}. {again}"
    return f"Requeued job {job} ({number} of at most {limit} times)."
