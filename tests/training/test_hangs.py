"""An env that never returns holds up neither the timeout nor TERM."""

import signal

import psutil
import pytest

from tests.helpers import finish, rows, start, wait_until
from tests.launchers.test_algorithms import in_turn

ENV = """
import ctypes, os, gym, time
from baselines_compat.parallel import launch

class Sticks(gym.Wrapper):
    steps = 0

    def step(self, action):
        Sticks.steps += 1
        if Sticks.steps == int(os.environ.get("STICKS_AT", 0)) and launch.rank() == int(os.environ.get("STICKS_ON", 0)):
            open("stuck", "w").close()
            # Taking a lock twice waits in compiled code, where no signal's handler runs.
            lock = ctypes.create_string_buffer(64)
            for _ in range(2):
                ctypes.CDLL(None).pthread_mutex_lock(lock)
        return self.env.step(action)

gym.register("Sticks-v0", entry_point=lambda: Sticks(gym.make("CartPole-v1")))
"""
JOB = "--env sticks:Sticks-v0 --num-envs 2 --n-steps 8 --nminibatches 1 --noptepochs 1 --num-timesteps 96".split()
HASTY = """
import runpy
from baselines_compat.training import hangs
hangs._SECONDS_WITHOUT = 1
runpy.run_module("launchers.run_gym", run_name="__main__")
"""


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "sticks.py").write_text(ENV)

    def stick(*arguments, at, on=0, **options):
        env = {"STICKS_AT": str(at), "STICKS_ON": str(on)}
        job = start(*arguments, cwd=tmp_path, env=env, **options)
        wait_until(lambda: (tmp_path / "stuck").exists() or job.poll() is not None)
        return job

    return stick


def test_term_saves_the_finished_updates_though_only_another_rank_gets_it(stick, tmp_path, monkeypatch):
    job = stick("-m", "launchers.run_gym", *JOB, "--log-dir", "run", "--workers", 1, at=28, on=1, ranks=2)
    family = psutil.Process(job.pid).children(recursive=True)
    marks = {("OMPI_COMM_WORLD_RANK", "0"), ("PMI_RANK", "0")}
    next(member for member in family if not marks.isdisjoint(member.environ().items())).terminate()
    output = finish(job, 143, timeout=30)
    assert "SIGTERM cannot wait for the worker of env 0" in output and "saved at 48 steps" in output
    monkeypatch.chdir(tmp_path)
    (resumed, _), _ = in_turn(*[("run_gym", *JOB, "--workers", 2, "--log-dir", name) for name in ("run", "whole")])
    assert "Resuming from the checkpoint at 48 steps" in resumed
    # Two ranks round their losses differently from one, but play the same episodes.
    assert rows("run/1.monitor.csv") == rows("whole/1.monitor.csv") and len(rows("run/progress.csv")) == 6


def test_without_a_snapshot_ctrl_c_still_ends_the_job(stick):
    job = stick("-c", HASTY, *JOB[:4], "--algo", "dqn", "--workers", 0, at=9)
    job.send_signal(signal.SIGINT)
    output = finish(job, 130, timeout=30)
    assert "cannot wait for step() at" in output and "since the last checkpoint is lost" in output


def test_the_timeout_reaches_an_env_in_this_process(stick):
    job = stick("-m", "launchers.run_gym", *JOB, "--workers", 0, "--env-timeout", 3, at=4)
    assert "env 1 of rank 0 did not answer within 3 s: it hangs in step()" in finish(job, 1, timeout=30)


def test_a_script_with_checkpoints_answers_term(stick, tmp_path):
    script = "import gym, sticks, stable_baselines as sb; sb.PPO2('MlpPolicy', gym.make('Sticks-v0')).learn(999)"
    (tmp_path / "old.py").write_text(script)
    job = stick("-m", "baselines_compat", "--checkpoint-dir", "kept", "old.py", at=5)
    job.terminate()
    assert "Stopped by SIGTERM, and saved learn() number 1 at 0 steps" in finish(job, 143, timeout=30)
