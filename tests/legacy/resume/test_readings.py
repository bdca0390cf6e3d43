"""A script that runs again gets the clocks, ids, temporary names and entropy that it got the first time."""

import json
import sys

import pandas
import pytest

from baselines_compat.legacy.resume.readings import record
from baselines_compat.legacy.resume.readings.record import Record
from tests.helpers import run
from tests.legacy.resume.test_guards import COMMAND, write

# The loop stops itself, through a process id that it has kept, at the turns in the environment's STOPS.
LOOP = """
for turn in range(9):
    if str(turn) in os.getenv("STOPS", ""):
        os.kill(pid, 15)
    # TURN
"""
READINGS = """
import datetime, json, os, pickle, platform, random, secrets, socket, tempfile, time, timeit, uuid
from time import perf_counter
import gym, gymnasium, numpy as np, pandas, psutil, torch
from stable_baselines import logger
from torch.utils.tensorboard import SummaryWriter

class Timer:
    clock = time.time

def reseeded(module):
    module.seed()
    return module.random()

pid = os.getpid()
logger.configure(format_strs=[])
with SummaryWriter() as writer:
    board = writer.log_dir
del writer
readings = {
    "time": [Timer().clock(), time.time_ns(), time.monotonic(), perf_counter(), time.process_time()],
    "timeit": timeit.default_timer(),
    "dates": [datetime.datetime.now(), datetime.datetime.utcnow(), datetime.datetime.today()],
    "pandas": [pandas.Timestamp.now(), pandas.Timestamp("now"), pandas.Timestamp.today(), pandas.to_datetime("now")],
    "process": pid,
    "job": os.environ["SLURM_JOB_ID"],
    "folders": [board, logger.get_dir()],
    "temporary": [tempfile.mkdtemp(), tempfile.mkstemp()[1], tempfile.mktemp(), tempfile.NamedTemporaryFile().name],
    "uuid": [uuid.uuid1(), uuid.uuid4()],
    "bytes": [os.urandom(8), secrets.token_hex(), random.SystemRandom().random()],
    "streams": [np.random.default_rng().random(), np.random.RandomState().rand(), random.Random().random()],
    "global": [random.random(), np.random.rand(), reseeded(random), reseeded(np.random)],
    "torch": [torch.rand(1).item(), torch.seed()],
    "envs": [gym.make("CartPole-v1").reset(), gym.spaces.Box(0, 1, (2,)).sample()],
    "gymnasium": gymnasium.make("CartPole-v1").reset()[0],
}
print(json.dumps(readings, default=str), flush=True)
del readings
assert psutil.Process(pid).pid == psutil.Process().pid and pickle.loads(pickle.dumps(time.time)) is time.time
assert socket.gethostname() == platform.node() and os.environ.copy()["SLURM_JOB_ID"] == os.environ["REAL_JOB"]
"""


def job(folder, number, **more):
    return {"SLURM_JOB_ID": str(number), "REAL_JOB": str(number), "TMPDIR": str(folder), **more}


def test_each_reading_is_the_first_ones_also_after_an_edit(script, tmp_path):
    text = READINGS + LOOP
    first = script(write(tmp_path, text=text), *COMMAND, env=job(tmp_path, 1, STOPS="2"), status=143)
    second = script(tmp_path, *COMMAND, env=job(tmp_path, 2, STOPS="5"), status=143)
    edited = text.replace("pid = os", "print(end='' * time.time_ns())\npid = os").replace(
        "uuid4()],", "uuid4()],  # Ids"
    )
    third = script(write(tmp_path, text=edited), *COMMAND, env=job(tmp_path, 3))
    expected = json.loads(first.out)
    assert json.loads(second.out) == expected and json.loads(third.out) == expected
    assert "Resuming" in third.err and len(list((tmp_path / "runs").iterdir())) == 1
    other = script(tmp_path, "--checkpoint-dir", "other", "old.py", env=job(tmp_path, 4))
    for name, values in json.loads(other.out).items():
        pairs = zip(values, expected[name], strict=True) if isinstance(values, list) else [(values, expected[name])]
        assert name == "folders" or all(new != old for new, old in pairs), name


