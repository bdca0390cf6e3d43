"""Sweeps on a real, throw-away SLURM."""

import json
import re

from tests.launchers.sweep.commands import GATED, report, sweep

FOLDER = "it's 100%a $x"


def test_a_sweep_with_a_requeue_and_a_kill_gives_the_table_of_an_undisturbed_one(cluster, tmp_path, monkeypatch):
    line = f"{GATED} --num-timesteps 1600 --checkpoint-every 0 --over seed=0,1"
    script = r"""
        sweep() { python -m launchers.sweep $LINE --log-dir "$FOLDER" --sbatch '--ntasks 1' "$@"; }
        touch slow
        sweep
        for seed in 0 1; do until_true '(($(cat "$FOLDER/seed=$seed/progress.csv" 2>/dev/null | wc -l) > 2))'; done
        SQUEUE_PARTITION=other sweep
        scontrol requeue 1_0
        kill -KILL "$(grep -oP '"process": \K\d+' "$FOLDER/seed=1/.lock")"
        until_true '[[ -z $(squeue --noheader --jobs 2) ]]'
        rm slow
        sweep --status
        sweep
        drain
        sweep --status
    """
    output = cluster(script, LINE=line, FOLDER=FOLDER, WITH_SLURM_CONF="MaxArraySize=1")
    assert re.findall(r"Submitted array (\d) with (\d)", output) == [("1", "1"), ("2", "1"), ("3", "1")]
    assert "2 running.\nThere is nothing to start" in output and "2 finished" in output
    assert re.search(r"seed=1 +failed .* It was killed", output)
    assert all("Resuming" in path.read_text() for path in (tmp_path / FOLDER).glob("seed=[01]/output.txt"))

    monkeypatch.chdir(tmp_path)
    sweep(f"{line} --log-dir calm")
    for flags in (
        ("--scores", "training", "--window", 9),
        ("--scores", "evaluation", "--import", "tests.launchers.sweep.gated"),
    ):
        assert report(FOLDER, *flags) == report("calm", *flags)


def test_a_script_that_saved_after_usr1_is_not_taken_for_finished(cluster, tmp_path):
    (tmp_path / "old.py").write_text(
        "import os, time\nfrom mpi4py import MPI\nfrom stable_baselines import A2C\n"
        "def dawdle(*_):\n    time.sleep(0.1 * os.path.exists('../../../slow'))\n"
        "A2C('MlpPolicy', 'CartPole-v1').learn(1000, callback=dawdle)\nopen('done', 'w')"
    )
    script = r"""
        sweep() { python -m launchers.sweep old.py --over n=1 --no-check --log-dir paper --sbatch "$@"; }
        touch slow
        sweep
        until_true 'grep -qs "total.: 1000" paper/n=1/.gauge.json'
        scancel --signal USR1 1_0
        drain
        sweep --status
        rm slow
        sweep
        drain
        sweep --status
    """
    output = cluster(script, BASELINES_COMPAT_MAX_REQUEUES="0")
    assert re.findall(r"n=1 +(\w+)", output) == ["stopped", "finished"] and (tmp_path / "paper/n=1/files/done").exists()
    assert json.loads((tmp_path / "paper/n=1/sweep.json").read_text())["format"] == 1


def test_slurm_is_told_how_many_runs_may_go_at_once(cluster):
    script = r"""
        python -m launchers.sweep $LINE --over seed=0,1,2 --at-once 2 --log-dir paper --sbatch '--hold --ntasks 1'
        scontrol show job 1
        scancel 1
    """
    assert "ArrayTaskThrottle=2" in cluster(script, LINE=GATED)


def test_as_many_runs_are_submitted_as_the_queue_takes_and_the_same_command_goes_on(cluster, tmp_path):
    (tmp_path / "old.py").touch()
    script = r"""
        sweep() { python -m launchers.sweep old.py --no-check --over n=0,1,2,3,4,5,6 --at-once 2 --log-dir paper "$@"; }
        sweep --sbatch=--hold || echo "status $?"
        sweep --sbatch=--hold || echo "status $?"
        sed -i s/MaxJobCount=5/MaxJobCount=9/ $SLURM_CONF
        scontrol reconfigure
        sweep --sbatch=--hold
        sweep --status
        squeue --noheader --format 'array %F waits for %E'
    """
    output = cluster(script, WITH_SLURM_CONF="MaxJobCount=5\nMaxArraySize=6")
    # SLURM 22.05 takes one job fewer than the limit.
    assert re.search("leaves [23] runs of 7 to submit", output) and re.findall(r"status (\d)", output) == ["1", "2"], (
        output
    )
    assert "7 queued" in output and output.count("waits for (null)") == 1 < output.count("waits for afterany"), output
    assert len(list(tmp_path.glob("paper/.sweep/array-*/*.out"))) == 7


def test_a_task_does_not_start_after_an_edit_that_came_while_it_was_queued(cluster, tmp_path):
    (tmp_path / "reward.py").touch()
    (tmp_path / "old.py").write_text("import argparse, reward\nargparse.ArgumentParser().parse_known_args()")
    script = r"""
        sweep() { python -m launchers.sweep old.py --over seed=0 --log-dir paper "$@"; }
        sweep --sbatch=--hold
        echo 'scale = 2' >reward.py
        scontrol release 1
        drain
        sweep --status
    """
    assert re.search(r"seed=0 +failed .* an edit of \S+/reward.py while this run waited", cluster(script))
