"""The SLURM job that this process belongs to: what SLURM knows of it, and requests about it."""

import os
import re
import subprocess

from baselines_compat.support.errors import UserError

VERIFIED = "BASELINES_COMPAT_JOB"  # The id of the job whose batch script has last dropped inherited variables.


def name() -> str:
    """The job as SLURM's commands take it, or nothing outside a job.

    One task of each array has the array's id for its own, and a command given that id acts on all the tasks.
    """
    env = os.environ
    job, array, task = (env.get(f"SLURM_{key}_ID", "") for key in ("JOB", "ARRAY_JOB", "ARRAY_TASK"))
    if not (array and task):
        return job
    # A job that an array task has submitted inherits that task's variables.
    known = {} if job in (array, env.get(VERIFIED)) else record()
    return job if known and "ArrayJobId" not in known else f"{array}_{task}"


def restarts() -> int:
    return int(os.environ.get("SLURM_RESTART_COUNT", 0))


def ask(*command: str) -> str:
    """The output of one of SLURM's commands."""
    try:
        answer = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(str(error)) from None
    if answer.returncode:
        raise UserError(answer.stderr.strip())
    return answer.stdout


def _find(pattern: str, *subject: str) -> str:
    """The pattern's group in what `scontrol show` says, or nothing."""
    found = re.search(pattern, ask("scontrol", "show", *subject), re.MULTILINE)
    return found[1].strip() if found else ""


def _find_if_told(pattern: str, *subject: str) -> str:
    """The same, and nothing where `scontrol` fails."""
    try:
        return _find(pattern, *subject)
    except UserError:
        return ""


def record() -> dict[str, str]:
    """This job's fields in `scontrol show job`, or none if SLURM does not tell.

    Each value ends at its first space or colon, and those that are 0 are left out.
    """
    job = os.environ.get("SLURM_JOB_ID", "")
    # The id of an array's last task shows the other tasks too.
    own = _find_if_told(rf"^(JobId={re.escape(job)} .*(?:\n .*)*)", "job", job)
    fields = re.findall(r"(?<!\S)(\w+)[^\s=]*=([^\s:]*)", own)
    return {key: value for key, value in fields if value != "0"}


def site_setting(key: str) -> str:
    """A value of the cluster's configuration, or nothing if SLURM does not tell."""
    return _find_if_told(rf"^{key} *=(.*)", "config")


def is_preempted() -> bool:
    """Whether SLURM has chosen this job to make way for another."""
    return _find_if_told(r"\bPreemptTime=(\S+)", "job", name()) not in ("", "None")


def comment() -> str:
    return _find(r"^ *Comment=(.*)", "job", name())


def set_comment(text: str) -> None:
    ask("scontrol", "update", f"JobId={name()}", f"Comment={text}")


def requeue() -> None:
    ask("scontrol", "requeue", name())


def terminate_steps() -> None:
    """Send TERM to all that `srun` has started, and not to the batch script."""
    # SLURM has sent TERM itself to a job that it is ending, and scancel would keep trying on one that is requeued.
    if _find(r"\bJobState=(\w+)", "job", name()) == "RUNNING":
        ask("scancel", "--signal=TERM", name())
