"""The batch script's process: it starts the ranks, passes signals on, and ends as they do."""

import os
import re
import shlex
import signal
import sys
import time
from typing import NamedTuple

from baselines_compat.parallel import slurm_job
from baselines_compat.support.errors import UserError
from baselines_compat.training.requeue import DEFAULT_MAX_REQUEUES, MAX_REQUEUES
from launchers.slurm import starters

_STARTING_SECONDS = 10  # Until the ranks have their handlers, USR1 would kill them.
_POLL_SECONDS = 0.1


class Ending(NamedTuple):
    status: int
    was_terminated: bool  # Or warned by USR1, after which a script may save by itself and exit with 0.


def say(message: str) -> None:
    print(f"slurm: {message}", flush=True)


def shell_status(returncode: int) -> int:
    return returncode if returncode >= 0 else 128 - returncode


def _prepare_environment() -> None:
    env = os.environ
    if not env.setdefault(MAX_REQUEUES, str(DEFAULT_MAX_REQUEUES)).isdecimal():
        raise UserError(f"{MAX_REQUEUES} is {env[MAX_REQUEUES]!r}. Set it to a whole number, or 0 for no requeues.")
    # `sbatch --export` has already chosen this job's variables. Every srun, mpirun's too, would apply it again.
    env["SLURM_EXPORT_ENV"] = env["SRUN_EXPORT_ENV"] = "ALL"
    env.setdefault("PYTHONUNBUFFERED", "1")
    # SLURM signals Open MPI's daemons on the other nodes. Those of version 4 can be told to wait before they kill.
    env.setdefault("OMPI_MCA_odls_base_sigkill_timeout", "10")


def _must_outlast_grace_time() -> bool:
    """Before 24.05, SLURM takes a preempted job that leaves early to have ended by itself, and never requeues it."""
    if not slurm_job.is_preempted():
        return False
    version = re.findall(r"\d+", slurm_job.site_setting("SLURM_VERSION"))
    return [int(part) for part in version[:2]] < [24, 5]


def supervise(arguments: list[str], tasks: int) -> Ending:
    """Run Python with these arguments on each task."""
    received: set[int] = set()
    signal.signal(signal.SIGUSR1, lambda number, _: received.add(number))
    _prepare_environment()
    starter = starters.choose(tasks, say)
    # From here on there is something to save, and this process must live until the ranks have done so.
    signal.signal(signal.SIGTERM, lambda number, _: received.add(number))
    program = [sys.executable, *arguments]
    print(shlex.join([*starter.command, *program]), flush=True)
    ranks, started = starter.start(program), time.monotonic()
    warned = terminated = False
    while ranks.poll() is None:
        if signal.SIGTERM in received and not terminated:
            starter.terminate(ranks)
            terminated = True
        if signal.SIGUSR1 in received and time.monotonic() - started > _STARTING_SECONDS:
            received.discard(signal.SIGUSR1)
            ranks.send_signal(signal.SIGUSR1)
            warned = True
        time.sleep(_POLL_SECONDS)
    finished = ranks.returncode == 0 and not warned
    if not finished and signal.SIGTERM not in received and _must_outlast_grace_time():
        say("The job is being preempted. It waits for the end of the grace time, so that SLURM can requeue it.")
        while signal.SIGTERM not in received:
            time.sleep(_POLL_SECONDS)
    return Ending(shell_status(ranks.returncode), terminated or warned)
