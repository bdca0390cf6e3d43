"""Each algorithm's returns, losses, gradients and new weights, against those recorded on the old stack."""

import collections
from pathlib import Path

import numpy as np
import pytest
import torch

from baselines_compat.algorithms import a2c, ddpg, dqn, ppo, sac, td3, trpo
from baselines_compat.algorithms.off_policy import OffPolicy
from baselines_compat.algorithms.on_policy import OnPolicy
from baselines_compat.networks.weights import weights_of
from baselines_compat.optimization.optimizer import Optimizer
from tests.legacy.given_actions import take_actions
from tests.legacy.recorded import cases

RECORDED = np.load(Path(cases.__file__).with_name("trainings.npz"))
CLOSE = {"rtol": 1e-4, "atol": 1e-5}


def spy(monkeypatch, owner, method, note):
    """`note` gets each call's result, and then its arguments."""
    real = getattr(owner, method)

    def spying(*args, **kwargs):
        result = real(*args, **kwargs)
        note(result, *args)
        return result

    monkeypatch.setattr(owner, method, spying)


def by_old_name(model, optimizer):
    """The gradient that the optimiser has just applied."""
    names = {parameter: name for name, parameter in model.network.named_parameters()}
    arrays = {name: np.full(array.shape, np.nan) for name, array in weights_of(model.network).items()}
    for parameter, gradient in zip(optimizer.parameters, optimizer.gradients, strict=True):
        arrays[names[parameter]] = gradient.cpu().numpy().copy()
    views = model._old_views(arrays).items()
    return {name: cases.some(view) for name, view in views if name not in model._spare and np.isfinite(view).all()}


@pytest.mark.parametrize("name", cases.CASES)
@pytest.mark.usefixtures("scripted_actions")
def test_training_follows_the_old_stack(name, monkeypatch):
    old = {key.partition("|")[2]: RECORDED[key] for key in RECORDED if key.startswith(f"{name}|")}
    model, _, train = cases.prepare(name)
    gradients, losses, returns = collections.defaultdict(list), [], []

    def note_gradients(_, optimizer, *args):
        for key, gradient in by_old_name(model, optimizer).items():
            gradients[key].append(gradient)

    def note_losses(found, algorithm, *args):
        # The old TRPO never worked out its value loss.
        losses.extend(found[key] for key in found if not (isinstance(algorithm, trpo.TRPO) and key == "value_loss"))

    scales = torch.tensor([1, 1 if name.startswith("PPO1") else 0.5, 1])
    spy(monkeypatch, Optimizer, "step", note_gradients)
    spy(monkeypatch, OnPolicy, "rollout", lambda found, *args: returns.append(found.returns))
    spy(monkeypatch, ppo.PPO, "summarize", lambda _, own, rows, *args: losses.extend((rows.cpu() * scales).ravel()))
    spy(
        monkeypatch,
        dqn.DQN,
        "td_loss",
        lambda _, own, q, target, weights: returns.append((q - target).cpu().data.numpy()),
    )
    for algorithm in (a2c.A2C, trpo.TRPO):
        spy(monkeypatch, algorithm, "learn", note_losses)
    for algorithm in (sac.SAC, td3.TD3, ddpg.DDPG):
        spy(monkeypatch, algorithm, "gradient_step", note_losses)
    monkeypatch.setattr(OffPolicy, "normal", lambda self, like: torch.tensor(cases.noise()))
    if hasattr(model.network, "distribution"):
        take_actions(monkeypatch, old["actions"])
    buffer = train()

    assert list(model.get_parameters()) == list(old["names"])
    for found in returns:
        assert any(np.allclose(np.sort(found, None), vector, **CLOSE) for vector in old[f"vectors {found.size}"])
    for loss in losses:
        assert np.isclose(old["numbers"], torch.as_tensor(loss).item(), **CLOSE).any()
    if buffer is not None:
        np.testing.assert_allclose(buffer.priorities, old["priorities"], **CLOSE)
    expected = {key.split()[1]: old[key] for key in old if key.startswith("gradient") and old[key].any()}
    assert (returns or losses) and expected
    for key, steps in expected.items():
        np.testing.assert_allclose(gradients[key], steps, rtol=1e-4, atol=1e-4 * np.abs(steps).max(), err_msg=key)
    for key, array in model.get_parameters().items():
        if key not in model._spare:
            np.testing.assert_allclose(cases.some(array), old[f"weight {key}"], rtol=1e-4, atol=1e-4, err_msg=key)
