"""`--spread` under real launchers, with scripts that load no torch."""

import contextlib
import json
import signal
import socket
import subprocess
import time

import psutil
import pytest

from baselines_compat.support.errors import UserError
from baselines_compat.vec.spread import link
from baselines_compat.vec.spread.hosting import Hosting
from baselines_compat.vec.spread.remote import Host
from baselines_compat.vec.spread.watchdog import BEAT_SECONDS, MISSED_BEATS
from tests.helpers import find_mpi, finish, running, start, wait_until

SPREAD = ("-m", "baselines_compat", "--spread")
HEAD = """
import functools, json, os, signal, sys, threading, time
import numpy as np
from baselines_compat.vec import SubprocVecEnv, WorkerError, spread
from tests.vec.toys import Echo, Fragile, Noisy

def ranks_of(env):
    return env._apply(lambda _: os.getppid(), None)
"""
# Says which processes are the ranks, then waits for the test.
WAITING = """
had = []
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
    signal.signal(number, lambda number, _: had.append(number))
env = SubprocVecEnv([Echo] * 2, workers=2)
print(json.dumps(ranks_of(env)), flush=True)
while not os.path.exists("go"):
    time.sleep(0.05)
print("had", sorted(had), "and reset", len(env.reset()), flush=True)
os._exit(143)
"""


@pytest.fixture
def launch(tmp_path):
    """Starts a script in a folder of its own. Whatever is left of its job is killed after the test."""
    started = []

    def launch(body, name="job", ranks=2, **options):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "script.py").write_text(HEAD + body)
        job = start(*SPREAD, folder / "script.py", ranks=ranks, cwd=folder, **options)
        job.folder, job.members = folder, []
        started.append(job)
        return job

    yield launch
    for job in started:
        for member in job.members:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        job.terminate()


def ready(job):
    """The two ranks of a job that runs WAITING."""
    ranks = [psutil.Process(pid) for pid in json.loads(job.stdout.readline())]
    job.members = [member for rank in ranks for member in (rank, *rank.children())]
    return ranks


def ended(job, status):
    output = finish(job, status, timeout=60)
    wait_until(lambda: not any(map(running, job.members)), timeout=10)
    return output


def test_a_spread_script_prints_what_it_does_alone(launch):
    body = """
import hashlib
from baselines_compat import logger, make_atari_env
from baselines_compat.parallel import world

os.mkdir("inner")
os.chdir("inner")
os.environ["SET_BY_SCRIPT"] = "yes"
open("local_module.py", "w").write("from tests.vec.toys import Noisy\\nclass Own(Noisy): pass")
sys.path.append(os.getcwd())
from local_module import Own

logger.configure("logs", [])
np.random.seed(3)
seeded = SubprocVecEnv([functools.partial(Own, seed) for seed in range(5)])
forked = SubprocVecEnv([lambda: Echo()] * 3, "fork")
for env in (seeded, make_atari_env("BreakoutNoFrameskip-v4", 3, 0)):
    steps = [env.reset(), *(env.step([1] * env.num_envs)[0] for _ in range(20))]
    print(hashlib.sha256(np.array(steps)).hexdigest())
print(forked._apply(lambda _: np.random.rand(), None), world.current().size, sorted(os.listdir("logs")))
print(seeded._apply(lambda _: (os.environ["SET_BY_SCRIPT"], os.path.basename(os.getcwd())), None))
print("ranks", len(set(ranks_of(seeded))), file=sys.stderr)
"""
    options = {"stderr": subprocess.PIPE, "env": {"BASELINES_COMPAT_WORKERS": "1"}}
    alone = launch(body, "alone", ranks=None, **options)
    options["env"] = {"BASELINES_COMPAT_WORKERS": "3"}
    (expected, quiet), (printed, notes) = alone.communicate(), launch(body, ranks=3, **options).communicate()
    assert printed == expected
    assert quiet == "ranks 1\n"
    assert "ranks 3" in notes
    assert "leaves these envs" not in notes


def test_failures_reach_the_script_and_its_status_is_the_jobs(launch, mpi):
    body = """
from baselines_compat import envs

class Closing(Fragile):
    def close(self):
        open(f"closed-{os.getpid()}", "w").close()

kept = [SubprocVecEnv([Closing]) for _ in range(2)]
assert len({ranks_of(env)[0] for env in kept}) == 2
lock = threading.Lock()
assert ranks_of(SubprocVecEnv([lambda: lock and Echo()] * 2)) == [os.getpid()] * 2
assert len(SubprocVecEnv([functools.partial(envs.make, "NChain-v0")] * 4).processes) == 2
env = SubprocVecEnv([Fragile] * 4, workers=2)
assert len(set(ranks_of(env))) == 2
try:
    env.step(np.array([0, 0, 0, 1]))
except KeyError as error:
    print(error.__cause__)
try:
    env.step(np.array([0, 0, 0, 2]))
except WorkerError as error:
    print(error)
sys.exit(5)
"""
    # With two cores for the node, each rank has one worker on any machine.
    job = launch(body, mpi=mpi, env={"SLURM_CPUS_ON_NODE": "2"})
    output = ended(job, 5)
    assert f"on {socket.gethostname()}:\nTraceback" in output
    assert 'raise KeyError("fragile")' in output
    assert f"envs 2 to 3 (rank 1 on {socket.gethostname()}) exited with status 7" in output
    assert "cannot pickle their functions (cannot pickle '_thread.lock' object)" in output
    assert "nothing to spread" not in output
    assert len(list(job.folder.glob("closed-*"))) == 2


