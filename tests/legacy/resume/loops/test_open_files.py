"""Files that a loop opens, closes and hands on, under the runner and with the public call."""

import gzip

from baselines_compat.logs.monitor_rows import read_monitor
from tests.helpers import rows, run

TOP = """
import csv, gzip, logging, os, signal, sys, time
from pathlib import Path

def pause(turn):
    time.sleep(0.02)
    if str(turn) == os.environ.get("AT"):
        os.kill(os.getpid(), signal.Signals[os.environ["STOP"]])
"""
INSIDE = """
table = zipped = None
logging.getLogger("own").addHandler(logging.FileHandler("logged", "w", delay=True))
out = open("out", "w")
for turn in range(90):
    if turn == 3:
        table = open("table.csv", "w", newline="")
        writer = csv.DictWriter(table, ["turn"])
        writer.writeheader()
        zipped = gzip.open("rows.gz", "wt")
    if turn % 20 == 10:
        out.close()
        out = open("out", "a", buffering=1)
    if table:
        writer.writerow({"turn": turn})
        print(turn, file=zipped)
        logging.getLogger("own").error(turn)
    print(turn, file=out)
    with open("each", "a") as each:
        print(turn, file=each)
    pause(turn)
print(each.closed, each.name, file=out)
for file in (table, zipped, out):
    file.close()
"""
LATE = """
held = open("held", "w")
print("top", file=held, flush=True)
from baselines_compat import resumable
Path("table").write_text(f"header\\n")
print("top", file=open("more", "a"))
for turn in resumable(range(90), folder="state", every=0.1):
    print(turn, file=held)
    for name in ("table", "more"):
        print(turn, file=open(name, "a"))
    pause(turn)
held.close()
"""
MONITORS = """
import gym
from stable_baselines.bench import Monitor
from stable_baselines.common.vec_env import SubprocVecEnv

def make(seed):
    def made():
        env = Monitor(gym.make("CartPole-v1"), "logs/all")
        env.seed(seed)
        return env
    return made

if __name__ == "__main__":
    os.makedirs("logs")
    envs = SubprocVecEnv([make(0), make(1)], "spawn")
    envs.reset()
    for turn in range(90):
        envs.step([0, 1])
        pause(turn)
    envs.close()
"""
RANKS = """
from mpi4py import MPI
from baselines_compat import resumable
rank = MPI.COMM_WORLD.Get_rank()
if rank == 0:
    os.makedirs("logs")
MPI.COMM_WORLD.Barrier()
own = open(f"logs/{rank}", "w")
for turn in resumable(range(90), "own"):
    print(turn, file=own)
    print(rank, turn, file=open("logs/both", "a"))
    pause(turn)
own.close()
"""
COMMAND = ("--checkpoint-dir", "state", "--checkpoint-every", "0.1", "old.py")
STOPS = [({"AT": "25", "STOP": "SIGTERM"}, 143), ({"AT": "72", "STOP": "SIGKILL"}, -9), ({}, 0)]


def lines(first=0):
    return [str(turn) for turn in range(first, 90)]


def disturb(script, folder, text):
    (folder / "old.py").write_text(TOP + text)
    return "".join(script(folder, *COMMAND, env=env, status=status).err for env, status in STOPS)


def test_files_that_are_opened_within_the_loop(script, tmp_path):
    assert disturb(script, tmp_path, INSIDE).count("Resuming") == 2
    assert (tmp_path / "out").read_text().split() == [*lines(), "True", "each"]
    assert (tmp_path / "each").read_text().split() == lines()
    assert (tmp_path / "table.csv").read_bytes().decode() == "\r\n".join(["turn", *lines(3), ""])
    assert gzip.decompress((tmp_path / "rows.gz").read_bytes()).decode().split() == lines(3)
    assert (tmp_path / "logged").read_text().split() == lines(3)


def test_files_that_are_emptied_before_the_public_call(tmp_path):
    (tmp_path / "old.py").write_text(TOP + LATE)
    said = "".join(run("old.py", cwd=tmp_path, env=env, status=status) for env, status in STOPS)
    assert said.count("Resuming") == 2 and "else" not in said and "edited" not in said
    for name, first in {"held": "top", "table": "header", "more": "top"}.items():
        assert (tmp_path / name).read_text().split() == [first, *lines()]


def test_monitors_that_share_a_path_in_workers(script, tmp_path):
    def episodes(folder):
        return sorted([row["l"] for row in rows(path)] for path in (folder / "logs").iterdir())

    assert disturb(script, tmp_path, MONITORS).count("Resuming") == 2
    for path in (tmp_path / "logs").iterdir():
        times = [row["t"] for row in read_monitor(path)[1]]
        assert times == sorted(times)
    script(tmp_path / "calm", tmp_path / "old.py")
    assert episodes(tmp_path) == episodes(tmp_path / "calm") and len(episodes(tmp_path)) == 2


def test_ranks_with_files_of_their_own_and_one_in_common(tmp_path):
    (tmp_path / "old.py").write_text(TOP + RANKS)
    for env, status in STOPS[1:]:
        said = run("-m", "baselines_compat", *COMMAND, ranks=2, cwd=tmp_path, env=env, status=None if status else 0)
    assert "Resuming" in said and "else" not in said
    assert [(tmp_path / "logs" / rank).read_text().split() for rank in "01"] == [lines()] * 2
    both = (tmp_path / "logs/both").read_text().splitlines()
    assert sorted(both) == sorted(f"{rank} {turn}" for rank in "01" for turn in lines())
