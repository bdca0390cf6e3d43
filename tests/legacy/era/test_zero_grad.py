"""A script's `zero_grad` keeps its gradients' tensors, as before torch 2.0, and a library's drops them."""

import runpy

import pytest
import torch

from baselines_compat.legacy.era import restoring


@pytest.fixture(autouse=True)
def _era():
    restoring.restore("torch")


@pytest.fixture(params=["optimizer", "module"])
def shared(request):
    layer = torch.nn.Linear(1, 1)
    return layer.weight, layer if request.param == "module" else torch.optim.SGD(layer.parameters(), 0.1)


def test_a_gradient_that_a_worker_shares_does_not_pile_up(shared):
    weight, owner = shared
    local = torch.ones(1, 1, requires_grad=True)
    for _ in range(3):
        exec("owner.zero_grad()", {"__name__": "__main__", "owner": owner})
        local.sum().backward()
        weight.grad = local.grad
    assert weight.grad.item() == 1


@pytest.mark.parametrize(("folder", "arguments"), [("site-packages", ""), ("project", "set_to_none=True")])
def test_todays_behaviour_is_still_there(shared, folder, arguments, tmp_path):
    weight, owner = shared
    weight.sum().backward()
    caller = tmp_path / folder / "caller.py"
    caller.parent.mkdir()
    caller.write_text(f"owner.zero_grad({arguments})")
    runpy.run_path(str(caller), {"owner": owner})
    assert weight.grad is None
