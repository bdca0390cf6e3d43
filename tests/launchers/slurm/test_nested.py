"""Jobs that are submitted from inside others, and the ranks of a job with GPUs."""

import argparse
import re

import pytest

from baselines_compat.parallel import slurm_job
from baselines_compat.training import requeue
from launchers.slurm import tasks


def test_a_job_from_an_array_task_requeues_itself_and_not_its_parent(cluster, tmp_path):
    # The second child has a batch script of the user's own.
    script = r"""
        sbatch --array 7 --mem 100 --wrap "sbatch --output slurm-ours.out slurm/script.sh pretend.py
            BASELINES_COMPAT_MAX_REQUEUES=1 sbatch --output slurm-own.out --wrap 'exec python -u pretend.py'"
        said ours 1 Running
        said own 1 Running
        scancel --signal USR1 2
        scancel --batch --signal USR1 3
        said ours 1 equeue
        said own 1 equeue
        until_true '[[ $(field Restarts 2)$(field Restarts 3) == 11 ]]'
        echo "parent: $(state 1_7) $(field Restarts 1_7)"
    """
    output = cluster(script)
    assert "parent: COMPLETED 0" in output and "Requeued job 2 " in output and "Requeued job 3 " in output
    ours = (tmp_path / "slurm-ours.out").read_text()
    assert "runs/pretend-job2 pretend.py" in ours and "as task \n" in ours


def test_a_job_has_its_own_number_of_ranks(cluster, tmp_path):
    (tmp_path / "old.py").touch()
    # With that plugin, a job prints its command and starts nothing.
    script = r"""
        export BASELINES_COMPAT_MPI=no-such-plugin
        cat >submit <<'END'
            sbatch --output slurm-$1-default.out slurm/atari.sh
            sbatch --output slurm-$1-given.out --ntasks 1 slurm/atari.sh
            sbatch --output slurm-$1-per-node.out --nodes 2 --ntasks-per-node 3 slurm/atari.sh
            sbatch --output slurm-$1-script.out slurm/script.sh old.py
END
        srun --ntasks 1 bash submit a &
        salloc --ntasks-per-node 4 bash submit b &
        salloc --ntasks 4 python -m launchers.sweep old.py --over n=1 --no-check --log-dir paper --sbatch
        wait
        drain
    """
    assert re.findall(r"^srun .*--ntasks=(\d+)", cluster(script), re.MULTILINE) == ["8", "1", "6", "1"] * 2
    assert "--ntasks=1 " in (tmp_path / "paper/n=1/output.txt").read_text()


def test_ranks_start_though_a_rank_submitted_them_and_each_gpu_gets_one(cluster, tmp_path, mpi):
    (tmp_path / "where.sh").write_text("#!/bin/sh\nexec python -m launchers.slurm where\n")
    (tmp_path / "sitecustomize.py").write_text(f"import launchers\nlaunchers.__path__.append({str(tmp_path)!r})")
    (tmp_path / "where.py").write_text(
        "import os, socket\nfrom baselines_compat.parallel import world\n"
        "size = world.current().size\n"
        "print(f'{socket.gethostname()} has {os.environ[\"SLURM_CPUS_ON_NODE\"]} CPUs, of {size} ranks\\n', end='')"
    )
    script = """
        export CUDA_VISIBLE_DEVICES=0,1 PYTHONPATH=$PYTHONPATH:$PWD
        srun --mpi=pmix --cpus-per-task 2 sbatch --nodes 2 --mincpus 8 where.sh
        BASELINES_COMPAT_MPI=mpirun sbatch --nodes 2 --mincpus 8 where.sh
        drain
    """
    output = cluster(script, **mpi.env)
    assert sorted(re.findall(r"node(\d) has 8 CPUs, of 4 ranks", output)) == list("11112222"), output
    assert "does not work" not in output


def test_a_job_that_is_no_array_task_keeps_its_seed(monkeypatch):
    monkeypatch.setattr("os.environ", {"SLURM_JOB_ID": "9", slurm_job.VERIFIED: "8", requeue.ARRAY_TASK: "7"})
    requeue.apply_array_task(args := argparse.Namespace(seed=1, log_dir="run"))
    assert (args.seed, args.log_dir) == (1, "run")


@pytest.mark.parametrize(
    ("variables", "flags", "ranks"),
    [
        ("SLURM_GPUS_ON_NODE=1 CUDA_VISIBLE_DEVICES=0", "", 1),
        ("SLURM_GPUS_ON_NODE=2 SLURM_JOB_NUM_NODES=2", "", 4),
        ("SLURM_GPUS_ON_NODE=3", "", 2),
        ("SLURM_GPUS_ON_NODE=3", "--num-envs=6", 3),
        ("SLURM_GPUS_ON_NODE=4 SLURM_CPUS_PER_TASK=4", "", 2),
        ("SLURM_GPUS_ON_NODE=2", "--device cuda:1", 1),
        ("SLURM_GPUS_ON_NODE=1", "--device cpu", 8),
        ("SLURM_GPUS_ON_NODE=1 SLURM_NTASKS=4", "", 4),
        ("SLURM_GPUS_ON_NODE=1 SLURM_NTASKS_PER_NODE=2", "", 2),
        ("CUDA_VISIBLE_DEVICES=NoDevFiles", "", 8),
    ],
)
def test_a_launcher_has_a_rank_for_each_gpu_unless_told_otherwise(monkeypatch, variables, flags, ranks):
    monkeypatch.setattr("os.environ", {"SLURM_CPUS_ON_NODE": "8"} | dict(pair.split("=") for pair in variables.split()))
    tasks.default_to_one_per_gpu(flags.split())
    assert tasks.count(tasks.RANKS_PER_NODE) == ranks
