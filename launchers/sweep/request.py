"""The user's flags for sbatch, and the ranks that they give each run."""

import argparse
import os
import re
import shlex
from typing import NoReturn

from baselines_compat.support.errors import UserError
from launchers.slurm import tasks
from launchers.sweep.run import Run

_REFUSED = {
    ("--array", "-a"): "The sweep makes the array. To limit the runs at a time, give the sweep --at-once.",
    ("--output", "-o"): "Each run's output goes to output.txt in its folder.",
    ("--error", "-e"): "Each run's errors go to output.txt in its folder.",
    ("--chdir", "-D"): "Start the sweep in that folder, or for a script give the sweep --cwd.",
    ("--clusters", "-M"): "The sweep could not see that cluster's queue. Start it on that cluster.",
    ("--wrap",): "The sweep writes the batch script.",
    ("--test-only",): "Give the sweep --dry-run.",
}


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
