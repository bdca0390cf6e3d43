"""A loop refuses a changed setting by name, and goes on where something else differs."""

import shutil

import pytest

from tests.helpers import ROOT, rows, run
from tests.legacy.resume.test_guards import COMMAND, write

SCRIPT = """
import json, logging, os, subprocess
import helpers

GAIN, MODE = 2e9, "plain"

def main():
    rate, epsilon = float(os.environ.get("RATE", 0.0001)), float(os.environ.get("EPSILON", 1))
    config = json.load(open("config.json"))
    decay, total = 0.9, 0.0
    # No settings.
    address, shown, created = id(config), repr(main), logging.makeLogRecord({}).created
    spare = [os.open(".", os.O_RDONLY) for _ in os.listdir("spare")]
    descriptor = os.open(".", os.O_RDONLY)
    warm = int(subprocess.check_output(["date", "+%N"])) / 7
    device = os.environ.get("CUDA_VISIBLE_DEVICES")
    for turn in range(9):
        if turn == 3 and os.path.exists("stop"):
            os.kill(os.getpid(), 15)
        total += rate * GAIN * epsilon * config["scale"] * helpers.shape(turn) * len(MODE) + 0.25
        epsilon, decay, warm = epsilon * decay, decay * decay, warm * 0
    print(round(total, 2), plot())

def plot():
    return "ab"[1]

main()
"""
FILES = {"old.py": SCRIPT, "config.json": '{"scale": 3}', "helpers.py": "def shape(turn):\n    return turn % 4\n"}


@pytest.fixture(scope="module")
def stopped(script, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopped")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    (folder / "spare").mkdir()
    expected = script(folder, "old.py").out
    (folder / "stop").touch()
    script(folder, *COMMAND, status=143, env={"CUDA_VISIBLE_DEVICES": "0"})
    (folder / "stop").unlink()
    shutil.rmtree(folder / "__pycache__", ignore_errors=True)
    return folder, expected


def edit(folder, old, new):
    for name, text in FILES.items():
        (folder / name).write_text(text.replace(old, new))
    return folder


@pytest.mark.parametrize(
    ("old", "new", "variables", "complaint"),
    [
        ("2e9", "1.9e9", {}, "GAIN was 2000000000.0, and is now 1900000000.0"),
        ('"plain"', '"double"', {}, "MODE was 'plain', and is now 'double'"),
        ("= 0.9", "= 0.8", {}, "decay was 0.9, and is now 0.8"),
        ("+ 0.25", "+ -0.25", {}, "a number in main, at line 20, has been edited"),
        ("% 4", "% 5", {}, "a number in shape"),
        (": 3}", ": 4}", {}, "config differs; config.json has changed"),
        ("", "", {"RATE": "0.0005"}, "rate was 0.0001, and is now 0.0005"),
        ("", "", {"EPSILON": "0.5"}, "epsilon was 1.0, and is now 0.5"),
    ],
)
def test_a_changed_setting_is_refused_by_name(script, stopped, tmp_path, old, new, variables, complaint):
    folder = edit(shutil.copytree(stopped[0], tmp_path / "run"), old, new)
    refused = script(folder, *COMMAND, env=variables, status=2)
    assert complaint in refused.err and refused.out == ""


@pytest.mark.parametrize(
    ("old", "new"), [("", ""), ('"ab"[1]', '"abb"[2]'), ("[1]", "[-1]"), ("total, 2", "total, 3"), ("warm * 0", "0")]
)
def test_what_is_no_setting_may_differ_even_after_an_edit(script, stopped, tmp_path, old, new):
    folder = edit(shutil.copytree(stopped[0], tmp_path / "run"), old, new)
    (folder / "spare/one").touch()
    resumed = script(folder, *COMMAND, env={"CUDA_VISIBLE_DEVICES": "1"})
    assert float(resumed.out.split()[0]) == pytest.approx(float(stopped[1].split()[0]), abs=0.01)
    assert "Resuming" in resumed.err and ("has been edited" in resumed.err) == bool(old)


def test_a_difference_that_the_user_has_not_caused_is_told(script, tmp_path):
    text = """
import os
count = len(os.listdir("data"))
for turn in range(9):
    if turn == 3 and not count:
        os.kill(os.getpid(), 15)
"""
    (write(tmp_path, text=text) / "data").mkdir()
    script(tmp_path, *COMMAND, status=143)
    (tmp_path / "data/more").touch()
    assert "count was 0, and is now 1" in script(tmp_path, *COMMAND).err


def test_a_file_or_a_module_that_only_workers_read_is_a_setting_too(script, tmp_path):
    module = """
import gym
FEE = 0.5

class Costly(gym.RewardWrapper):
    def __init__(self):
        super().__init__(gym.make("CartPole-v1"))
        self.scale = 2 * int(open("scale.txt").read())

    def reward(self, reward):
        return reward * self.scale - FEE
"""
    text = """
from stable_baselines import A2C
from stable_baselines.common.vec_env import SubprocVecEnv

def make():
    from costly import Costly
    return Costly()

if __name__ == "__main__":
    A2C("MlpPolicy", SubprocVecEnv([make], "spawn")).learn(10)
"""
    (write(tmp_path, text=text) / "costly.py").write_text(module)
    (tmp_path / "scale.txt").write_text("3")
    script(tmp_path, *COMMAND)
    (tmp_path / "costly.py").write_text(module.replace("0.5", "0.25"))
    (tmp_path / "scale.txt").write_text("4")
    refusal = script(tmp_path, *COMMAND, status=2).err
    assert all(
        part in refusal for part in ("scale was 6, and is now 8", "FEE was 0.5", "scale.txt has", "costly.py has")
    )


def test_under_the_public_call_only_what_the_user_has_changed_is_refused(tmp_path):
    text = """
import os, time, baselines_compat
started, mode, total = time.time(), "plain", 0
for turn in baselines_compat.resumable(range(3), "started", "mode", "total", folder="state"):
    total += 2
    if turn == 0:
        os.kill(os.getpid(), 15)
print(totl)
"""
    run("old.py", cwd=write(tmp_path, text=text), status=143)
    refusal = run("old.py", cwd=write(tmp_path, text=text.replace("plain", "double")), status=2)
    assert "mode was 'plain'" in refusal and "started" not in refusal
    assert "6" in run("old.py", cwd=write(tmp_path, text=text.replace("totl", "total"))).splitlines()


def test_a_released_checkpoint_with_a_dated_folder_and_a_kept_time_goes_on(script, tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/script-1-dated", tmp_path / "run")
    resumed = script(folder, *COMMAND)
    assert "Resuming" in resumed.err and "Timed.folder was" in resumed.err and "Timed.started was" in resumed.err
    earlier, later = map(rows, sorted(folder.glob("logs-*/*.csv")))
    assert resumed.out == "100\n" and 0 < len(earlier) < len(later) and later[: len(earlier)] == earlier


def test_damaged_readings_are_not_taken_for_changed_settings(script, tmp_path):
    text = """
import os, time
folder = f"logs-{time.time_ns()}"
for turn in range(9):
    if turn == 3:
        os.kill(os.getpid(), 15)
"""
    script(write(tmp_path, text=text), *COMMAND, status=143)
    (tmp_path / "state/readings-0.zip").write_bytes(b"PK")
    assert "folder was 'logs-" in script(write(tmp_path, text=text + "print()"), *COMMAND).err
