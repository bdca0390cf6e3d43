"""Sweeps whose runs take turns on this machine."""

import json
import os
import signal
from pathlib import Path

import pytest

from launchers.slurm.supervisor import Ending
from launchers.sweep.run import Run, Task
from launchers.sweep.status import of_ended
from tests.helpers import ROOT, finish, logs, start, wait_until
from tests.launchers.sweep.commands import GATED, report, sweep

SCRIPT = """
import argparse, json, os, sys
import gym
from stable_baselines import A2C
from stable_baselines.bench import Monitor

parser = argparse.ArgumentParser()
parser.add_argument("--random_seed", type=int, required=True)
parser.add_argument("--tag", default="plain")
parser.add_argument("--fast", action="store_true")
parser.add_argument("--log-dir")
args = parser.parse_args()
json.dump(vars(args), open("args.json", "w"))
os.makedirs(args.log_dir, exist_ok=True)
env = Monitor(gym.make("CartPole-v1"), args.log_dir)
A2C("MlpPolicy", env, seed=args.random_seed).learn(200).save("final")
"""


def test_the_same_command_resumes_what_stopped_or_failed_and_adds_what_is_new():
    line = f"{GATED} --num-timesteps 480 --log-dir paper --over seed=0"
    Path("slow").touch()
    first = start("-m", "launchers.sweep", *line.split())
    wait_until(Path("paper/seed=0/sweep.json").exists)
    wait_until(lambda: ":" in sweep("--status --log-dir paper").splitlines()[1])
    assert "running" in sweep(f"{line} --status") and "is in use by process" in sweep(line, status=2)
    first.send_signal(signal.SIGINT)
    assert "seed=0: stopped" in finish(first, 130)
    assert "It is unfinished" in report("paper", status=2)

    Path("slow").rename("broken")
    assert "1 run did not finish" in sweep(line, status=1)
    assert "the pole is broken" in sweep("--status --log-dir paper").splitlines()[1]

    Path("broken").unlink()
    assert "1 failed, 1 waiting" in sweep(f"{line} --over checkpoint-every=300,200")
    assert "Resuming" in Path("paper/seed=0/output.txt").read_text()
    assert logs("paper/seed=0") == logs("paper/seed=0_checkpoint-every=200") != {}
    assert "nothing to start" in sweep(line)

    sweep(line.replace("480", "560"))
    assert "seed=0 began with num_timesteps 480" in report("paper/seed=0", "--scores", "training")
    Path("paper/seed=0/model.zip").write_bytes(b"PK")
    assert "model.zip is damaged" in report("paper", "--episodes", 1, "--import", "tests.launchers.sweep.gated")
    assert "1 would be started" in sweep(line.replace("480", "560"), "--dry-run")


def test_an_old_script_is_swept_over_its_own_flags():
    Path("old.py").write_text(SCRIPT)
    tag, folder = "-a $(b) 'c'; ../d,e", Path("it's 100% $x")
    ours = ["--over", f'tag="{tag}"', "--log-dir", folder, "--", "--log-dir", "{folder}/logs"]
    assert "random-seed=x" in sweep("old.py --over random-seed=0,x", *ours, status=2) and not folder.exists()
    assert "2 waiting" in sweep("old.py --over random-seed=0,1 --over fast=true", *ours)
    given = [json.loads(path.read_text()) for path in sorted(folder.glob("*/files/args.json"))]
    assert [(args["random_seed"], args["tag"], args["fast"]) for args in given] == [(0, tag, True), (1, tag, True)]
    wider = sweep("old.py --over fast=true,false --over random_seed=0,1 --dry-run", *ours)
    assert "2 finished, 2 waiting" in wider

    assert "training" in report(folder) and "(2)" in report(folder)
    assert "evaluation" in report(folder, "--model", "final.zip", "--episodes", 1)


def test_a_scripts_runs_are_known_by_the_values_that_it_parsed(capfd):
    def write(path, rate):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(
            "import argparse, time\nparser = argparse.ArgumentParser()\n"
            f"parser.add_argument('--lr', type=float, default={rate})\n"
            "parser.add_argument('--name', default=str(time.time()))\nparser.add_argument('--seed', type=int)\n"
            "parser.add_argument('--dueling', type=bool)\nparser.parse_known_args()"
        )

    def states(line, status=0):
        return sweep(f"{line} --log-dir paper --dry-run", status=status).splitlines()

    write("first/old.py", rate=1)
    sweep("first/old.py --over seed=0 --log-dir paper")
    write("first/old.py", rate=2)
    write("second/old.py", rate=1)
    wider = states("first/old.py --over seed=0 --over lr=1,2 --accept-edits")
    assert [line.split()[0] for line in wider[:4:2]] == ["finished", "waiting"]
    write("first/old.py", rate=1)
    assert "script was" in states("second/old.py --over seed=0", status=2)[1]
    assert "is the same run as" in states("first/old.py --over dueling=true,false", status=2)[1]
    Path("first").rename("moved")
    assert "1 finished" in states("moved/old.py --over seed=0 --no-check")[-1]
    assert "--num_steps 5" in states("moved/old.py --over num_steps=5 --no-check")[1]
    assert "given both" in states("moved/old.py --over seed=1 --seed 2 --no-check", status=2)[0]
    assert "2 waiting" in states("moved/old.py --over sead=1,2")[-1] and "leaves --sead over" in capfd.readouterr().err


