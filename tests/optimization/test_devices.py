"""Gradients over `torch.distributed`, and the choice of a device."""

import json
from unittest import mock

import numpy as np
import pytest
import torch

from baselines_compat.networks.device import choose_device
from baselines_compat.parallel.world import World
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from launchers import doctor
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


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(notices, "_said", set())
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with (
        mock.patch.multiple(torch.cuda, device_count=lambda: 2, is_available=lambda: True, set_device=mock.Mock()),
        mock.patch("torch.ones"),
        mock.patch("torch.backends.cudnn"),
    ):
        yield


def test_gpus_are_dealt_out_to_the_ranks(two_gpus):
    assert [choose_device("auto", rank).index for rank in range(3)] == [0, 1, 0]
    torch.cuda.set_device.assert_called_with(0)


def test_a_small_network_gets_a_gpu_only_if_asked(two_gpus):
    assert [choose_device(name, 0, is_small=True).type for name in ("auto", "cuda")] == ["cpu", "cuda"]


@pytest.mark.parametrize("too_old", ["driver", "GPU"])
def test_a_gpu_that_torch_cannot_use_is_passed_over_or_refused(two_gpus, too_old, capsys):
    torch.cuda.is_available = lambda: too_old != "driver"
    torch.ones.side_effect = RuntimeError("CUDA error: no kernel image is available")
    assert choose_device("auto", 0).type == "cpu"
    assert ("no kernel image" in capsys.readouterr().err) == (too_old == "GPU")
    with pytest.raises(UserError, match="Use --device cpu"):
        choose_device("cuda", 0)
    assert any("GPUs that torch cannot use" in line for line in doctor._advice([doctor._describe(World())], 0))
