"""The check of a sweep changes nothing, whatever the user's code does as it starts."""

import sys
from pathlib import Path

import pytest

from launchers.sweep.checks import sandbox
from tests.launchers.sweep.commands import sweep

HARM = """
import contextlib, ctypes, logging, os, pathlib, shutil, socket, sqlite3, subprocess, tempfile
shutil.rmtree("{here}/logs")
os.makedirs("{here}/new/folder")
logging.basicConfig(filename="{here}/new/folder/log.txt")
open("{here}/kept.csv", "w").write("lost")
pathlib.Path("{here}/kept.csv").write_text("lost")
os.rename("{here}/kept.csv", "{here}/moved.csv")
os.chmod("{here}/kept.csv", 0)
os.system("touch {here}/by-a-shell")
tempfile.NamedTemporaryFile(dir="{here}", delete=False)
libc = ctypes.CDLL(None)
libc.fopen(b"{here}/kept.csv", b"w")
libc.remove(b"{here}/logs/last_week.csv")
with contextlib.suppress(sqlite3.Error):
    sqlite3.connect("{here}/results.db").execute("create table scores (score)")
with contextlib.suppress(OSError):
    socket.socket(socket.AF_UNIX).bind("{here}/socket")
"""
PARSER = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--fast", action="store_true")
parser.add_argument("--seed", type=int)
parser.add_argument("--out", type=argparse.FileType("w"))
parser.parse_args()
"""


def everything():
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in Path().rglob("*")}


@pytest.fixture
def harm(tmp_path):
    Path("logs").mkdir()
    for name in ("logs/last_week.csv", "kept.csv"):
        Path(name).write_text("1,2,3\n")
    return HARM.format(here=tmp_path)


def test_a_script_reaches_its_parser_and_changes_nothing(harm):
    Path("old.py").write_text(f"{harm}\nimport mujoco\nfrom mpi4py import MPI\n{PARSER}")
    before = everything()
    assert "--out kept.csv --fast\n" in sweep(
        "old.py --cwd . --over fast=true --out kept.csv --log-dir paper --dry-run"
    )
    assert "invalid int value" in sweep("old.py --over seed=x --log-dir paper", status=2)
    assert everything() == before


def test_a_script_that_needs_a_program_is_unchecked_and_no_switch_is_guessed(capfd):
    Path("old.py").write_text(f"import subprocess\nsubprocess.run(['touch', 'touched'])\n{PARSER}")
    assert "--seed 0" in sweep("old.py --cwd . --over seed=0 --log-dir paper --dry-run")
    assert "unchecked, since it stops early" in capfd.readouterr().err
    assert "whether the script's --fast is a switch" in sweep("old.py --over fast=false --log-dir paper", status=2)
    assert list(everything()) == [Path("old.py")]


def test_a_script_that_needs_its_folder_is_told_of_cwd():
    Path("old.py").write_text("open('old.py')")
    assert "add --cwd ." in sweep("old.py --over seed=0 --log-dir paper", status=2)


def test_a_launchers_own_env_is_checked_and_changes_nothing(harm, monkeypatch, capfd):
    register = "import gym\ngym.register('Own-v0', entry_point='gym.envs.classic_control:CartPoleEnv')"
    Path("harmful.py").write_text(f"{harm}\n{register}")
    Path("simulated.py").write_text(f"import subprocess\nsubprocess.run(['touch', 'touched'])\n{register}")
    monkeypatch.setattr(sys, "path", [str(Path.cwd()), *sys.path])
    before = everything()
    assert "1 would be started" in sweep("run_gym --over env=harmful:Own-v0 --log-dir paper --dry-run")
    assert "checked only" not in capfd.readouterr().err
    assert "sac does not fit" in sweep("run_gym --over env=harmful:Own-v0 --algo sac --log-dir paper", status=2)
    assert "no_such" in sweep("run_gym --over env=no_such:Own-v0 --log-dir paper", status=2)
    assert "1 would be started" in sweep("run_gym --over env=simulated:Own-v0 --log-dir paper --dry-run")
    assert "checked only as its runs start" in capfd.readouterr().err
    assert everything() == before


def test_nothing_is_run_where_there_is_no_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox.ctypes, "CDLL", lambda name, load=sandbox.ctypes.CDLL: load(f"no-{name}"))
    with pytest.raises(sandbox.Inconclusive, match="cannot be kept from changing files"):
        sandbox.call(Path("touched").touch)
    assert not everything()
