"""What a script is told, and what is kept from harm, where it cannot simply go on."""

import re
import zipfile

import pytest
from stable_baselines import DDPG, PPO1, TRPO

from baselines_compat.checkpoints.folder_lock import FolderLock
from baselines_compat.legacy.common.log_files import read_tb
from baselines_compat.support.errors import UserError
from baselines_compat.vec import spread
from tests.helpers import rows

SCRIPT = """
import atexit, itertools, os, sys, tempfile, time
import gym
import numpy as np
from stable_baselines import A2C, PPO2
from stable_baselines.bench import Monitor

started = time.time()
GAIN = 1.0


class Scale(gym.RewardWrapper):
    def __init__(self, env, factor):
        super().__init__(env)
        self.factor = factor
        self.scratch = tempfile.mkdtemp(dir=".")
        self.process = int(os.environ.get("PROCESS", 1))

    def reward(self, reward):
        return reward * self.factor * GAIN + 0 * started


env = Scale(Monitor(gym.make("CartPole-v1"), "train", allow_early_resets=False), float(os.environ.get("FACTOR", 1)))
# MORE
rate = float(os.environ.get("RATE", 0.001))
model = PPO2("MlpPolicy", env, n_steps=16, noptepochs=1, learning_rate=lambda left: left * rate, seed=0)
atexit.register(print, "at exit")
try:
    model.learn(int(os.environ.get("TOTAL", 160)))
except BaseException:
    print("caught")
finally:
    print("finally", sum(array.sum() for array in model.get_parameters().values()))
"""
HIDDEN = """
import sqlite3

def count_from(first):
    query = f"with recursive numbers(n) as (values ({first}) union all select n + 1 from numbers) select n from numbers"
    return sqlite3.connect(":memory:").execute(query)
"""
COUNTER = (
    HIDDEN
    + """
class Counter(gym.RewardWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.numbers = count_from(0)

    def reward(self, reward):
        return next(self.numbers)[0] % 5
"""
)
WITH_STATE = """
    def state_dict(self):
        self.numbers = count_from(number := next(self.numbers)[0])
        return {"number": number}

    def load_state_dict(self, state):
        self.numbers = count_from(state["number"])
"""
COMMAND = ("--checkpoint-dir", "state", "old.py")


def write(folder, more="", text=SCRIPT):
    folder.mkdir(exist_ok=True)
    (folder / "old.py").write_text(text.replace("# MORE", more))
    return folder


def stop(script, folder, *arguments):
    return script(folder, *COMMAND, *arguments, signal="SIGTERM", steps=90, status=143)


def test_a_stop_runs_no_later_line_and_writes_no_code(script, tmp_path):
    stopped = stop(script, write(tmp_path))
    assert stopped.out == "" and "Stopped by SIGTERM" in stopped.err
    entries = [name for path in tmp_path.glob("state/**/*.zip") for name in zipfile.ZipFile(path).namelist()]
    assert entries and all(name.endswith((".json", ".npy")) for name in entries)
    resumed = script(tmp_path, *COMMAND)
    assert "finally" in resumed.out
    assert re.fullmatch(
        r"baselines-compat: Resuming learn\(\) number 1 from its checkpoint at \d+ steps.\n", resumed.err
    )