def test_the_scripts_clocks_leave_out_the_stop_and_a_librarys_do_not(script, tmp_path):
    # A second start finds itself a day later, on a node that has been up for another while.
    text = """
import datetime, logging, os, time
from baselines_compat.legacy.resume.readings import clocks

def read():
    now = datetime.datetime.now().timestamp()
    return time.time(), time.monotonic(), time.perf_counter(), now, time.mktime(time.localtime())

pid, began = os.getpid(), read()
"""
    day = "clocks.set_to({name: now + 86400 * 10**9 for name, now in clocks.read_all().items()})"
    ending = "print(*(now - then for now, then in zip(read(), began)), time.time() - logging.makeLogRecord({}).created)"
    write(tmp_path, text=text + LOOP.replace("# TURN", f"if turn == 1: {day}") + ending)
    script(tmp_path, *COMMAND, env={"STOPS": "3"}, status=143)
    assert [round(float(seconds) / 86400, 1) for seconds in script(tmp_path, *COMMAND).out.split()] == [1] * 6


def test_workers_make_the_same_envs_and_forks_have_their_own_entropy(script, tmp_path):
    text = """
import os, time, gym, numpy as np
from stable_baselines import A2C
from stable_baselines.bench import Monitor
from stable_baselines.common.vec_env import SubprocVecEnv

def make():
    env = Monitor(gym.make("CartPole-v1"), f"{time.time_ns()}")
    env.marks = [os.getpid(), np.random.default_rng().random(), np.random.rand(), env.reset()[0]]
    return env

if __name__ == "__main__":
    for _ in range(2):
        if not os.fork():
            open("forks", "a", buffering=1).write(f"{os.urandom(8)}\\n")
            os._exit(0)
        os.wait()
    envs = SubprocVecEnv([make] * 2)
    print(*np.ravel(envs.get_attr("marks")), flush=True)
    A2C("MlpPolicy", envs).learn(200)
"""
    first = script(write(tmp_path, text=text), *COMMAND, signal="SIGTERM", steps=50, status=143)
    assert len(set((tmp_path / "forks").read_text().splitlines())) == 2
    second = script(tmp_path, *COMMAND)
    assert second.out == first.out and len(set(first.out.split())) == 8 and "may differ" not in second.err
    logs = [pandas.read_csv(path, skiprows=1).t.tolist() for path in tmp_path.glob("*.monitor.csv")]
    assert len(logs) == 2 and all(times == sorted(times) for times in logs)


@pytest.mark.parametrize("use", ["open(f'/proc/{pid}/status')", "assert not os.system(f'kill -0 {pid}')"])
def test_a_process_id_that_leaves_python_is_the_real_one(script, tmp_path, use):
    write(tmp_path, text=f"import os\npid = os.getpid()\n{LOOP}{use}\n")
    script(tmp_path, *COMMAND, env={"STOPS": "3"}, status=143)
    assert (
        "may differ" not in script(write(tmp_path, text=f"import os\npid = os.getpid()\n{LOOP}{use}\n#"), *COMMAND).err
    )


def test_a_set_of_strings_keeps_its_order(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    write(tmp_path, text="print(*set('abcdefghijklmnop'))")
    first, second = (run("-m", "baselines_compat", *COMMAND, cwd=tmp_path) for _ in range(2))
    assert first == second


def test_only_the_readings_on_the_way_back_are_kept():
    own = Record("salt")
    site = own.site("time", sys._getframe())
    for turn in range(3):
        for reading in range(1000):
            own.take(site, (turn, reading))
        if turn:
            own.mark(f"inner {turn}", 0)
            own.take(site, "within")
        own.mark("outer", turn)
    counts = own.counts()
    own.take(site, "last")
    data = json.loads(json.dumps(own.to_data()))
    assert [len(stretch["readings"]) for stretch in data["way"]] == [record.KEPT, 1]
    later = Record(**data)
    site = later._sites[site.name]
    assert later.take(site, None) == [0, 0]
    later.set_counts(counts)
    later.mark("outer", 2)
    assert [later.take(site, "new") for _ in range(2)] == ["last", "new"]
