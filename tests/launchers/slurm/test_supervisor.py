"""What all the batch scripts share, shown with `script.sh` and a script that only pretends to train."""

import os

import pytest

from baselines_compat.parallel import library
from baselines_compat.support.errors import UserError
from baselines_compat.training import requeue
from launchers.slurm import old_script, starters, supervisor
from tests.helpers import find_mpi

PREEMPTING = """
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=low Nodes=node2 PriorityTier=1 GraceTime=5
PartitionName=high Nodes=node2 PriorityTier=2
"""


def test_requeues_in_an_array_and_after_a_grace_time(cluster, tmp_path):
    # Both mostly wait, so they share a cluster. An array's last task has the id of the whole array.
    script = r"""
        sbatch --partition low slurm/script.sh pretend.py
        sbatch --array 0-1 --nodelist node1 --comment 'my note' \
            --export PATH,PYTHONPATH,BASELINES_COMPAT_MAX_REQUEUES=1 \
            slurm/script.sh --checkpoint-every=9 pretend.py --spread --checkpoint-dir "it's \"a\" \$b" ''
        for job in 1 2_0 2_1; do said $job 1 Running; done
        sbatch --partition high --ntasks 8 --wrap true
        scancel 2_0
        scontrol requeue 2_1
        for start in 2 3; do
            said 2_1 $start Running
            scancel --signal USR1 2_1
        done
        said 1 2 Running
        scancel 1
        drain
        echo "first: $(state 2_0) $(field Restarts 2_0), last: $(state 2_1) $(field Restarts 2_1)"
        scontrol show job 2_1
    """
    output = cluster(script, WITH_SLURM_CONF=PREEMPTING)
    assert (tmp_path / "slurm-1.out").read_text().count("Saved after SIGTERM") == 2
    # Only the task itself was requeued, and the requeue from outside did not count against its limit.
    assert "first: CANCELLED 0, last: COMPLETED 2" in output
    assert "Requeued job 2_1 (1 of at most 1" in output and "Not requeueing" in output and "Comment=my note " in output
    arguments = ["--spread", "--checkpoint-dir", 'it\'s "a" $b', ""]
    assert output.count(f"on 1 ranks with {arguments}, as task 1") == 3
    assert output.count("--checkpoint-dir runs/pretend-job2_1 --checkpoint-every 9 pretend.py") == 3


def test_ranks_have_time_to_save_after_term_however_they_were_started(cluster, tmp_path):
    # This cluster's scancel signals every process. With proctrack/cgroup, it reaches the batch script as --batch does.
    # Without its timeout, Open MPI 4 is as hasty as version 5.
    script = """
        submit() { sbatch --nodes 2 slurm/script.sh --every-rank pretend.py; }
        submit
        MPI4PY_LIBMPI=$MPICH submit
        export BASELINES_COMPAT_MPI=mpirun
        OMPI_MCA_odls_base_sigkill_timeout=0 submit
        MPI4PY_LIBMPI=$MPICH submit
        submit
        MPI4PY_LIBMPI=$MPICH submit
        for job in {1..6}; do said $job 1 'Running on 2 ranks'; done
        scancel --batch --signal TERM {1..4}
        scancel 5 6
        drain
    """
    mpich, open_mpi = find_mpi("mpich").env["MPI4PY_LIBMPI"], find_mpi("openmpi").env
    cluster(script, MPICH=mpich, WITH_SLURM_CONF="MpiDefault=pmix", **open_mpi)
    outputs = [(tmp_path / f"slurm-{job}.out").read_text() for job in range(1, 7)]
    starts = ["srun --mpi=pmix --ntasks=2", "srun --mpi=pmi2 --ntasks=2", *["mpirun -n 2"] * 4]
    for start, output in zip(starts, outputs, strict=True):
        assert start in output and "Saved after SIGTERM" in output, output
    # The site's default plugin is tried first, and does not fit this MPICH.
    assert "--mpi=pmix, for up to" in outputs[1] and "does not work here: srun started 2 processes" in outputs[1]


@pytest.fixture
def job(monkeypatch, tmp_path):
    """Puts this process in job 7, with a function that stands a shell script in for one of SLURM's commands."""
    path = f"{tmp_path}:{os.environ['PATH']}"
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    for name, value in {"PATH": path, "SLURM_JOB_ID": "7", requeue.MAX_REQUEUES: "2"}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "old.py").touch()

    def fake(command, body):
        (tmp_path / command).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / command).chmod(0o755)

    return fake


def test_a_hanging_srun_is_named_before_mpirun_takes_over(job, monkeypatch):
    job("srun", "exec sleep 100")
    job("scontrol", "echo 'MpiDefault    = cray_shasta'")
    monkeypatch.setattr(starters, "TRIAL_SECONDS", 0.1)
    monkeypatch.setattr(library, "name", lambda: "Open MPI 4")
    monkeypatch.setattr(library, "mpirun", lambda: "mpirun")
    said = []
    assert "mpirun" in starters.choose(2, said.append).command
    assert "--mpi=cray_shasta" in said[0] and "did not finish in 0.1 s" in said[1] and "--mpi=pmix" in said[2]


@pytest.mark.parametrize(("version", "waits"), [("23.11.9", True), ("24.05.0", False)])
def test_only_an_older_slurm_needs_a_preempted_job_to_wait(job, version, waits):
    job("scontrol", f"echo 'PreemptTime=2025-01-01T00:00:00\nSLURM_VERSION = {version}'")
    assert supervisor._must_outlast_grace_time() == waits
    assert "SLURM decides" in requeue.request("")


def test_requeues_stay_bounded_where_the_comment_cannot_be_changed(job, monkeypatch):
    job("scontrol", '[ "$1" != update ]')
    assert "Requeued job 7" in requeue.request("")
    monkeypatch.setenv("SLURM_RESTART_COUNT", "2")
    assert "Not requeueing" in requeue.request("")


@pytest.mark.parametrize(
    ("given", "tasks", "passed"),
    [
        ("old.py --every-rank", 2, "runs/old-job7 --spread old.py --every-rank"),
        ("--every-rank --checkpoint-dir=d old.py", 2, "d old.py"),
        ("--checkpoint-dir d -m old.main -m", 1, "d -m old.main -m"),
    ],
)
def test_the_script_runner_gets_its_options(job, given, tasks, passed):
    assert old_script.command(given.split(), tasks) == f"-m baselines_compat --checkpoint-dir {passed}".split()


def test_each_task_of_an_array_has_a_folder_inside_the_given_one(job, monkeypatch):
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "0")
    assert "d/task0" in old_script.command(["--checkpoint-dir", "d", "old.py"], 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "Name the script"),
        ("missing.py", "no script 'missing.py'"),
        ("--ntasks 2 old.py", "no option --ntasks"),
        ("--checkpoint-dir --every-rank old.py", "--checkpoint-dir needs a value"),
        ("--spread --every-rank old.py", "Choose one"),
        ("old.py", "runs/old-job7 is left from an earlier run"),
    ],
)
def test_bad_arguments_are_refused(job, given, message):
    os.makedirs("runs/old-job7")
    with pytest.raises(UserError, match=message):
        old_script.command(given.split(), 2)
