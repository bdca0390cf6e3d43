"""The ways in which ranks add up their gradients."""

import json

import numpy as np

from tests.helpers import run
from tests.launchers.test_run_atari import spy

SMALL = ("run_atari", "--num-envs", 2, "--n-steps", 16, "--num-timesteps", 64)


def assert_same_first_update(left, right):
    np.testing.assert_array_equal(left[0][0]["actions"], right[0][0]["actions"])
    np.testing.assert_allclose(left[0][0]["weights"], right[0][0]["weights"], atol=5e-5)
    assert len({rank["weights"].tobytes() for rank in left[1]}) == 1


def test_torch_distributed_agrees_with_mpi(tmp_path, monkeypatch):
    by_mpi = spy(tmp_path / "mpi", *SMALL, "--device", "cpu", ranks=2)
    monkeypatch.setenv("BASELINES_COMPAT_REDUCE", "gloo")
    assert_same_first_update(spy(tmp_path / "gloo", *SMALL, "--device", "cpu", ranks=2), by_mpi)


def test_ranks_fall_back_together_and_keep_their_weights_equal(tmp_path):
    output = run("-m", "tests.optimization.on_two_ranks", tmp_path, ranks=2)
    found = json.loads((tmp_path / "found.json").read_text())
    expected = {"fails": "Gathered", "hangs": "Sharded", "trial": None, "asked": "Distributed", "taken": "Gathered"}
    assert {name: found[name] for name in expected} == {name: [value] * 2 for name, value in expected.items()}
    assert [found[f"step {step}"][0] == found[f"step {step}"][1] for step in range(6)] == [1, 0, 0, 1, 1, 1]
    assert found["listens on"] == [["127.0.0.1"]] * 2
    assert found["beside a GPU"] == ["Gathered"] * 2
    assert "needs a GPU for each rank" in found["refused"][1]
    for notice in (
        "not by NCCL, since a trial failed on rank 1: invalid ordinal.",
        "did not end within 1 s on ranks [0, 1]",
        "weights of ranks [1] differ",
        "torch.distributed already serves",
    ):
        assert output.count(notice) == 1, output


def test_ranks_with_one_copy_of_the_weights_step_as_those_with_their_own():
    script = """
import torch
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import current
world, ends = current(), []
for one_copy in (True, False):
    weights = torch.nn.Parameter(torch.ones(100_001))
    adam = Adam([weights], world, one_copy=one_copy)
    for step in range(20):
        target = torch.rand(len(weights), generator=torch.Generator().manual_seed(step + 99 * world.rank))
        adam.minimize((weights - target).square().sum(), 0.01, max_grad_norm=0.5)
    ends.append((type(adam.exchange).__name__, weights.detach().clone(), adam.state_dict()["moments"]))
torch.testing.assert_close(ends[0][1:], ends[1][1:])
if world.rank == 0:
    print(ends[0][0], ends[1][0], f"{ends[0][1].mean():.1f}")
"""
    assert run("-c", script, ranks=3).split() == ["InOneMemory", "Sharded", "0.8"]
