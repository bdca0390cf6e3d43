"""A folder's episodes are all of one run, and in order, however many writers and jobs it has had."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from baselines_compat import envs
from baselines_compat.envs.spaces import Discrete
from baselines_compat.logs import writers
from baselines_compat.logs.curves import curves_of
from baselines_compat.logs.monitor import Monitor
from baselines_compat.logs.results import LoadMonitorResultsError, load_results
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv
from tests.helpers import run

RANKS = """
import sys
from baselines_compat.parallel import launch
from tests.logs.test_one_run import DummyVecEnv, train
train(DummyVecEnv, [int(sys.argv[1]) + 10 * launch.rank() + env for env in range(2)])
"""
# Forks stand in for ranks, since they start at the same moment. Pauses at the files' steps vary their order.
RACING_RANKS = """
import os, random, sys, time
from baselines_compat.logs import writers
from baselines_compat.parallel import launch
from tests.logs.test_one_run import DummyVecEnv, returns, train

def be_rank(rank, pauses):
    launch.rank, launch.has_peers = lambda: rank, lambda: True
    writers.job = writers.job._replace(number=os.getpid(), ranks=3)
    sys.addaudithook(lambda event, _: event == "open" and time.sleep(pauses.choice([0, 0, 0.001, 0.002])))
    train(DummyVecEnv, [10 * rank, 10 * rank + 1])
    os._exit(0)

for seed in range(40):
    os.mkdir(f"../{seed}"), os.chdir(f"../{seed}")
    for child in [os.fork() or be_rank(rank, random.Random(3 * seed + rank)) for rank in range(3)]:
        os.waitpid(child, 0)
    assert sorted(returns()) == sorted([0, 1, 10, 11, 20, 21] * 3), seed
