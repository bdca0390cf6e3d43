"""The two waits that come before the ranks trade heartbeats: for MPI to start, and for all ranks to make a world."""

import faulthandler
import math
import time
from typing import Any

from baselines_compat.parallel import failure, timeouts
from baselines_compat.parallel.timeouts import Stopwatch

_ROLL_CALL = 32_171  # A tag that every MPI library allows, and that no script is likely to use.
_ANSWER_SECONDS = 3


def start_mpi(mpi: Any) -> None:
    # No thread of Python's runs during this call, so only a traceback can tell the user where the job stood.
    if (longest := timeouts.longest_wait(timeouts.timeout())) < math.inf:
        faulthandler.dump_traceback_later(longest, exit=True, file=2)  # A script's sys.stderr may be no file.
    try:
        _wait_for_every_rank_to_start_mpi(mpi)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _wait_for_every_rank_to_start_mpi(mpi: Any) -> None:
    mpi.Init_thread()


def meet(comm: Any) -> None:
    """Wait without spinning for ranks that are still starting."""
    request, waited = comm.Ibarrier(), Stopwatch()
    longest = timeouts.longest_wait(timeouts.timeout())
    while not request.Test():
        time.sleep(2e-4)
        if waited.read() > longest or comm.Iprobe(tag=_ROLL_CALL):
            failure.give_up(f"waited {longest:g} s for ranks {_missing(comm)} to join", timeouts.advice())


def _missing(comm: Any) -> list[int]:
    """Each rank that is waiting calls all others, and those that do not call are missing."""
    ranks = range(comm.Get_size())
    _calls = [comm.isend(None, rank, _ROLL_CALL) for rank in ranks]
    missing, deadline = list(ranks), time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.01)
        missing = [rank for rank in missing if not comm.Iprobe(rank, _ROLL_CALL)]
    if any(rank not in missing for rank in range(comm.Get_rank())):
        time.sleep(_ANSWER_SECONDS)  # The first of those present speaks for all.
    return missing
