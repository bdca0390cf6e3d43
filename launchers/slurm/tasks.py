"""How many tasks a job starts."""

import argparse
import os
from collections.abc import Collection

RANKS_PER_NODE = 8  # A launcher's default on CPUs. Its batch script asks for as many.


def count(most_per_node: int) -> int:
    """The tasks that sbatch was asked for. Without a number, as many as the CPUs hold, up to `most_per_node`."""
    env = os.environ
    if "SLURM_NTASKS" in env:
        return int(env["SLURM_NTASKS"])
    return int(env.get("SLURM_NTASKS_PER_NODE", min(_fitting(), most_per_node))) * _nodes()


def _nodes() -> int:
    return int(os.environ.get("SLURM_JOB_NUM_NODES", 1))


def _fitting() -> int:
    return max(int(os.environ.get("SLURM_CPUS_ON_NODE", 1)) // int(os.environ.get("SLURM_CPUS_PER_TASK", 1)), 1)


def evenly(most_per_node: int, nodes: int, env_counts: Collection[int]) -> int:
    """The most ranks on each node over which these numbers of envs can all be split."""
    choices = range(most_per_node, 0, -1)
    return next((ranks for ranks in choices if all(envs % (ranks * nodes) == 0 for envs in env_counts)), 1)


def launcher_flags(arguments: list[str]) -> argparse.Namespace:
    """The two of a launcher's flags that bear on its ranks. The launcher itself refuses a bad value."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--device", nargs="?", default="auto", const="auto")
    parser.add_argument("--num-envs", nargs="?", default="", const="")
    return parser.parse_known_args(arguments)[0]


def listed_gpus() -> list[str] | None:
    """Those of CUDA_VISIBLE_DEVICES, or None if it is not set."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return None
    return [name for name in listed.replace(" ", "").split(",") if name not in ("", "-1", "NoDevFiles")]


def default_to_one_per_gpu(arguments: list[str]) -> bool:
    """Ranks that share a GPU are slower than one rank with all their CPUs. Returns whether this default applies."""
    env, flags = os.environ, launcher_flags(arguments)
    on_node = int(env.get("SLURM_GPUS_ON_NODE", 0)) if (listed := listed_gpus()) is None else len(listed)
    if not on_node or flags.device == "cpu" or "SLURM_NTASKS" in env or "SLURM_NTASKS_PER_NODE" in env:
        return False
    from launchers.presets.base import Preset  # It loads gymnasium, which other jobs do without here.

    gpus = 1 if flags.device.startswith("cuda:") else on_node
    envs = int(flags.num_envs) if flags.num_envs.isdecimal() else Preset.num_envs
    per_node = evenly(min(gpus, _fitting()), _nodes(), [envs])
    # srun reads the first, and mpirun the second. Either might otherwise fill one node before the next.
    env["SLURM_NTASKS_PER_NODE"], env["SLURM_TASKS_PER_NODE"] = str(per_node), f"{per_node}(x{_nodes()})"
    if env.get("SLURM_CPUS_PER_TASK") == "1":  # SLURM puts that in place of an inherited value.
        del env["SLURM_CPUS_PER_TASK"]
    return True