def test_changed_settings_are_refused_by_name_and_nothing_is_lost(script, tmp_path):
    expected = script(write(tmp_path / "plain"), "old.py").out
    stop(script, write(tmp_path))
    episodes = rows(tmp_path / "train.monitor.csv")
    assert episodes
    changes = [
        ({"RATE": "0.01"}, SCRIPT, (), "learning_rate differs"),
        ({"TOTAL": "320"}, SCRIPT, (), "total_timesteps was 160, and is now 320"),
        ({"FACTOR": "2"}, SCRIPT, (), "Scale.factor was 1.0, and is now 2.0"),
        ({"PROCESS": "2"}, SCRIPT, (), "Scale.process was 1, and is now 2; $PROCESS has changed"),
        ({}, SCRIPT, ("--seed", "1"), "is now old.py --seed 1"),
        ({}, SCRIPT.replace("GAIN = 1.0", "GAIN = 3.0"), (), "GAIN was 1.0, and is now 3.0"),
        ({}, SCRIPT.replace("0 * started", "1 * started"), (), "a number in Scale.reward has been edited"),
        ({}, SCRIPT.replace("CartPole-v1", "CartPole-v0"), (), "'CartPole-v1', and is now 'CartPole-v0'"),
        ({}, SCRIPT.replace("# MORE", "env = gym.Wrapper(env)"), (), "was a Scale, and is now a Wrapper"),
        ({}, re.sub(r"PPO2\(.*\)", 'A2C("MlpPolicy", env, seed=0)', SCRIPT), (), "A2C"),
    ]
    for variables, text, arguments, complaint in changes:
        refused = script(write(tmp_path, text=text), *COMMAND, *arguments, env=variables, status=2)
        assert complaint in refused.err and refused.out == ""
        assert rows(tmp_path / "train.monitor.csv") == episodes
    write(tmp_path, text=SCRIPT.replace("rate = ", "1 / 0\nrate = "))
    assert "ZeroDivisionError" in script(tmp_path, *COMMAND, status=1).err
    assert rows(tmp_path / "train.monitor.csv") == episodes

    edited = script(write(tmp_path, "# A comment."), *COMMAND)
    assert "has been edited" in edited.err and edited.out == expected


def test_hidden_state_is_named_at_the_first_checkpoint_and_a_state_dict_mends_it(script, tmp_path):
    folder = write(tmp_path / "hidden", COUNTER + "env = Counter(env)")
    killed = script(folder, *COMMAND, signal="SIGKILL", steps=1, status=-9)
    assert "cannot restore Counter.numbers (Cursor" in killed.err and "load_state_dict" in killed.err
    stop(script, folder)
    assert "lacks Counter.numbers" in script(folder, *COMMAND, status=2).err
    assert "Not restored: Counter.numbers" in script(folder, "--accept-losses", *COMMAND).err

    folder = write(tmp_path / "mended", COUNTER + WITH_STATE + "env = Counter(env)")
    expected = script(folder, "old.py").out
    assert "cannot restore" not in stop(script, folder).err
    assert script(folder, *COMMAND).out == expected


def test_an_env_with_hidden_state_starts_a_new_episode(script, tmp_path):
    simulator = """
class Simulator(gym.Env):
    observation_space = gym.spaces.Box(0, 50, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self):
        self.clock = count_from(1)
        return np.zeros(1)

    def step(self, action):
        (now,) = next(self.clock)
        return np.full(1, now), 1.0, now == 40, {}

env = Monitor(Simulator(), "own", allow_early_resets=False)
"""
    assert "cannot restore Simulator.clock" in stop(script, write(tmp_path, HIDDEN + simulator)).err
    assert "The envs start new episodes" in script(tmp_path, *COMMAND).err
    assert {row["l"] for row in rows(tmp_path / "own.monitor.csv")} == {"40"}


def test_a_script_that_draws_its_seed_and_dates_its_logs_goes_on(script, tmp_path):
    text = SCRIPT.replace("seed=0", "seed=np.random.randint(2**30) + time.time_ns() % 2**30, tensorboard_log='board'")
    stop(script, write(tmp_path, text=text.replace('"train"', "f'logs-{time.time_ns()}/train'")))
    (log,) = tmp_path.glob("logs-*/*.csv")
    earlier = rows(log)
    assert "Resuming" in script(tmp_path, *COMMAND).err
    (later,) = map(rows, tmp_path.glob("logs-*/*.csv"))
    assert 0 < len(earlier) < len(later) and later[: len(earlier)] == earlier
    (board,) = (tmp_path / "board").iterdir()
    assert list(read_tb(board)["loss/value_loss"].dropna().index + 1) == list(range(16, 161, 16))