def test_a_script_without_workers_or_with_mpi_is_told(launch):
    body = """
from mpi4py import MPI
for use in (lambda: spread.refuse_mpi("PPO1"), lambda: MPI.COMM_WORLD.Barrier()):
    try:
        use()
    except ValueError as error:
        print(error)
"""
    output = ended(launch(body), 0)
    assert "PPO1 needs a copy of the script on every rank" in output
    assert "The script uses MPI itself (MPI.COMM_WORLD)" in output
    assert output.count("the script has made no SubprocVecEnv") == 1


def test_a_host_is_reached_at_the_address_that_works_and_only_with_its_key():
    hosting = Hosting()
    server = link.Server(link.LOOPBACK, hosting.serve)
    addresses = ["127.0.0.2", link.LOOPBACK]
    with pytest.raises(UserError, match="cannot reach rank 1 .*ConnectionRefusedError.*AuthenticationError"):
        Host("rank 1", 1, addresses, server.port, b"another job's key").reach()
    assert not hasattr(hosting, "heartbeat_socket")
    with Host("rank 1", 1, addresses, server.port, server.key).reach() as line, hosting.heartbeat_socket:
        assert line.getsockname() == hosting.heartbeat_socket.getpeername()


def test_hosts_idle_ignore_strangers_and_pass_signals_on_once(launch, mpi):
    job = launch(WAITING, mpi=mpi)
    _, host = ready(job)
    listening = [line.laddr for line in host.net_connections("tcp4") if line.status == psutil.CONN_LISTEN]
    # MPICH's mpirun leaves a socket of its own to the ranks.
    (address,) = [address for address in listening if address.ip == "127.0.0.1"]
    before = sum(sum(member.cpu_times()[:2]) for member in (host, *host.children()))
    with socket.create_connection(address), socket.create_connection(address) as talker:
        talker.sendall(b"GET / HTTP/1.0\r\n\r\n")
        host.send_signal(signal.SIGUSR1)
        for member in job.members:
            member.send_signal(signal.SIGINT)
        time.sleep(4 * BEAT_SECONDS)
        assert sum(sum(member.cpu_times()[:2]) for member in (host, *host.children())) - before < 0.2
        (job.folder / "go").touch()
        assert f"had {[signal.SIGINT.value, signal.SIGUSR1.value]} and reset 2" in ended(job, 143)


def test_a_dead_or_frozen_rank_ends_the_job_but_a_pause_does_not(launch):
    """These jobs run side by side, since each must outlast the heartbeats."""
    seconds = BEAT_SECONDS * MISSED_BEATS + 1
    # This call holds the interpreter's lock, as a slow import or a long call into C does.
    busy = launch(f"import ctypes\nctypes.PyDLL(None).sleep({int(seconds)})\n", "busy")
    # MPICH's mpirun kills the other ranks of a dead one before they can name it.
    cases = {"paused": None, "dead": find_mpi("openmpi"), "frozen-0": None, "frozen-1": find_mpi("mpich")}
    jobs = {name: launch(WAITING, name, mpi=mpi) for name, mpi in cases.items()}
    ranks = {name: ready(job) for name, job in jobs.items()}
    for member in jobs["paused"].members:
        member.suspend()
    ranks["dead"][1].kill()
    ranks["frozen-0"][0].suspend()
    ranks["frozen-1"][1].suspend()
    time.sleep(seconds)
    for member in jobs["paused"].members:
        member.resume()
    time.sleep(2 * BEAT_SECONDS)
    (jobs["paused"].folder / "go").touch()
    host = socket.gethostname()
    assert f"rank 1 on {host} has died" in ended(jobs["dead"], None)
    assert f"rank 0 on {host} is frozen" in ended(jobs["frozen-0"], None)
    assert f"rank 1 on {host} is frozen" in ended(jobs["frozen-1"], None)
    assert "had [] and reset 2" in ended(jobs["paused"], 143)
    ended(busy, 0)


def test_what_a_script_sets_holds_on_other_ranks_or_keeps_its_envs_at_home(launch):
    work = """
    env = SubprocVecEnv([Echo] * 2)
    print(env.get_attr("level"), len(set(ranks_of(env))))
"""
    guarded = launch('Echo.level = 5\nif __name__ == "__main__":' + work, "guarded")
    assert ended(guarded, 0) == "[5, 5] 2\n"
    output = ended(launch("Echo.level = 5\nif True:" + work), 0)
    assert "[5, 5] 1\n" in output
    assert "leaves these envs on rank 0. Line 9 of" in output
