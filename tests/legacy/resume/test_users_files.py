"""A resume writes only into what the script has made."""

import os
import time

import pytest

from tests.legacy.resume.test_guards import COMMAND, write

SCRIPT = """
import os, shutil, gym
from stable_baselines import A2C

class Market(gym.Wrapper):
    def __init__(self, env, data):
        super().__init__(env)
        self.data = data

data = os.environ["DATA"]
# MORE
A2C("MlpPolicy", Market(gym.make("CartPole-v1"), data), seed=0).learn(10)
"""
YEAR = time.strftime("%Y")


@pytest.fixture
def folds(tmp_path):
    for age, name in enumerate(("fold1", "fold2")):
        (tmp_path / YEAR / name).mkdir(parents=True)
        for file in ("prices.csv", f"{name}.txt"):
            (tmp_path / YEAR / name / file).write_text(name)
            os.utime(tmp_path / YEAR / name / file, (1000 - age,) * 2)
    return tmp_path / YEAR


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_folder_that_the_job_did_not_make_gets_no_files(script, tmp_path, folds):
    script(write(tmp_path, "os.makedirs(data, exist_ok=True)", SCRIPT), *COMMAND, env={"DATA": f"{YEAR}/fold1"})
    refused = script(tmp_path, *COMMAND, env={"DATA": f"{YEAR}/fold2"}, status=2)
    assert f"'{YEAR}/fold1', and is now '{YEAR}/fold2'" in refused.err
    assert contents(folds / "fold2") == {"prices.csv": "fold2", "fold2.txt": "fold2"}


def test_a_file_that_is_open_for_updating_is_not_rewritten(script, tmp_path, folds):
    more = "data = [open(data + '/prices.csv', 'r+b'), open('own', 'w+b')]"
    for name in ("fold1", "fold2"):
        script(write(tmp_path, more, SCRIPT), *COMMAND, env={"DATA": str(folds / name)}, status=None)
    assert contents(folds / "fold1")["prices.csv"] == "fold1"
    assert contents(folds / "fold2")["prices.csv"] == "fold2"


def test_a_file_with_the_name_of_ours_is_not_replaced(script, tmp_path):
    (tmp_path / "script.zip").write_text("mine")
    assert "script.zip" in script(write(tmp_path), "--checkpoint-dir", ".", "old.py", status=2).err
    assert (tmp_path / "script.zip").read_text() == "mine"