"""


class Paying(envs.Env):
    observation_space = action_space = Discrete(1)

    def __init__(self, pay):
        self.pay = pay

    def reset(self):
        return 0

    def step(self, action):
        return 0, self.pay, True, {}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def next_job(monkeypatch):
    return lambda: monkeypatch.setattr(writers, "job", writers._this_job()._replace(number=writers.job.number + 1))


def train(kind, pays, name=lambda at: ".", append=False, **options):
    makers = [lambda at=at, pay=pay: Monitor(Paying(pay), name(at), append=append) for at, pay in enumerate(pays)]
    batch = kind(makers, **options)
    batch.reset()
    for _ in range(3):
        batch.step([0] * len(pays))
    return batch


def play(monitor, episodes=1):
    for _ in range(episodes):
        monitor.reset()
        monitor.step(0)
    return monitor


def returns():
    return load_results(".").r.tolist()


def write(name, rows, start=1.0, end="\n"):
    text = "".join(f"{score},1,{seconds}{end}" for score, seconds in rows)
    Path(name).write_text(f"#{json.dumps({'t_start': start})}\nr,l,t{end}{text}", newline="")


@pytest.mark.parametrize(
    ("kind", "options"),
    [(DummyVecEnv, {}), (SubprocVecEnv, {}), (SubprocVecEnv, {"start_method": "fork"})],
)
def test_envs_that_share_a_path_lose_no_episode_and_keep_none_of_the_run_before(kind, options, capfd):
    unclosed = train(kind, [1, 2, 3], **options)
    assert sorted(returns()) == sorted([1, 2, 3] * 3)
    train(kind, [4, 5], **options).close()
    unclosed.close()
    assert sorted(returns()) == sorted([4, 5] * 3)
    assert sorted(os.listdir()) == ["monitor.csv", "writer-002.monitor.csv"]
    assert "baselines-compat:" not in capfd.readouterr().err


def test_workers_that_start_at_the_same_instant_lose_no_episode(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1.7e9)
    train(SubprocVecEnv, [4, 5], start_method="fork").close()
    assert sorted(returns()) == sorted([4, 5] * 3)


def test_workers_that_append_to_one_new_file_write_one_header():
    train(SubprocVecEnv, [1, 2, 3], append=True, start_method="fork").close()
    assert sorted(returns()) == sorted([1, 2, 3] * 3)


def test_ranks_that_share_a_path_lose_no_episode_and_keep_none_of_the_run_before():
    run("-c", RANKS, 0, ranks=3)
    assert sorted(returns()) == sorted([0, 1, 10, 11, 20, 21] * 3)
    run("-c", RANKS, 100, ranks=2)
    assert sorted(returns()) == sorted([100, 101, 110, 111] * 3)


def test_ranks_that_open_a_path_at_once_lose_no_episode():
    os.mkdir("start")
    run("-c", RACING_RANKS, cwd="start")


def test_another_jobs_episodes_stay_out_of_the_results():
    first = [play(Monitor(Paying(pay), ".")) for pay in (1, 2)]
    play(first[0])
    run("-c", RANKS, 7)
    for monitor in first:
        play(monitor)
    assert sorted(returns()) == sorted([7, 8] * 3) and len(list(Path().glob("*.displaced-*"))) == 2


def test_a_rerun_with_fewer_envs_leaves_the_others_out(next_job):
    train(DummyVecEnv, [1, 2, 3], str).close()
    for pay in (4, 5):
        next_job()
        train(DummyVecEnv, [pay], str).close()
        assert returns() == [pay] * 3


def test_an_env_that_overwrites_one_of_its_own_jobs_files_is_refused():
    train(DummyVecEnv, [1, 2], str).close()
    train(DummyVecEnv, [3], str).close()
    with pytest.raises(LoadMonitorResultsError, match="0.monitor.csv was begun after .*1.monitor.csv had ended"):
        returns()


def test_a_run_that_goes_on_in_a_higher_number_stays_whole(next_job):
    for name, pay in (("job1", 1), ("job2", 2), ("job2", 3)):
        next_job()
        play(Monitor(Paying(pay), name)).close()
    assert returns() == [1, 3]


def test_a_job_that_appends_counts_from_the_files_start():
    write("monitor.csv", [(1, 500), (2, 600)])
    play(Monitor(Paying(0), ".", append=True)).close()
    assert returns() == [1, 2, 0] and float(Path("monitor.csv").read_text().rpartition(",")[2]) > 600


@pytest.mark.parametrize(
    ("rows", "end", "expected"),
    [
        ([(1, 10), (1, 20), (5, 1), (5, 2)], "\r\n", [[1, 10], [1, 20], [5, 21], [5, 22]]),
        ([(3, 10), (1, 20), (5, 1), (4, 2)], "\n", [[3, 10], [1, 20], [5, 21], [4, 22]]),
        ([(3, 10), (1, 9.5), (5, 11)], "\n", [[3, 10], [1, 10], [5, 11]]),
        (
            [(t * 9 % 47, t) for t in sorted(range(47), key=lambda t: t * 9 % 47)],
            "\n",
            [[t * 9 % 47, t] for t in range(47)],
        ),
    ],
)
def test_times_that_go_back_are_a_later_jobs_unless_the_rows_were_sorted(rows, end, expected):
    write("monitor.csv", rows, end=end)
    assert load_results(".")[["r", "t"]].values.tolist() == expected


def test_rows_that_may_be_sorted_or_appended_are_refused():
    write("monitor.csv", [(1, 10), (1, 20), (5, 1), (5, 2)])
    with pytest.raises(LoadMonitorResultsError, match="times go back"):
        returns()


def test_a_displaced_file_that_may_be_of_the_run_is_refused():
    write("monitor.csv", [(1, 5)], start=100)
    write("monitor.csv.displaced-1", [(2, 5)], start=1)
    assert returns() == [1]
    write("monitor.csv.displaced-2", [(3, 6)], start=100)
    with pytest.raises(LoadMonitorResultsError, match="displaced-2 has the episodes of another writer"):
        returns()


def test_an_env_that_joins_a_resumed_run_has_the_others_clock():
    write("0.monitor.csv", [(1, 5)])
    resumed, added = (Monitor(Paying(pay), name, append=True) for name, pay in (("0", 2), ("1", 3)))
    resumed.load_state_dict({"rewards": np.zeros(0), "steps": 1, "seconds": 5})
    for monitor in (resumed, added, resumed):
        play(monitor)
    assert returns() == [1, 2, 3, 2]


def test_a_nan_spoils_only_the_means_that_hold_it():
    write("monitor.csv", [(1, 1), ("nan", 2), (3, 3), (5, 4)])
    np.testing.assert_equal(curves_of(["monitor.csv"])[0].smoothed(2).returns, [1, np.nan, np.nan, 4])