def test_an_unseeded_script_goes_on_after_an_edit_with_its_best_model(script, tmp_path):
    text = """
import os, time
from stable_baselines import A2C

folder = f"logs/{time.time_ns()}"
os.makedirs(folder)
model = A2C("MlpPolicy", "CartPole-v1")
model.learn(150, lambda *_: model.num_timesteps != 5 or model.save(folder + "/best"))
print(os.listdir(fodler))
"""
    stop(script, write(tmp_path, text=text))
    resumed = script(write(tmp_path, text=text.replace("fodler", "folder")), *COMMAND)
    assert resumed.out == "['best.zip']\n" and "may differ" not in resumed.err


def test_a_script_that_skips_what_it_has_saved_goes_as_at_first(script, tmp_path):
    text = """
import os
from stable_baselines import A2C
from stable_baselines.common import set_global_seeds

for run in range(2):
    if not os.path.exists(f"{run}.zip"):
        set_global_seeds(run)
        A2C("MlpPolicy", "CartPole-v1").learn(50).save(str(run))
"""
    stop(script, write(tmp_path, text=text))
    first = (tmp_path / "0.zip").read_bytes()
    assert "number 1 had finished" in script(tmp_path, *COMMAND).err
    assert (tmp_path / "0.zip").read_bytes() == first and (tmp_path / "1.zip").exists()


def test_a_damaged_checkpoint_gives_way_to_the_one_before(script, tmp_path):
    expected = script(write(tmp_path), "old.py").out
    stop(script, tmp_path)
    newest = max(tmp_path.glob("state/learn-1/*/envs-0.zip"))
    newest.write_bytes(newest.read_bytes()[:-99])
    resumed = script(tmp_path, *COMMAND)
    assert "Falling back" in resumed.err and resumed.out == expected


@pytest.mark.parametrize(
    ("more", "arguments", "complaint"),
    [
        ("", ("--checkpoint-every", "5", "old.py"), "needs --checkpoint-dir"),
        ("", ("--checkpoint-dir", "state", "--checkpoint-every", "nan", "old.py"), "nan is not"),
        ("", ("--checkpoint", "state", "old.py"), "unrecognized arguments: --checkpoint"),
        ("", ("--checkpoint-dir", "old.py/state", "old.py"), "cannot write to the folder"),
        ("import shutil; shutil.rmtree('state')", COMMAND, "has been deleted"),
    ],
)
def test_bad_options_are_refused(script, tmp_path, more, arguments, complaint):
    refused = script(write(tmp_path, more), *arguments, status=2)
    assert complaint in refused.err and refused.out == ""


@pytest.mark.parametrize("algorithm", [PPO1, TRPO, DDPG])
def test_an_algorithm_for_every_rank_is_not_spread(algorithm, monkeypatch):
    monkeypatch.setattr(spread, "_job", spread._Job(1, []))
    with pytest.raises(UserError, match=f"{algorithm.__name__}.*--every-rank"):
        algorithm("MlpPolicy", "Pendulum-v0").learn(1)


def test_two_jobs_cannot_share_a_folder(script, tmp_path):
    lock = FolderLock(write(tmp_path) / "state", "--flag")
    assert "is in use by process" in script(tmp_path, *COMMAND, status=2).err
    lock.release()
    assert not (tmp_path / "train.monitor.csv").exists()


def test_a_script_without_learn_is_told_and_keeps_its_own_arguments(script, tmp_path):
    write(tmp_path, text="import sys; print(sys.argv[1:])")
    done = script(tmp_path, "--checkpoint-dir=state", "old.py", "--spread", "--checkpoint-dir", "-m")
    assert done.out == "['--spread', '--checkpoint-dir', '-m']\n" and "saved nothing" in done.err