def test_a_script_without_a_parser_is_run_unchecked(capfd):
    Path("old.py").write_text("import sys, gym\ngym.make('CartPole-v1')\nsys.exit(int(sys.argv[2]))")
    assert "code=3: failed. Its status was 3" in sweep("old.py --over code=0,3 --log-dir paper", status=1)
    assert "unchecked" in capfd.readouterr().err
    assert "1 finished, 1 failed" in sweep("--status --log-dir paper")
    assert "old.py is a file here" in sweep("old.py --over code=0 --config old.py --log-dir new", status=2)
    Path("old.py").write_text("import no_such_module")
    assert "No module named" in sweep("old.py --over code=0 --log-dir new", status=2)


@pytest.mark.parametrize(
    ("code", "said", "standing"),
    [
        (
            143,
            "run_gym, rank 1: a bad value.\nsrun: error: node1: task 0: Terminated",
            ("failed", "run_gym, rank 1: a bad value."),
        ),
        (1, "run_gym: unexpected error.\nTraceback\n  x\nKeyError: 3\n-----\nMPI_ABORT", ("failed", "KeyError: 3")),
        (
            143,
            "slurmstepd: error: *** JOB 2 CANCELLED AT 9 DUE TO TIME LIMIT ***",
            ("stopped", "SLURM says TIME LIMIT."),
        ),
        (
            137,
            "slurmstepd: error: Detected 1 oom-kill event(s)",
            ("failed", "It was killed. SLURM says OUT_OF_MEMORY."),
        ),
        (
            143,
            "[2025-06-02T10:11:12.345] error: *** JOB 2 ON n1 CANCELLED AT 2025-06-02T10:11:12 DUE TO TIME LIMIT ***",
            ("stopped", "SLURM says TIME LIMIT."),
        ),
        (
            137,
            "[2025-06-02T10:11:12.345] error: Detected 1 oom_kill event in StepId=2.0. Some of the step tasks have",
            ("failed", "It was killed. SLURM says OUT_OF_MEMORY."),
        ),
        (
            143,
            "slurmstepd-n1: error: *** JOB 2 ON n1 CANCELLED AT 9 DUE TO NODE FAILURE, SEE SLURMCTLD LOG ***",
            ("stopped", "SLURM says NODE FAILURE."),
        ),
    ],
)
def test_the_cause_is_found_in_the_latest_jobs_output(code, said, standing):
    run = Run(Path(), Task("run_gym", {}, {"num_timesteps": 1}, [], "."))
    run.output.write_text("run_gym: an earlier job's error.\n")
    run.begin()
    run.output.write_text(f"{run.output.read_text()}{said}\n")
    run.end(Ending(code, was_terminated=False))
    assert of_ended(run) == standing


def test_the_first_format_of_a_record_opens():
    run = Run.open(ROOT / "tests/released/sweep-1")
    assert run.task.over == {"normalize": "true", "seed": "0"} and not run.is_finished()
    assert run.code() == {"envs/maze.py": "0f9cb727afd9"}
    assert run.command(1)[:-1] == "-m launchers.run_gym --num-timesteps 3000 --normalize --seed=0".split()


@pytest.mark.parametrize(
    ("flags", "visible", "given"),
    [
        ("--at-once 3", "4,GPU-b", ["4", "GPU-b", "4"]),
        ("--at-once 3", "0,1,2,3", ["0,3", "1", "2"]),
        ("--at-once 3 --device cuda:1", "0,1", ["0,1"] * 3),
    ],
)
def test_the_visible_gpus_are_dealt_out(monkeypatch, flags, visible, given):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(
        Run, "command", lambda *_, **__: ["-Ic", "import os; print(os.environ['CUDA_VISIBLE_DEVICES'])"]
    )
    Path("old.py").touch()
    sweep(f"old.py --no-check --over seed=0,1,2 --log-dir paper {flags}")
    assert [path.read_text().split()[-1] for path in sorted(Path("paper").glob("*/output.txt"))] == given


def test_a_run_gets_ctrl_c_once_and_as_itself():
    Path("old.py").write_text(
        "import time\ntry:\n    open('began', 'w')\n    time.sleep(100)\n"
        "except KeyboardInterrupt:\n    time.sleep(1)\n    open('saved', 'w')"
    )
    line = "old.py --no-check --over seed=0 --log-dir paper"
    command = start("-m", "launchers.sweep", *line.split(), start_new_session=True)
    wait_until(Path("paper/seed=0/files/began").exists)
    os.killpg(command.pid, signal.SIGINT)
    assert "seed=0: stopped" in finish(command, 130) and Path("paper/seed=0/files/saved").exists()
