"""Every wait for another rank has an end, and names that rank."""

import pytest

from tests.helpers import find_mpi, finish, run, start

# The limits are minutes or hours, so these scripts shorten them.
PRELUDE = """
import os, signal, sys, time
import gym
from baselines_compat.parallel import launch, library, heartbeats, startup, timeouts, world
heartbeats._MARGIN_SECONDS = startup._ANSWER_SECONDS = 1
# Thirty Pythons that start at once may reach MPI_Init far apart.
timeouts.longest_wait = lambda timeout: (5 if library.load().Is_initialized() else 60) * timeout
rank = launch.rank()
def nap(seconds):
    time.sleep(seconds)
class Tee:
    write, flush = sys.stderr.write, sys.stderr.flush
"""
JOINED = "ranks = world.current()\nif rank == {}: {}\nranks.any(False)\n"
FREEZE = "os.kill(os.getpid(), signal.SIGSTOP)"
FREEZES_ON_LEAVING = f"""
send = heartbeats.Heartbeats._send
heartbeats.Heartbeats._send = lambda self, beat: {FREEZE} if rank == 1 and beat.is_last else send(self, beat)
world.current()
"""
CASES = {
    "frozen": (JOINED.format(1, FREEZE), ["rank 1 on", "no sign of life", "raise BASELINES_COMPAT_TIMEOUT"]),
    "frozen leader": (JOINED.format(0, FREEZE), ["rank 0 on", "no sign of life"]),
    "ended": (JOINED.format(2, "sys.exit()"), ["waits for rank 2 on", "which has ended"]),
    "ended leader": (JOINED.format(0, "sys.exit(3)"), ["waits for rank 0 on", "which has ended"]),
    "busy for ever": (JOINED.format(1, "nap(99)"), ["over 1 s for rank 1 on", "5 s for rank 1 on", "busy with nap()"]),
    "never joins": ("from mpi4py import MPI\nnap(99) if rank == 1 else world.current()", ["for ranks [1] to join"]),
    "raises": ("from mpi4py import MPI\n1 / (rank - 1)\nMPI.COMM_WORLD.Barrier()", ["rank 1 failed with Zero"]),
    "raises with a tee": ("sys.stderr = Tee()\nworld.current()\n1 / (rank - 1)", ["rank 1 failed with Zero"]),
    "raises before MPI": ("1 / (rank - 1)\nworld.current()", ["ZeroDivisionError"]),
}


@pytest.mark.parametrize("family", ["openmpi", "mpich"])
def test_a_rank_that_does_not_come_is_named(family):
    options = {"ranks": 3, "mpi": find_mpi(family), "env": {"BASELINES_COMPAT_TIMEOUT": "1"}}
    # These mostly sleep, so they run at the same time.
    jobs = {name: start("-c", PRELUDE + code, **options) for name, (code, _) in CASES.items()}
    for name, job in jobs.items():
        output = finish(job, None, timeout=90)
        assert all(words in output for words in CASES[name][1]), f"{name}: {output}"


@pytest.mark.parametrize("family", ["openmpi", "mpich"])
def test_no_rank_finalises_while_another_may_yet_abort(family):
    """Open MPI 4's mpirun then hangs now and again."""
    script = PRELUDE + "import atexit; atexit.register(print, 'finalises', flush=True)" + FREEZES_ON_LEAVING
    job = start("-c", script, ranks=3, mpi=find_mpi(family), env={"BASELINES_COMPAT_TIMEOUT": "1"})
    output = finish(job, None, timeout=90)
    assert "rank 1 on" in output and "no sign of life" in output and "finalises" not in output, output


def test_only_a_rank_itself_tells_hydra_to_abort():
    script = """
import os, sys
os.system(sys.executable + " -c 'import gym; 1 / 0'")
print("outlived its helper", flush=True)
"""
    output = run("-c", script, ranks=2, mpi=find_mpi("mpich"))
    assert output.count("outlived its helper") == 2 and "ZeroDivisionError" in output and "Ending" not in output


def test_a_rank_below_a_shell_tells_hydra_to_abort():
    shell = """import os, sys; os.execlp("sh", "sh", "-c", '"$0" -c "$1"; exit $?', sys.executable, sys.argv[1])"""
    script = PRELUDE + "1 / rank\nnap(99)"
    assert "rank 0 failed with Zero" in finish(start("-c", shell, script, ranks=2, mpi=find_mpi("mpich")), None, 60)


def test_a_slow_rank_a_suspended_job_and_an_early_finish_are_no_faults(mpi):
    script = """
ranks = world.current()
timeouts.longest_wait = lambda timeout: 99
if rank == 1:
    nap(3)
ranks.any(False)
# SLURM suspends a job by stopping all of it. The ranks' clocks then jump.
real = time.monotonic
time.monotonic = lambda: real() + 1000
if rank == 1:
    nap(1.5)
    from mpi4py import MPI
    MPI.Finalize()
print("done")
"""
    output = run("-c", PRELUDE + script, ranks=2, mpi=mpi, env={"BASELINES_COMPAT_TIMEOUT": "2"})
    assert output.count("done") == 2
