"""People edit, move, delete and half copy the folders of launchers and of scripts."""

import os
import shutil

import pytest

from baselines_compat.checkpoints import format_1
from tests.helpers import ROOT, logs, rows
from tests.logs.edits import EDITS, KEEP_THE_VALUES, save

# It runs the code in MEDDLE after 100 steps of its envs.
MEDDLING = """
import itertools, os, shutil
from pathlib import Path
from baselines_compat.training.trainer import Trainer

def meddling(self, step, on_step=Trainer._on_step, count=itertools.count()):
    if next(count) == 100:
        exec(os.environ.get("MEDDLE", ""))
    on_step(self, step)

Trainer._on_step = meddling
"""
LAUNCHER = MEDDLING + "import runpy; runpy.run_module('launchers.run_gym', run_name='__main__')"
FLAGS = "--algo dqn --num-envs 2 --workers 0 --hidden-size 8 --batch-size 4 --learning-starts 300 --report-every 64"
SCRIPT = f"""{MEDDLING}
import gym
from stable_baselines import A2C, logger
from stable_baselines.bench import Monitor

logger.configure("logs", ["csv"])
A2C("MlpPolicy", Monitor(gym.make("CartPole-v1"), "logs/0"), n_steps=20, seed=0, verbose=1).learn(400, log_interval=2)
"""
STALE_SAVES = """
for at, log in enumerate(sorted(Path().glob("*/*.csv"))):
    stale = b"\\xef\\xbb\\xbf" + b"".join(log.read_bytes().splitlines(True)[:-1]).replace(b",", b";")
    if at % 2:
        log.unlink()
    log.write_bytes(stale)
"""


@pytest.fixture(scope="module")
def launch(script):
    def run(folder, name="run", meddle="", **options):
        (folder / "job.py").write_text(LAUNCHER)
        arguments = f"job.py {FLAGS} --num-timesteps 600 --log-dir {name}".split()
        done = script(folder, *arguments, env={"MEDDLE": meddle}, **options)
        return done.out + done.err

    return run


@pytest.fixture(scope="module")
def old(script):
    def run(folder, name="state", meddle="", **options):
        (folder / "old.py").write_text(SCRIPT)
        flags = ["--checkpoint-dir", name] if name else []
        return script(folder, *flags, "old.py", env={"MEDDLE": meddle}, **options).err

    return run


