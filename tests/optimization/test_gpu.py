"""What only a real GPU can show."""

import contextlib
import warnings

import gym
import numpy as np
import pytest
import torch

from baselines_compat.algorithms.base import Algorithm
from baselines_compat.experience.collector import Collector
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.optimization import group
from baselines_compat.optimization.exchange import Distributed
from baselines_compat.optimization.recording import Recording
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from baselines_compat.training.console import Console
from baselines_compat.training.signals import Signals
from launchers.job import flags
from launchers.job.job import Job
from launchers.job.settings import from_arguments
from launchers.presets.table import PRESETS
from tests.launchers.test_run_atari import spy
from tests.optimization.test_exchange import SMALL, assert_same_first_update

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
REPLAY = "--learning-starts 16 --buffer-size 1000 --batch-size 16"
JOBS = [
    "run_atari --n-steps 16 --num-timesteps 96",
    "run_atari --algo acer --n-steps 4 --buffer-size 100 --replay-start 8 --num-timesteps 96",
    "run_atari --algo acktr --n-steps 4 --num-timesteps 96",
    f"run_atari --algo dqn {REPLAY} --prioritized-replay --num-timesteps 96",
    f"run_gym --algo sac --env Pendulum-v0 --normalize {REPLAY} --num-timesteps 48",
    f"run_gym --algo td3 --env Pendulum-v0 {REPLAY} --num-timesteps 48",
    "run_gym --env FrozenLake-v0 --n-steps 32 --noptepochs 1 --num-timesteps 128",
]


@pytest.fixture
def launch(tmp_path):
    signals = Signals()

    def launch(job, folder):
        name, *given = job.split()
        more = ["--device", "cuda", "--num-envs", "2", "--workers", "0", "--log-dir", str(tmp_path / folder)]
        args = flags.parse(PRESETS[name](), given + more, World())
        with contextlib.ExitStack() as cleanup:
            Job(from_arguments(PRESETS[name](), args), args, World(), Console(speaks=False), cleanup).train(signals)
        return (tmp_path / folder / "model.zip").read_bytes()

    yield launch
    signals.release()


@pytest.mark.parametrize("job", JOBS)
def test_cuda_graphs_train_to_the_very_same_weights(monkeypatch, launch, job):
    plays, play = [], Recording.play
    monkeypatch.setattr(Recording, "play", lambda self, inputs: plays.append(self) or play(self, inputs))
    recorded = launch(job, "recorded")
    assert plays and all(plays.count(recording) > 2 for recording in set(plays))
    monkeypatch.setattr(Algorithm, "taped", lambda self, method, *arguments: method(*arguments))
    assert launch(job, "plain") == recorded


def test_an_off_policy_step_waits_only_for_its_actions_and_its_losses(monkeypatch, launch):
    waits, collect = [], Collector.collect

    def counting(*args):
        waits.append(sum("synchroniz" in str(warning.message) for warning in heard))
        return collect(*args)

    monkeypatch.setattr(Collector, "collect", counting)
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            launch(f"run_gym --algo sac --env Pendulum-v0 --normalize {REPLAY} --num-timesteps 60", "run")
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert 1 <= np.median(np.diff(waits[-10:])) <= 3


def test_a_value_outside_a_discrete_space_is_named():
    network = build(gym.spaces.Discrete(4), gym.spaces.Discrete(2), Architecture())
    network.place(torch.device("cuda", 0))
    with pytest.raises(UserError, match="has the value 4"):
        network.act(np.array([1, 4]))


def test_a_gpu_agrees_with_the_cpu(tmp_path):
    assert_same_first_update(*(spy(tmp_path / name, *SMALL, "--device", name, ranks=2) for name in ("cuda", "cpu")))


def test_nccl_reduces_on_the_device():
    assert group.join(World(), "nccl", torch.device("cuda", 0), try_first=True) is None
    reduced = Distributed(World()).reduce(torch.ones(1, 5, device="cuda"))
    assert reduced.is_cuda and reduced.sum() == 5
