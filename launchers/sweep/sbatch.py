"""Submitting runs as SLURM arrays."""

import argparse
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
from typing import NoReturn

from baselines_compat.errors import UserError
from baselines_compat.parallel import slurm_job
from baselines_compat.training.stopping import BAD_INPUT, FAILED, Exit
from launchers.slurm import tasks
from launchers.sweep import queue
from launchers.sweep.run import Run
from launchers.sweep.status import counted

_REFUSED = {
    ("--array", "-a"): "The sweep makes the array. To limit the runs at a time, give the sweep --at-once.",
    ("--output", "-o"): "Each run's output goes to output.txt in its folder.",
    ("--error", "-e"): "Each run's errors go to output.txt in its folder.",
    ("--chdir", "-D"): "Start the sweep in that folder, or for a script give the sweep --cwd.",
    ("--clusters", "-M"): "The sweep could not see that cluster's queue. Start it on that cluster.",
    ("--wrap",): "The sweep writes the batch script.",
    ("--test-only",): "Give the sweep --dry-run.",
}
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


class _SbatchParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"--sbatch: {message}.")


def _least(count: str) -> int:
    """sbatch takes a range of nodes."""
    return int(count.partition("-")[0])


def _gpu_count(request: str) -> int:
    """sbatch takes a list such as `a100:2,v100:1`, in which a missing count is 1."""
    counts = [kind.rpartition(":")[2] for kind in request.split(",") if kind]
    return sum(int(count) if count.isdecimal() else 1 for count in counts)


class Request:
    """The user's flags for sbatch, and the ranks that they give each run."""

    def __init__(self, text: str) -> None:
        try:
            self.flags = shlex.split(text)
        except ValueError as error:
            raise UserError(f"--sbatch {text}: {error}.") from None
        if self.flags and not self.flags[0].startswith("-"):
            raise UserError(f"--sbatch takes sbatch's flags in one word, as in '--ntasks 8', and not {text!r}.")
        parser = _SbatchParser(add_help=False)
        for names in _REFUSED:
            parser.add_argument(*names, dest=names[0], nargs="?", const="")
        parser.add_argument("--ntasks", "-n", type=int)
        parser.add_argument("--ntasks-per-node", "--tasks-per-node", type=int)
        parser.add_argument("--ntasks-per-gpu", "--ntasks-per-socket", dest="per_part")
        parser.add_argument("--nodes", "-N", type=_least, default=1)
        parser.add_argument("--cpus-per-task", "-c", type=int)
        # sbatch takes these three from the environment too.
        parser.add_argument("--gres", default=os.environ.get("SBATCH_GRES", ""))
        parser.add_argument("--gpus", "-G", default=os.environ.get("SBATCH_GPUS", ""))
        parser.add_argument("--gpus-per-node", default=os.environ.get("SBATCH_GPUS_PER_NODE", ""))
        parser.add_argument("--cpus-per-gpu")
        parser.add_argument("--mincpus")
        parser.add_argument("--dependency", "-d")
        self._given, _ = parser.parse_known_args(self.flags)
        for names, advice in _REFUSED.items():
            if getattr(self._given, names[0]) is not None:
                raise UserError(f"--sbatch cannot have {names[0]}. {advice}")

    def waiting_for(self, jobs: set[str]) -> list[str]:
        """The flag that adds the end of these jobs to any that the user waits for."""
        conditions = filter(None, [self._given.dependency, ":".join(["afterany", *sorted(jobs)])])
        return [f"--dependency={','.join(conditions)}"] if jobs else []

    def settle_ranks(self, runs: list[Run]) -> int:
        """Unless told, a launcher gets a rank for each GPU, or else for up to eight CPUs a node, as its envs allow."""
        given = self._given
        if given.ntasks or given.ntasks_per_node:
            return given.ntasks or given.ntasks_per_node * given.nodes
        if given.per_part or not all(run.task.launcher for run in runs):
            return given.nodes
        envs = {run.task.settings["num_envs"] for run in runs}
        if self._gpus_per_node() and any(tasks.launcher_flags(run.task.arguments).device != "cpu" for run in runs):
            return self._one_per_gpu(envs)
        per_node = tasks.evenly(tasks.RANKS_PER_NODE // (given.cpus_per_task or 1), given.nodes, envs)
        self.flags.append(f"--ntasks-per-node={per_node}")
        return per_node * given.nodes

    def _gpus_per_node(self) -> int:
        given = self._given
        in_gres = ",".join(re.findall(r"(?:^|,)(?:gres[:/])?(gpu\b[^,]*)", given.gres))
        return _gpu_count(in_gres) or _gpu_count(given.gpus_per_node) or _gpu_count(given.gpus) // given.nodes

    def _one_per_gpu(self, envs: set[int]) -> int:
        """The ranks share the CPUs that a job without GPUs gets."""
        given = self._given
        per_node = tasks.evenly(self._gpus_per_node(), given.nodes, envs)
        # SLURM may gather --gpus from more nodes than were asked for.
        self.flags.append(f"--ntasks={per_node * given.nodes}" if given.gpus else f"--ntasks-per-node={per_node}")
        if not (given.cpus_per_task or given.cpus_per_gpu or given.mincpus):
            self.flags.append(f"--cpus-per-task={max(tasks.RANKS_PER_NODE // per_node, 1)}")
        return per_node * given.nodes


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
        elif len(own) > 1 and _OVER_A_LIMIT.search(remarks):
            size = len(own) // 2  # Not every kind of limit can be looked up.
        else:
            cause = (
                "The site's limits admit no further job"
                if _OVER_A_LIMIT.search(remarks)
                else "sbatch refused the array"
            )
            raise Exit(
                f"{cause}, which leaves {counted(left)} of {len(runs)} to submit. "
                f"The same command goes on with them later.\n{remarks.strip()}",
                BAD_INPUT if left is runs else FAILED,
            )
