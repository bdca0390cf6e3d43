"""Runs from before and after an edit of the user's code are never taken for one experiment."""

import os
import sys
from pathlib import Path

import pytest

from baselines_compat.swept_run import code_record
from launchers.sweep.run import Run
from launchers.sweep.status import of_ended
from tests.launchers.sweep.commands import sweep

SCRIPT = """
import importlib, json, os, subprocess, sys
here = os.path.dirname(__file__)
importlib.import_module("reward")
json.load(open(here + "/settings.json"))
subprocess.run([sys.executable, here + "/child.py"], check=True)
scores = json.load(open(here + "/scores.json"))
json.dump(scores + [1], open(here + "/scores.json", "w"))
"""
PROJECT = {
    "train.py": SCRIPT,
    "reward.py": "",
    "child.py": "",
    "settings.json": "{}",
    "scores.json": "[]",
    "plot.py": "",
}
LINE = "baselines_compat/train.py --no-check --allow-overwrites --at-once 1 --log-dir paper"


def code_of(seed):
    return Run.open(Path(f"paper/seed={seed}")).code()


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "baselines_compat"  # As a clone may be called.
    folder.mkdir()
    for name, text in PROJECT.items():
        (folder / name).write_text(text)
    return folder


def test_an_edit_of_what_a_run_loaded_is_refused_until_it_is_undone_or_accepted(project):
    sweep(f"{LINE} --over seed=0")
    assert sorted(code_of(0)) == ["child.py", "reward.py", "settings.json", "train.py"]
    (project / "plot.py").write_text("edited")
    for name in code_of(0):
        (project / name).write_text(PROJECT[name] + "\n")
        assert f"seed=0: It ran before an edit of {project / name}." in sweep(f"{LINE} --over seed=0,1", status=2)
        (project / name).write_text(PROJECT[name])
    assert "1 finished, 1 waiting" in sweep(f"{LINE} --over seed=0,1 --dry-run")

    (project / "reward.py").write_text("scale = 2")
    sweep(f"{LINE} --over seed=1")
    assert [name for name in code_of(0) if code_of(0)[name] != code_of(1)[name]] == ["reward.py"]
    sweep(f"{LINE} --over seed=0,1 --accept-edits")
    assert code_of(0) == code_of(1) and "2 finished" in sweep(f"{LINE} --over seed=0,1")


def test_a_bug_that_left_no_result_is_simply_mended(project):
    (project / "reward.py").write_text("1 / 0")
    sweep(f"{LINE} --over seed=0", status=1)
    (project / "reward.py").write_text("1 / 10")
    sweep(f"{LINE} --over seed=0")
    assert code_of(0)["reward.py"] == code_record.digest(project / "reward.py")


def test_a_run_does_not_start_after_an_edit_that_came_while_it_waited():
    Path("reward.py").touch()
    Path("train.py").write_text(
        "import argparse, reward\nargparse.ArgumentParser().parse_known_args()\nopen(reward.__file__, 'a').write('#')"
    )
    sweep("train.py --over seed=0,1 --at-once 1 --log-dir paper", status=1)
    state, detail = of_ended(Run.open(Path("paper/seed=1")))
    assert state == "failed" and f"an edit of {os.path.abspath('reward.py')} while this run waited" in detail


def test_a_launchers_env_module_counts_too(monkeypatch):
    module = (
        "import gym\ngym.register('Own-v0', entry_point='gym.envs.classic_control:CartPoleEnv', max_episode_steps=%d)"
    )
    line = "run_gym --env own:Own-v0 --algo a2c --num-envs 1 --workers 0 --num-timesteps 10 --log-dir paper"
    monkeypatch.setattr(sys, "path", [os.getcwd(), *sys.path])
    Path("own.py").write_text(module % 5)
    sweep(f"{line} --over seed=0")
    assert list(code_of(0)) == ["own.py"]
    Path("own.py").write_text(module % 50)
    assert "own.py. Undo the edit" in sweep(f"{line} --over seed=0,1", status=2)


def test_a_file_that_changed_during_a_run_matches_neither_version():
    Path("record").write_text('["a.py", "1"]\n["b.py", "2"]\n["a.py", "3"]\n')
    assert code_record.read("record") == {"a.py": "1+3", "b.py": "2"}


@pytest.mark.parametrize("line", ['["c.p', '["c.py", 3]', '"ab"', "\0\0"])
def test_a_damaged_line_of_the_record_is_refused(line):
    Path("record").write_text(f'["a.py", "1"]\n{line}')
    with pytest.raises(ValueError, match="Line 2 of record is damaged"):
        code_record.read("record")
