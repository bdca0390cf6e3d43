import os
import signal
import threading
import time

import numpy as np
import psutil
import pytest

from baselines_compat.vec import AlreadySteppingError, SubprocVecEnv, WorkerError
from tests.helpers import run, running, start, wait_until
from tests.vec.toys import Echo, Fragile


def test_an_exception_arrives_with_its_traceback_and_env():
    with SubprocVecEnv([Fragile] * 4, workers=2) as env:
        with pytest.raises(KeyError, match="fragile") as raised:
            env.step(np.array([0, 0, 0, 1]))
        assert "env 3 raised" in str(raised.value.__cause__)
        assert 'raise KeyError("fragile")' in str(raised.value.__cause__)
        assert env.reset().shape == (4,)


def test_a_dead_worker_raises_while_another_hangs():
    env = SubprocVecEnv([Fragile] * 2, workers=2)
    workers = [psutil.Process(pid) for pid in env.env_method("pid")]
    with pytest.raises(WorkerError, match="env 1 exited with status 7"):
        env.step(np.array([3, 2]))
    assert not any(map(running, workers))


def test_a_hung_env_times_out():
    env = SubprocVecEnv([Fragile], timeout=5)
    env.step_async(np.array([3]))
    with pytest.raises(AlreadySteppingError):
        env.step_async(np.array([0]))
    with pytest.raises(WorkerError, match="did not answer within 5 s"):
        env.step_wait()


def test_the_timeout_is_for_each_env_of_a_worker():
    with SubprocVecEnv([Echo] * 8, workers=1) as env:
        env._pool.timeout = 1.5
        assert env._apply(lambda _: time.sleep(0.3), None) == [None] * 8


def test_a_frozen_worker_cannot_hold_up_a_large_message(monkeypatch):
    env = SubprocVecEnv([Echo])
    env.processes[0].channel.limit(1)
    os.kill(env.processes[0].pid, signal.SIGSTOP)
    with pytest.raises(WorkerError, match="the worker of env 0 did not answer"):
        env.set_attr("large", bytes(10**7))


def test_without_a_timeout_a_hung_env_is_named_and_later_given_up(monkeypatch, capsys):
    monkeypatch.setenv("BASELINES_COMPAT_TIMEOUT", "0.5")
    env = SubprocVecEnv([Fragile] * 2, "fork", workers=2)
    assert env._pool.timeout == 600
    env._pool.timeout = 1.5
    with pytest.raises(WorkerError, match="the worker of env 1 did not answer"):
        env.step(np.array([0, 3]))
    assert "Waited 0.5 s for the worker of env 1" in capsys.readouterr().err


def test_thousands_of_envs_with_open_files_work_and_end_under_the_usual_limit(tmp_path):
    code = """
import resource
from baselines_compat import Monitor
from baselines_compat.vec import *
from tests.vec.toys import Fragile
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
makers = [lambda index=index: Monitor(Fragile(), str(index)) for index in range(1500)]
SubprocVecEnv(makers, workers=1).close()
here = DummyVecEnv(makers)
SubprocVecEnv([Fragile] * 2, "fork", workers=2, timeout=2).step([3, 3])
"""
    assert "WorkerError: the worker of env 0 did not answer" in run("-c", code, cwd=tmp_path, status=1)


def test_workers_are_light_idle_and_deaf_to_stop_signals():
    import torch  # noqa: F401

    with SubprocVecEnv([Echo] * 4, workers=1) as env:
        assert env.env_method("loaded", "torch", "mpi4py", "numpy") == [["numpy"]] * 4
        (worker,) = {psutil.Process(pid) for pid in env.env_method("pid")}
        before = sum(worker.cpu_times()[:2])
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            worker.send_signal(number)
        time.sleep(0.5)
        assert sum(worker.cpu_times()[:2]) - before < 0.05
        assert env.reset().shape == (4,)


@pytest.mark.parametrize("picklable", [True, False])
def test_functions_that_close_over_one_env_get_one_each(picklable):
    live = Echo()
    live.lock = None if picklable else threading.Lock()
    with SubprocVecEnv([lambda: live] * 2, workers=1) as env:
        assert [info["steps"] for info in env.step([0, 0])[3]] == [1, 1]


def test_observations_may_change_type_and_shape():
    with SubprocVecEnv([Echo] * 4, workers=2) as env:
        for actions in (np.arange(4), np.ones((4, 5000)), ["a", "bc", "d", "e"], [[1], [2], [3, 4], [5, 6]]):
            env.reset()
            assert [np.asarray(x).tolist() for x in env.step(actions)[0]] == [np.asarray(x).tolist() for x in actions]


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from baselines_compat.vec import SubprocVecEnv\n"
        "from tests.vec.toys import Echo\n"
        "class Own(Echo): pass\n"
        "print('ran', SubprocVecEnv([Own] * 2).reset().shape)\n"
    )
    assert run(tmp_path / "script.py") == "ran (2,)\n"


def test_workers_follow_the_cores_that_the_process_has():
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    code += "import gym; from baselines_compat.vec import *\n"
    assert run("-c", code + "print(len(SubprocVecEnv([lambda: gym.make('NChain-v0')] * 3).processes))") == "1\n"


@pytest.mark.parametrize("start_method", [None, "fork"])
def test_even_a_hung_worker_dies_with_its_parent(start_method):
    before = set(os.listdir("/dev/shm"))
    code = "from baselines_compat.vec import *; from tests.vec.toys import *\n"
    code += f"env = SubprocVecEnv([Fragile] * 2, {start_method!r}, workers=2)\n"
    with start("-c", code + "env.step_async([3, 3]); print(flush=True); env.step_wait()") as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        mapped = {region.path for worker in workers for region in worker.memory_maps()}
        parent.kill()
    assert len(workers) == 2
    wait_until(lambda: not any(map(running, workers)), timeout=10)
    assert not any(f"/dev/shm/{name}" in mapped for name in set(os.listdir("/dev/shm")) - before)
