"""Scripts whose workers are their own or another library's, and wait on pipes."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.legacy.resume.loops.scripts import COMMAND, steps_of

TOP = """
import hashlib, multiprocessing, os, random, signal, sys, time
import numpy as np

def train(step, processes):
    digest = ""
    for turn in TURNS:
        digest = hashlib.sha1(repr((digest, step(turn))).encode()).hexdigest()
        print("step", turn)
        if str(turn) == os.environ.get("AT"):
            pids = " ".join(str(process.pid) for process in processes)
            os.system(f"kill -{os.environ['STOP']} {pids} {os.getpid()}")
    print("result", digest)
"""
OWN = """
def receive(remote):
    return remote.recv()

def serve(remote, seed):
    time.sleep(0.3)
    random.seed(seed), np.random.seed(seed)
    total, began, log = 0, time.time(), open(f"worker{seed}.txt", "w")
    while True:
        action = receive(remote)
        total += action + random.random() + np.random.rand()
        print(total, file=log, flush=action == 29)
        remote.send((total, began > 0))

class Worker(multiprocessing.Process):
    def __init__(self, remote):
        super().__init__(daemon=True)
        self.remote, self.actions = remote, []
    def run(self):
        while (action := self.remote.recv()) is not None:
            self.actions.append(action)
            self.remote.send(sum(self.actions))

def step(turn):
    for remote in remotes:
        remote.send(turn)
    return [remote.recv() for remote in remotes]

if __name__ == "__main__":
    multiprocessing.set_start_method("METHOD")
    remotes, ends = zip(*[multiprocessing.Pipe() for _ in range(2)])
    processes = [multiprocessing.Process(target=serve, args=(ends[0], 0), daemon=True), Worker(ends[1])]
    for process in processes:
        process.start()
    try:
        train(step, processes)
    finally:
        [(process.terminate(), process.join()) for process in processes]
    assert [process.exitcode for process in processes] == [-signal.SIGTERM] * 2
"""
AHEAD = """
def step(turn):
    assert all(remote.poll(60) and multiprocessing.connection.wait([remote], 0) for remote in remotes)
    results = [remote.recv() for remote in remotes]
    assert not remotes[0].poll()
    [remote.send(turn) for remote in remotes]
    return results
"""
SB3 = """
if __name__ == "__main__":
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import SubprocVecEnv
    envs = make_vec_env("CartPole-v1", 1, seed=1, monitor_dir="logs", vec_env_cls=SubprocVecEnv)
    envs.reset()
    train(lambda turn: envs.step(np.array([turn % 5 > 0], int))[:3], envs.processes)
    envs.close()
"""


def script(folder, *arguments, env=(), status=0):
    """In a fresh interpreter. It returns only when the workers, which share its output, have ended too."""
    runner = [] if "resumable" in (folder / "old.py").read_text() else ["-m", "baselines_compat"]
    command, variables = [sys.executable, *runner, *arguments], os.environ | dict(env)
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return SimpleNamespace(out=done.stdout, err=done.stderr)


def write(folder, body, turns="range(30)"):
    folder.mkdir(exist_ok=True)
    (folder / "old.py").write_text(TOP.replace("TURNS", turns) + body)
    return folder


def check(tmp_path, body, stops, command=COMMAND, turns="range(30)"):
    calm, taken = script(write(tmp_path / "calm", body), "old.py"), []
    for at, stop, status in stops:
        stopped = script(write(tmp_path, body, turns), *command, env={"AT": str(at), "STOP": stop}, status=status)
        assert "cannot" not in stopped.err and "Nothing" not in stopped.err
        taken += steps_of(stopped.out)
    resumed = script(tmp_path, *command)
    assert taken + steps_of(resumed.out) == [*range(30)] and resumed.out.split()[-1] == calm.out.split()[-1]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_hand_written_workers_outlive_a_stop_and_resume(tmp_path, method):
    check(tmp_path, OWN.replace("METHOD", method), [(7, "TERM", 143), (19, "USR1", 0)])
    assert (tmp_path / "worker0.txt").read_text() == (tmp_path / "calm/worker0.txt").read_text()


@pytest.mark.parametrize("size", [1, 10**5])
def test_answers_may_be_outstanding_between_turns(tmp_path, size):
    body = OWN.replace("METHOD", "fork").replace("began > 0", f"np.full({size}, total)")
    body = body.replace("    try:", "    [remote.send(5) for remote in remotes]\n    try:")
    body = body.replace("if __name__", AHEAD + "if __name__")
    check(tmp_path, body, [(7, "TERM", 143), (19, "USR1", 0)])


def test_resumable_saves_workers_that_were_started_before_it(tmp_path):
    body = "from baselines_compat import resumable\n" + OWN.replace("METHOD", "fork")
    check(tmp_path, body, [(7, "TERM", 143)], ["old.py"], 'resumable(range(30), folder="state")')
    assert (tmp_path / "worker0.txt").read_text() == (tmp_path / "calm/worker0.txt").read_text()


def test_stable_baselines3s_workers_resume_with_their_monitors(tmp_path):
    check(tmp_path, SB3, [(17, "TERM", 143)])
    logs = [(folder / "logs/0.monitor.csv").read_text().splitlines()[2:] for folder in (tmp_path, tmp_path / "calm")]
    resumed, calm = ([row.split(",")[:2] for row in log] for log in logs)
    assert resumed == calm and len(calm) > 1


@pytest.mark.parametrize(
    "edit",
    [
        ("    while True:", "    for _ in range(99):"),
        ("receive(remote)\n        total", "time.sleep(0.01) or 1\n        total"),
    ],
    ids=["a hidden iterator", "it keeps sending"],
)
def test_a_worker_that_is_not_at_rest_is_an_actor(tmp_path, edit):
    body = (
        OWN.replace("METHOD", "fork").replace(*edit).replace("def step(turn):", "def step(turn):\n    time.sleep(0.1)")
    )
    stopped = script(write(tmp_path, body), *COMMAND, env={"AT": "28", "STOP": "TERM"}, status=143)
    assert "the process Process-1" in stopped.err and not list(tmp_path.glob("state/loop-*/*/*.zip"))


def test_a_script_that_answers_a_stop_can_join_its_workers(tmp_path):
    body = OWN.replace("METHOD", "fork").replace("(process.terminate(), process.join())", "process.join()")
    body = body.replace("    try:", "    signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))\n    try:")
    assert "saved" in script(write(tmp_path, body), *COMMAND, env={"AT": "7", "STOP": "TERM"}, status=7).err