@pytest.fixture(scope="module")
def whole(launch, old, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    launch(folder)
    old(folder)
    return folder


@pytest.fixture(scope="module")
def stopped(launch, tmp_path_factory):
    """A run with two checkpoints, and with rows and columns that came after them."""
    folder = tmp_path_factory.mktemp("stopped")
    launch(folder, signal="SIGTERM", steps=80, status=143)
    launch(folder, signal="SIGKILL", steps=150, status=-9)
    return folder / "run"


def assert_same_run(folder, whole):
    assert logs(folder) == logs(whole / "run")
    assert (folder / "model.zip").read_bytes() == (whole / "run/model.zip").read_bytes()


@pytest.mark.parametrize("edits", [("semicolons", "title", "sorted"), ("rounded", "deleted row", "a note")])
def test_logs_that_were_edited_between_jobs_are_kept_aside_and_rebuilt(launch, stopped, whole, tmp_path, edits):
    run = shutil.copytree(stopped, tmp_path / "run")
    paths = [run / name for name in ("progress.csv", "0.monitor.csv", "1.monitor.csv")]
    saved = [save(path, EDITS[edit](path.read_bytes().decode())) for path, edit in zip(paths, edits, strict=True)]
    assert launch(tmp_path).count("The changed file is") == 3
    assert [path.with_suffix(".csv.edited-1").read_bytes() for path in paths] == saved
    assert_same_run(run, whole)


def test_logs_that_are_saved_during_a_run_lose_no_row(launch, whole, tmp_path):
    assert launch(tmp_path, meddle=STALE_SAVES).count("The changed file is") == 3
    assert_same_run(tmp_path / "run", whole)


@pytest.mark.parametrize(
    ("lost", "said"),
    [
        ([], "Resuming"),
        (["run.json", "*.csv", "model.zip"], "rebuilt from the checkpoint"),
        (["checkpoints/*/*.copy"], "Resuming"),
        (["checkpoints/replay/*"], "Falling back"),
    ],
)
def test_half_a_copy_goes_on(launch, stopped, whole, tmp_path, lost, said):
    run = shutil.copytree(stopped, tmp_path / "run")
    for at, path in enumerate(path for pattern in lost for path in sorted(run.glob(pattern))):
        path.unlink() if at % 2 else os.truncate(path, path.stat().st_size // 8)
    output = launch(tmp_path)
    assert said in output and not list(run.glob("*.csv.edited*"))
    assert_same_run(run, whole)


def test_a_finished_run_gets_its_model_and_logs_back_or_is_refused(launch, whole, tmp_path):
    run = shutil.copytree(whole / "run", tmp_path / "run")
    os.truncate(run / "model.zip", 100)
    (run / "0.monitor.csv").unlink()
    assert launch(tmp_path).count("is rebuilt") == 2
    assert_same_run(run, whole)
    for path in run.glob("**/1.monitor.csv*"):
        os.truncate(path, 10)
    assert "1.monitor.csv and its copy" in launch(tmp_path, status=2)
    assert rows(run / "progress.csv") == rows(whole / "run/progress.csv")


@pytest.mark.parametrize("how", ["shutil.rmtree('run')", "os.rename('run', 'run-moved')"])
def test_a_job_that_loses_its_folder_saves_elsewhere_and_ends(launch, whole, tmp_path, how):
    output = launch(tmp_path, meddle=f"{how}; os.mkdir('run')", status=1)
    (rescued,) = tmp_path.glob("run-*")
    assert f"--log-dir {rescued}" in output and not list((tmp_path / "run").iterdir())
    assert "Resuming from the checkpoint at 256" in launch(tmp_path, rescued)
    assert_same_run(rescued, whole)


@pytest.mark.parametrize("edit", KEEP_THE_VALUES)
def test_logs_without_copies_are_read_as_people_saved_them(tmp_path, edit):
    released = {path.name: path.read_bytes() for path in (ROOT / "tests/released/3/dqn").glob("*.csv")}
    for name, content in released.items():
        save(tmp_path / name, EDITS[edit](content.decode()))
    monitor = b"".join(released["0.monitor.csv"].splitlines(True)[:7])
    checkpoint = {"timesteps": 100, "logs": {"progress.csv": 1, "0.monitor.csv": len(monitor)}}
    recovered, _ = format_1.logs(checkpoint, tmp_path)
    assert recovered["0.monitor.csv"] == monitor
    (tmp_path / "progress.csv").write_bytes(recovered["progress.csv"])
    assert rows(tmp_path / "progress.csv") == rows(ROOT / "tests/released/3/dqn/progress.csv")[:1]


def test_a_script_loses_no_row_to_saves_during_and_between_its_jobs(old, whole, tmp_path):
    said = old(tmp_path, meddle=STALE_SAVES, signal="SIGTERM", steps=150, status=143)
    assert said.count("The changed file is") == 2
    progress = tmp_path / "logs/progress.csv"
    saved = save(progress, EDITS["rounded"](progress.read_text()))
    assert old(tmp_path).count("The changed file is") == 1
    assert logs(tmp_path / "logs") == logs(whole / "logs")
    assert (tmp_path / "logs/progress.csv.edited-2").read_bytes() == saved


def test_a_script_that_loses_its_checkpoints_saves_elsewhere_and_ends(old, whole, tmp_path):
    said = old(tmp_path, meddle="shutil.rmtree('state'); os.mkdir('state')", status=1)
    (rescued,) = tmp_path.glob("state-rescued-*")
    assert f"--checkpoint-dir {rescued}" in said and not list((tmp_path / "state").iterdir())
    assert "Resuming" in old(tmp_path, rescued)
    assert logs(tmp_path / "logs") == logs(whole / "logs")


def test_a_script_whose_checkpoints_are_moved_goes_on_from_there(old, whole, tmp_path):
    assert "has been moved" in old(tmp_path, meddle="os.system('mv state moved')", status=1)
    said = old(tmp_path, "moved")
    assert "Resuming" in said and "restored" not in said and "else" not in said
    assert logs(tmp_path / "logs") == logs(whole / "logs")


def test_a_copy_of_a_script_keeps_its_own_logs_when_it_is_refused(script, whole, tmp_path):
    copy = shutil.copytree(whole, tmp_path / "copy")
    script(copy, "--checkpoint-dir", "state", "old.py", "--other", status=2)
    assert logs(copy / "logs") == logs(whole / "logs") and rows(copy / "logs/0.monitor.csv")
