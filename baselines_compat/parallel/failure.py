"""Ending every rank when one fails. The others would otherwise wait for it until the job's time is up."""

import contextlib
import functools
import os
import stat
import sys
import time
from types import TracebackType
from typing import NoReturn

from baselines_compat.parallel import launch
from baselines_compat.support import notices

_RANK_PID = os.getpid()  # A script's own fork is no rank.


def abort(status: int) -> NoReturn:
    """End this process now, with no clean-up, and the job's other ranks with it."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    if _has_joined() or _only_hydra_can_tell():
        # MPICH's mpirun drops output that it has not yet passed on, which may be the reason for the abort.
        # A rank's last notices also need two heartbeats to reach the user.
        time.sleep(1.5)
        if _has_joined():
            sys.modules["mpi4py.MPI"].COMM_WORLD.Abort(status)
        os.write(int(os.environ["PMI_FD"]), f"cmd=abort exitcode={status}\n".encode())
    os._exit(status)


def give_up(reason: str, advice: str = "", status: int = 1) -> NoReturn:
    notices.say(f"{reason}. Ending the job. {advice}".rstrip())
    abort(status)


def _has_joined() -> bool:
    """Whether this is one of several ranks, and has started MPI. At its exit it then waits for the others."""
    mpi = sys.modules.get("mpi4py.MPI")
    return mpi is not None and mpi.Is_initialized() and not mpi.Is_finalized() and mpi.COMM_WORLD.Get_size() > 1


def _only_hydra_can_tell() -> bool:
    """MPICH's mpirun overlooks the failure of a rank that has not started MPI, unless PMI's `abort` tells it."""
    mpi, started = sys.modules.get("mpi4py.MPI"), launch.detect()
    has_started = mpi is not None and mpi.Is_initialized()
    return started.launcher == "MPICH's mpirun" and started.size > 1 and not has_started and _owns_pmi_socket()


def _owns_pmi_socket() -> bool:
    """A program that a rank starts has the rank's variables too. The rank is the first Python below Hydra's proxy."""
    import psutil  # Every worker imports this module, and none needs psutil.

    with contextlib.suppress(KeyError, OSError, psutil.Error):
        for ancestor in psutil.Process().parents():
            if "python" in (program := os.path.basename(ancestor.exe())):
                break
            if "pmi_proxy" in program:
                return stat.S_ISSOCK(os.fstat(int(os.environ["PMI_FD"])).st_mode)
    return False


def end_other_ranks(reason: str, status: int) -> None:
    """Returns only if this process can simply exit, as no rank would be left waiting."""
    if os.getpid() == _RANK_PID and (_has_joined() or _only_hydra_can_tell()):
        give_up(f"rank {launch.rank()} {reason}", status=status)


@functools.cache
def end_other_ranks_on_error() -> None:
    """From now on, an exception that nobody catches ends the job."""
    report = sys.excepthook

    def report_and_end(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        end_other_ranks(f"failed with {kind.__name__}", 1)

    sys.excepthook = report_and_end
