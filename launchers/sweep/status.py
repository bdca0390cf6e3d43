"""Where each run of a sweep stands."""

import os
import re
import signal
from collections import Counter
from collections.abc import Sized
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate
from tqdm import tqdm

from baselines_compat.checkpoints.folder_lock import live_owners, owner_of
from baselines_compat.logs import description
from launchers.sweep import queue
from launchers.sweep.run import START_LINE, Run, saved_steps

_TAIL_BYTES = 2**16
# A command's own message comes first, and then an exception or a parser's error.
_ERRORS = (
    r"^(?:run_\w+(?:, rank \d+)?|baselines_compat): (?!unexpected error).*|^baselines-compat: .*Ending the job.*",
    r"^[\w.]*(?:Error|Exception)\b.*|^\S+: error: .*",
)
# From version 25.05, a line of slurmstepd begins with the time in place of its name.
_STEPD = r"(?:slurmstepd\S*|\[[^]\n]*\d\d:\d\d:\d\d[^]\n]*\]) error: "
_STOPPING = [128 + number for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP)]


class Standing(NamedTuple):
    state: str  # One of waiting, queued, running, finished, stopped and failed.
    detail: str = ""

    @property
    def is_due(self) -> bool:
        return self.state in ("waiting", "stopped", "failed")


def _latest_output(run: Run) -> str:
    try:
        with open(run.output, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
            return file.read().decode(errors="replace").rpartition(START_LINE)[2]
    except OSError:
        return ""


def _last_error(output: str) -> str | None:
    """SLURM's own errors only follow from the run's."""
    for pattern in _ERRORS:
        lines = re.findall(pattern, output, re.MULTILINE)
        if own := [line for line in lines if not re.match(f"srun:|{_STEPD}", line)]:
            return own[-1].strip()
    return None


def _slurms_reason(job: queue.Job | None, output: str) -> str:
    """The queue soon forgets a job, but its output keeps the gravest reasons."""
    reasons = re.findall(rf"^{_STEPD}.*?(?:DUE TO ([A-Z ]+)(?: \*\*\*|,)|(oom.kill))", output, re.MULTILINE)
    if reasons:
        return f" SLURM says {reasons[-1][0] or 'OUT_OF_MEMORY'}."
    return f" SLURM says {job.state}." if job and job.state not in ("FAILED", "COMPLETED") else ""


def of_ended(run: Run, job: queue.Job | None = None) -> Standing:
    """A run that no job is working on."""
    if run.is_finished():
        return Standing("finished")
    ending, output = run.ending(), _latest_output(run)
    slurm_state = _slurms_reason(job, output)
    if ending is None and not output:
        return Standing("waiting", slurm_state.strip())
    error = _last_error(output)
    if ending and (ending.status == 0 or (ending.status in _STOPPING and (ending.was_terminated or not error))):
        return Standing("stopped", slurm_state.strip())
    if ending is None or ending.status == 128 + signal.SIGKILL:
        return Standing("failed", (error or "It was killed.") + slurm_state)
    last_line = [line for line in output.splitlines()[1:] if not re.match(rf"\s*$|srun:|{_STEPD}", line)][-1:]
    return Standing("failed", (error or " ".join([f"Its status was {ending.status}.", *last_line])) + slurm_state)


def _is_slurms(run: Run, job: queue.Job | None) -> bool:
    """Whether the queue says all about the run, since no other process has locked it."""
    owner = owner_of(run.locked_folder)
    return job is not None and (not job.has_ended or owner is None or owner.job == job.name)


def standings(runs: list[Run], log_dir: Path) -> list[Standing]:
    jobs = queue.jobs(log_dir)
    owners = live_owners([run.locked_folder for run in runs if not _is_slurms(run, jobs.get(run.folder.name))])

    def standing(run: Run) -> Standing:
        job = jobs.get(run.folder.name)
        if job and job.state == "PENDING":
            # squeue says "None" until the scheduler has looked at the job.
            return Standing("queued", f"job {job.name}, {job.reason}".removesuffix(", None"))
        if job and not job.has_ended:
            return Standing("running", f"job {job.name}")
        if owner := owners.get(run.locked_folder):
            return Standing("running", str(owner))
        return of_ended(run, job)

    return [standing(run) for run in runs]


def counted(runs: Sized) -> str:
    return "1 run" if len(runs) == 1 else f"{len(runs)} runs"


def tally(found: list[Standing]) -> str:
    return ", ".join(f"{count} {state}" for state, count in Counter(standing.state for standing in found).items())


def _row(run: Run, standing: Standing) -> list[str]:
    """A script's progress is that of its latest call of `learn`."""
    steps, total, speed, _ = run.reading()
    if run.task.launcher and not (standing.state == "running" and total):
        steps, total = saved_steps(run.folder), description.last_step(run.task.settings)
    progress = [f"{min(100 * steps // total, 100)}%", f"{steps:,}"] if total else ["", ""]
    left = tqdm.format_interval(max(total - steps, 0) / speed) if speed and standing.state == "running" else ""
    return [run.folder.name, standing.state, *progress, left, standing.detail]


def table(runs: list[Run], found: list[Standing]) -> str:
    rows = [_row(run, standing) for run, standing in zip(runs, found, strict=True)]
    headers = ["run", "state", "done", "steps", "left", ""]
    return tabulate(rows, headers, "plain", disable_numparse=True, colalign=["left"] * 2 + ["right"] * 3)
