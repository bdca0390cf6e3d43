"""Every fault ends the job with its cause, leaves nothing behind, and costs only time."""

import glob
import os
import shutil
import signal
import subprocess

import psutil
import pytest

from tests.helpers import find_mpi, finish, logs, need, rows, run, running, start, wait_until
from tests.launchers.test_algorithms import assert_same_run, in_turn

RUN = ("-m", "launchers.run_atari")
# Sticky actions, so that the state which ale-py does not save matters.
SMALL = "--env BreakoutNoFrameskip-v0 --num-envs 2 --n-steps 16 --noptepochs 1 --nminibatches 2".split()
SMALL += ["--size", 36, "--num-timesteps", 1440]
IN_WORKERS = ("--workers", 1, "--env-timeout", 10)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    run(*RUN, *SMALL, "--log-dir", folder, "--checkpoint-every", 0, "--save-every", 600, ranks=2)
    assert rows(folder / "1.monitor.csv")
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


class Victim:
    """A job of two ranks, started on `folder` and two updates further on."""

    def __init__(self, folder, mpi=None, every=0):
        progress = folder / "progress.csv"
        before = len(rows(progress)) if progress.exists() else 0
        self.trigger = folder.parent / "trigger"
        args = ("-m", "tests.launchers.faulty", *SMALL, "--log-dir", folder, "--checkpoint-every", every)
        env = {"TRIGGER": str(self.trigger)}
        self.job = start(*args, *IN_WORKERS, ranks=2, mpi=mpi, env=env, start_new_session=True)
        wait_until(lambda: self.job.poll() is not None or progress.exists() and len(rows(progress)) >= before + 2)
        self.family = psutil.Process(self.job.pid).children(recursive=True)
        self.ranks = [process for process in self.family if process.cmdline()[1] == "-m"]
        self.workers = [process for process in self.family if process.cmdline()[1] == "-c"]

    def end(self, status=None):
        output = finish(self.job, status, timeout=40)
        wait_until(lambda: not any(map(running, self.family)), timeout=20)
        self.trigger.unlink(missing_ok=True)
        return output


def test_kills(tmp_path, finished, mpi):
    folder = tmp_path / "run"
    victim = Victim(folder, mpi)
    victim.ranks[1].kill()
    victim.end()

    victim = Victim(folder, mpi)
    victim.workers[1].kill()
    assert "was killed by SIGKILL" in victim.end()

    victim = Victim(folder, mpi)
    victim.job.kill()
    victim.end()

    victim = Victim(folder, mpi)
    while not glob.glob("checkpoints/*/.*.partial", root_dir=folder):
        assert victim.job.poll() is None
    for rank in victim.ranks:
        rank.kill()
    victim.end()

    assert "Resuming" in run(*RUN, *SMALL, "--log-dir", folder, ranks=2, mpi=mpi)
    assert_same_run(folder, finished)
    assert not list(folder.glob("**/*.partial"))


def test_signals_save_before_the_exit(tmp_path, finished, mpi):
    folder = tmp_path / "run"

    def saved_all():
        return int(max(folder.glob("checkpoints/*/manifest.zip")).parent.name) == 32 * len(
            rows(folder / "progress.csv")
        )

    victim = Victim(folder, mpi, every=999)
    victim.ranks[1].send_signal(signal.SIGUSR1)
    assert "Stopped by SIGUSR1" in victim.end(0) and saved_all()

    victim = Victim(folder, mpi, every=999)
    for process in [*victim.ranks, *victim.workers] * 3:
        process.terminate()
    assert "Stopped by SIGTERM" in victim.end() and saved_all()

    victim = Victim(folder, mpi, every=999)
    os.killpg(victim.job.pid, signal.SIGINT)  # Ctrl-C, after which mpirun chooses the status.
    victim.job.wait(40)
    victim.end(victim.job.returncode)
    assert saved_all()

    run(*RUN, *SMALL, "--log-dir", folder, ranks=2, mpi=mpi)
    assert_same_run(folder, finished)


def test_a_nan_on_one_rank_is_told_once(tmp_path):
    victim = Victim(tmp_path / "run")
    victim.trigger.symlink_to("nan")
    output = victim.end(1)
    assert output.count("steps of training, gave a reward with the value nan") == 1 and "Traceback" not in output


def test_a_full_disk(tmp_path, finished):
    disk = tmp_path / "disk"
    disk.mkdir()
    need(subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4500k", "tmpfs", disk]).returncode == 0, "root")
    try:
        args = (*RUN, *SMALL, "--log-dir", disk, "--checkpoint-every", 0)
        output = run(*args, ranks=2, status=1)
        assert output.count("No space left on device") == 1 and "Traceback" not in output
        subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
        assert "Resuming from the checkpoint at 32 steps" in run(*args, ranks=2)
        assert_same_run(disk, finished)
    finally:
        subprocess.run(["umount", "--lazy", disk])


def test_two_live_jobs_cannot_share_a_folder(tmp_path):
    victim = Victim(tmp_path / "run", find_mpi("any"))
    for rank in victim.ranks:
        rank.suspend()
    try:
        assert "is in use by process" in run(*RUN, *SMALL, "--log-dir", tmp_path / "run", status=2)
    finally:
        for rank in victim.ranks:
            rank.kill()
    victim.end()


def test_what_a_finished_run_keeps_and_says(copy):
    assert sorted(path.name for path in copy.glob("*/*")) == [
        "000000001408",
        "000000001440",
        "1216.zip",
        "608.zip",
    ]
    command = ("run_atari", *SMALL, "--log-dir", copy)
    (same, same_status), (changed, changed_status) = in_turn(command, (*command, "--seed", 1, "--gamma", 0.9))
    assert same_status == 0 and "already finished" in same
    assert changed_status == 2 and "--seed was 0, and is now 1; --gamma was 0.99" in changed


def test_a_damaged_checkpoint_falls_back_aloud_but_never_to_the_start(copy, finished):
    os.truncate(copy / "checkpoints/000000001440/shared.zip", 10**5)
    assert "Falling back on 000000001408." in run(*RUN, *SMALL, "--log-dir", copy, ranks=2)
    assert_same_run(copy, finished)
    for path in copy.glob("checkpoints/*/shared.zip"):
        with open(path, "r+b") as file:
            file.seek(10**5)
            file.write(b"damage")
    assert "No checkpoint can be read" in run(*RUN, *SMALL, "--log-dir", copy, status=2)
    shutil.rmtree(copy / "checkpoints")
    assert "no checkpoint to continue from" in run(*RUN, *SMALL, "--log-dir", copy, status=2)
    assert logs(copy) == logs(finished)


def test_an_extension_on_another_rank_count_continues_the_same_episodes(copy, tmp_path):
    other = shutil.copytree(copy, tmp_path / "other")
    longer = (*RUN, *SMALL[:2], *SMALL[4:], "--num-timesteps", 1880)
    assert "Extending the run from 1,440 to 1,880" in run(*longer, "--log-dir", copy)
    run(*longer, "--log-dir", other, ranks=2)
    for name in ("0.monitor.csv", "1.monitor.csv"):
        assert rows(copy / name) == rows(other / name)
    output = run(*longer, "--num-timesteps", 1980, "--num-envs", 3, "--log-dir", copy)
    assert "Going from 2 to 3 envs" in output and rows(copy / "progress.csv")[-1]["total_timesteps"] == "1984"
