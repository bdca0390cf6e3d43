"""The choice of a device, with pretended GPUs."""

from unittest import mock

import pytest
import torch

from baselines_compat.networks.device import choose_device
from baselines_compat.parallel.world import World
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from launchers import doctor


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
