"""Training jobs on a real, throw-away SLURM of two nodes."""

import re

import pytest

from tests.helpers import ROOT, find_mpi, logs, run, srun_plugin

SMALL = "--num-envs 2 --n-steps 16 --noptepochs 1 --nminibatches 1 --num-timesteps 1920"
ATARI = f"{SMALL} --size 36"


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uninterrupted")
    run("-m", "launchers.run_atari", *ATARI.split(), "--log-dir", folder, ranks=2)
    return logs(folder)


def test_a_requeued_job_equals_an_uninterrupted_run(cluster, tmp_path, uninterrupted):
    mpi = find_mpi("mpich")
    # With more CPUs a rank would have more threads, which round differently.
    script = """
        sbatch --nodes 2 --ntasks-per-node 1 --mincpus 1 slurm/atari.sh $SMALL
        until_true '(($(cat runs/*/progress.csv 2>/dev/null | wc -l) > 10))'
        scontrol requeue 1
        drain
        state 1
    """
    output = cluster(script, SMALL=ATARI, **mpi.env)
    assert "srun --mpi=pmi2 --ntasks=2" in output
    assert "Stopped by SIGTERM" in output and "Resuming" in output and "COMPLETED" in output
    (folder,) = (tmp_path / "runs").iterdir()
    assert logs(folder) == uninterrupted


def test_the_time_limit_signal_requeues_a_bounded_number_of_times(cluster, tmp_path):
    # The signal is due two minutes before the limit, so SLURM sends it at its first check.
    script = """
        sbatch --ntasks 2 --cpus-per-task 4 --time 2 slurm/mujoco.sh $SMALL --num-timesteps 1e6 --workers 0
        said 1 1 Resuming
        scancel --signal USR1 1
        drain
        state 1
    """
    output = cluster(script, SMALL=SMALL, BASELINES_COMPAT_MAX_REQUEUES="1")
    assert output.count("Stopped by SIGUSR1") == 2 and "Not requeueing" in output and "COMPLETED" in output
    (folder,) = (tmp_path / "runs").iterdir()
    updates = [int(row["n_updates"]) for row in logs(folder)["progress.csv"]]
    assert updates == list(range(1, len(updates) + 1))


OLD_SCRIPT = """
import os, socket, time
import gym
from stable_baselines import A2C
from stable_baselines.common.vec_env import SubprocVecEnv

def make():
    print("An env on", socket.gethostname())
    return gym.make("CartPole-v1")

def dawdle(*_):
    if "SLURM_JOB_ID" in os.environ and "SLURM_RESTART_COUNT" not in os.environ:
        print("Learning")
        time.sleep(0.2)

if __name__ == "__main__":
    model = A2C("MlpPolicy", SubprocVecEnv([make] * 2), seed=0).learn(1000, callback=dawdle)
    print("Result", sum(float(abs(weights).sum()) for weights in model.get_parameters().values()))
"""


def test_an_old_script_is_spread_over_two_nodes_and_requeued(cluster, tmp_path):
    (tmp_path / "old.py").write_text(OLD_SCRIPT)
    script = """
        sbatch --nodes 2 slurm/script.sh old.py
        python -m baselines_compat old.py
        said 1 10 Learning
        scancel --batch --signal USR1 1
        drain
        state 1
    """
    output = cluster(script, **find_mpi("openmpi").env)
    assert "srun --mpi=pmix --ntasks=2" in output and output.count("An env on node2") == 2
    assert "Requeued job 1" in output and "COMPLETED" in output
    undisturbed, requeued = re.findall(r"Result (.*)", output)
    assert requeued == undisturbed and (tmp_path / "runs/old-job1").is_dir()


def test_an_array_runs_a_seed_in_each_folder_and_failures_are_not_requeued(cluster, tmp_path):
    script = r"""
        sbatch --array 1 --ntasks 1 --export PATH,PYTHONPATH slurm/robotics.sh \
            --num-envs 1 --num-timesteps 1 --seed 5 --log-dir "it's \"a\" \$run"
        sbatch --ntasks 2 slurm/atari.sh --env Nonsense
        drain
        scontrol show job | grep -E 'JobState|Restarts'
    """
    output = cluster(script)
    assert [path.parent.name for path in (tmp_path / 'it\'s "a" $run').glob("*/model.zip")] == ["seed6"], output
    assert output.count("JobState=FAILED") == 1 and output.count("Restarts=0") == 2


def test_a_launcher_has_eight_ranks_on_each_node_unless_told_otherwise(cluster):
    script = """
        export BASELINES_COMPAT_MPI=no-such-plugin  # The job prints its command, and starts nothing.
        for flags in '' '--nodes 2' '--cpus-per-task 4' '--ntasks 3' '--nodes 2 --ntasks-per-node 2 --mincpus 1'; do
            sbatch --quiet $flags slurm/atari.sh
        done
        drain
    """
    assert re.findall(r"--ntasks=(\d+)", cluster(script)) == ["8", "16", "2", "3", "4"]


def test_doctor_under_srun(cluster):
    script = """
        srun --nodes 2 --mpi=pmi2 python -m launchers.doctor
        ! srun --nodes 2 --mpi=none python -m launchers.doctor
    """
    output = cluster(script, **find_mpi("mpich").env)
    assert "rank 1: host node2" in output and "srun, which matches" in output and "All-reduce" in output
    assert output.count("or with srun --mpi=pmi2") == 1


def test_a_command_typed_into_a_step_of_several_tasks_runs_alone(cluster, tmp_path):
    (tmp_path / "join.py").write_text(
        "from baselines_compat.parallel import world\nprint(world.current().size, 'in all')"
    )
    # `script` lends srun the terminal that it needs.
    script = """
        terminal() { timeout 100 script --quiet --command "srun --ntasks 2 --mpi=$PLUGIN --pty $1" /dev/null; }
        echo 'python join.py; exit' | terminal 'bash --norc'
        terminal 'python join.py' </dev/null
    """
    assert re.findall(r"(\d) in all", cluster(script, PLUGIN=srun_plugin())) == ["1", "2"]


@pytest.mark.parametrize("name", ["atari", "script"])
def test_the_script_can_be_printed(name):
    assert run("-m", "launchers.slurm", "--script", name) == (ROOT / f"slurm/{name}.sh").read_text()
