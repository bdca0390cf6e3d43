"""`--spread`: the script runs once, on rank 0, and the other ranks host the workers of its `SubprocVecEnv`s.

The job ends with the script, and has its exit status. A rank that dies ends it at once, and one that is silent for 6 s
is named and killed with the job. INT, TERM and USR1 reach rank 0 from any rank within a second.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from baselines_compat.parallel import cores, launch
from baselines_compat.support import notices
from baselines_compat.vec.process import Child, Process
from baselines_compat.vec.spread import no_mpi

if TYPE_CHECKING:
    from baselines_compat.vec.spread.remote import Host


class _Job:
    """The ranks, as rank 0 sees them. None stands for rank 0 itself."""

    def __init__(self, own_cores: int, hosts: Sequence[Host]) -> None:
        ranks = [(None, own_cores), *((host, host.cores) for host in hosts)]
        hosts_by_core = [host for core in range(max(n for _, n in ranks)) for host, n in ranks if core < n]
        self.core_count = len(hosts_by_core)
        # Each vector env goes on where the last one left off, so that small ones do not all land on the first ranks.
        self.hosts_by_core = itertools.cycle(hosts_by_core)
        self.has_workers = False


_job: _Job | None = None


def begin() -> None:
    """Returns only on rank 0, which from then on takes itself for a lone process."""
    global _job
    if launch.detect().size > 1:
        from baselines_compat.vec.spread import startup  # No worker needs all that this imports.

        own_cores, hosts = startup.meet()
        if hosts:  # Not every launcher tells the size, so only now is it certain.
            _job = _Job(own_cores, hosts)
            no_mpi.disarm()


def note_learning() -> None:
    """The script is about to learn, or has ended, and so should have made its workers."""
    if _job and not _job.has_workers:
        notices.say_once(
            "--spread has nothing to spread, so every rank but the first is idle: the script has made no "
            "SubprocVecEnv. Put its envs in one, or run it on one rank."
        )


def note_threads() -> None:
    """A model is about to learn with a thread for each of this process's cores."""
    if _job and (own := len(cores.affinity())) < len(cores.affinity(os.getppid())):
        notices.say_once(
            f"Rank 0 is bound to {own} of this node's cores. The network learns on no more, which is slower "
            "than an unspread run, and rounds differently. To lift that, give mpirun --bind-to none, or give sbatch "
            "more --cpus-per-task."
        )


def refuse_mpi(what: str) -> None:
    """`what` names something that expects a copy of the script on each rank."""
    if _job:
        no_mpi.refuse(what)


def core_count() -> int:
    """The cores that this process may fill with workers."""
    return _job.core_count if _job else cores.whole_cores(cores.core_share())


def is_on() -> bool:
    return _job is not None


def start_worker() -> Process:
    """A fresh worker, on the next rank in turn."""
    if _job:
        _job.has_workers = True
        if host := next(_job.hosts_by_core):
            return host.start_worker()
    return Child()


def keep_here(reason: str) -> None:
    """Some workers have to be forks, which cannot reach another rank."""
    if _job:
        _job.has_workers = True
        notices.say_once(f"--spread leaves these envs on rank 0. {reason}")


def _leave() -> None:
    # A fork keeps its workers to itself, since it can outlive the hosts.
    global _job
    _job = None


os.register_at_fork(after_in_child=_leave)
