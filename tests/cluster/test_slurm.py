"""Jobs on a real, throw-away SLURM of two nodes."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import PERMISSIVE, ROOT, find_mpi, logs, need, run

SMALL = "--num-envs 2 --n-steps 16 --noptepochs 1 --nminibatches 1 --num-timesteps 1600"
HELPERS = r"""
set -eu
updates() { cat runs/*/progress.csv 2>/dev/null | wc -l; }
state() { scontrol show job "$1" | grep -oP 'JobState=\K\w+'; }
until_true() { until eval "$1"; do ((SECONDS < 250)); sleep 0.05; done; }
# A requeued job would otherwise wait for minutes.
drain() {
    until [[ -z $(squeue --noheader) ]]; do
        ((SECONDS < 250))
        for job in $(squeue --noheader --states PD --format '%i %r' | awk '$2 == "BeginTime" {print $1}'); do
            scontrol update jobid="$job" StartTime=now || true
        done
        sleep 0.5
    done
}
"""


@pytest.fixture
def cluster(tmp_path):
    """Runs a shell script beside the cluster, and returns its output and the jobs'."""
    need(os.geteuid() == 0 and shutil.which("slurmctld", path=os.environ["PATH"] + ":/usr/sbin"), "root and SLURM")
    (tmp_path / "slurm").symlink_to(ROOT / "slurm")

    def run_script(script, **env):
        path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        env = {**os.environ, **PERMISSIVE, "PATH": path, "PYTHONPATH": str(ROOT), "SMALL": SMALL, **env}
        command = [ROOT / "tests/cluster/with-slurm", "bash", "-c", HELPERS + script]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        output = done.stdout + done.stderr + "".join(log.read_text() for log in sorted(tmp_path.glob("slurm-*.out")))
        assert done.returncode == 0, output
        return output

    return run_script


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uninterrupted")
    run("-m", "launchers.run_atari", *SMALL.split(), "--log-dir", folder, ranks=2)
    return logs(folder)


def test_a_requeued_job_equals_an_uninterrupted_run(cluster, tmp_path, mpi, uninterrupted):
    script = """
        sbatch --nodes 2 --ntasks-per-node 1 slurm/atari.sh $SMALL
        until_true '(($(updates) > 10))'
        scontrol requeue 1
        drain
        state 1
    """
    output = cluster(script, **mpi.env)
    assert f"srun --mpi={'pmi2' if mpi.env else 'pmix'}" in output
    assert "Stopped by SIGTERM" in output and "Resuming" in output and "COMPLETED" in output
    (folder,) = (tmp_path / "runs").iterdir()
    assert logs(folder) == uninterrupted


def test_the_time_limit_signal_requeues_a_bounded_number_of_times(cluster, tmp_path):
    # The signal is due two minutes before the limit, so SLURM sends it at its first check.
    script = """
        sbatch --nodes 2 --ntasks 2 --time 2 slurm/atari.sh $SMALL --num-timesteps 1e6
        until_true 'grep -qs Requeued slurm-1.out'
        until_true '[[ $(state 1) == PENDING ]]'
        scontrol update jobid=1 StartTime=now
        until_true 'grep -qs Resuming slurm-1.out'
        scancel --signal USR1 1
        drain
        state 1
    """
    output = cluster(script, BASELINES_COMPAT_MAX_REQUEUES="1")
    assert output.count("Stopped by SIGUSR1") == 2 and "Not requeueing" in output and "COMPLETED" in output
    (folder,) = (tmp_path / "runs").iterdir()
    updates = [int(row["n_updates"]) for row in logs(folder)["progress.csv"]]
    assert updates == list(range(1, len(updates) + 1))


def test_mpirun_can_start_the_ranks_and_a_cancelled_job_saves(cluster, mpi):
    script = """
        sbatch --nodes 2 --ntasks 2 slurm/atari.sh $SMALL --num-timesteps 1e6
        until_true '(($(updates) > 2))'
        scancel 1
        drain
        state 1
        ls runs/*/checkpoints | wc -l | sed 's/^/checkpoints: /'
    """
    output = cluster(script, BASELINES_COMPAT_MPI="mpirun", **mpi.env)
    assert "mpirun -n 2" in output and "CANCELLED" in output and "checkpoints: 2" in output


def test_an_array_runs_a_seed_in_each_folder_and_failures_are_not_requeued(cluster, tmp_path):
    script = r"""
        sbatch --array 0-1 --ntasks 1 slurm/atari.sh $SMALL --num-timesteps 1 --seed 5 --log-dir "it's \"a\" \$run"
        sbatch --ntasks 2 slurm/atari.sh --env Nonsense
        drain
        scontrol show job | grep -E 'JobState|Restarts'
    """
    output = cluster(script)
    assert sorted(path.parent.name for path in (tmp_path / 'it\'s "a" $run').glob("*/model.zip")) == ["seed5", "seed6"]
    assert output.count("JobState=FAILED") == 1 and output.count("Restarts=0") == 3


def test_doctor_under_srun(cluster):
    script = """
        srun --nodes 2 --mpi=pmi2 python -m launchers.doctor
        ! srun --nodes 2 --mpi=none python -m launchers.doctor
    """
    output = cluster(script, **find_mpi("mpich").env)
    assert "rank 1: host node2" in output and "srun, which matches" in output and "All-reduce" in output
    assert output.count("or with srun --mpi=pmi2") == 1


def test_the_script_can_be_printed():
    assert run("-m", "launchers.slurm", "--script", "atari") == (ROOT / "slurm/atari.sh").read_text()
