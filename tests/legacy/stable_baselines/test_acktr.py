"""ACKTR's classes and functions, against trainings that were recorded on the old stack."""

import collections
import sys
from pathlib import Path

import numpy as np
import pytest

from baselines_compat.algorithms import acktr, acktr_episodes
from baselines_compat.legacy.stable_baselines.base import BaseRLModel
from baselines_compat.legacy.tensorflow import stand_in
from baselines_compat.logs import logger
from baselines_compat.networks.weights import load_weights, weights_of
from baselines_compat.optimization.kfac import Kfac
from tests.legacy.given_actions import take_actions
from tests.legacy.recorded import acktr_cases as cases

RECORDED = np.load(Path(cases.__file__).with_name("acktr.npz"))
EPISODIC_LAYERS = {"actor": ("pi/h1", "pi/h2", "pi/mean"), "critic": ("vf/h1", "vf/h2", "vf/hfinal")}


def by_common_name(model, arrays):
    """Views of arrays that are named as the network's weights are."""
    if model.ALGORITHM == "ACKTR":
        views = model._old_views(arrays).items()
        return {cases.common_name(name): view for name, view in views if name not in model._spare}
    views = {"pi/logstd": arrays["distribution.log_std"]}
    for part, layers in EPISODIC_LAYERS.items():
        for index, layer in enumerate(layers):
            views[f"{layer}/w"] = arrays[f"{part}.{index}.weight"].T
            views[f"{layer}/b"] = arrays[f"{part}.{index}.bias"]
    return views


def replay(name, old, monkeypatch):
    """Train on the old stack's weights, actions and noise, and return the same notes as it did."""
    seen, models = collections.defaultdict(list), []
    learn, natural_step = BaseRLModel.learn, Kfac.natural_step
    take_actions(monkeypatch, old.get("drawn", old["actions"]))

    def from_first_weights(model, *args, **kwargs):
        models.append(model)
        weights = weights_of(model.network)
        for key, view in by_common_name(model, weights).items():
            view[...] = cases.first_weights(key, view.shape)
        load_weights(model.network, weights)
        return learn(model, *args, **kwargs)

    def noting_step(optimizer, *args):
        (model,) = models
        own = dict(zip(optimizer.parameters, optimizer.gradients, strict=True))
        parts = model.network.named_parameters()
        gradients = {key: own.get(part, part.detach() * np.nan).cpu().numpy().copy() for key, part in parts}
        gradients = {key: view for key, view in by_common_name(model, gradients).items() if np.isfinite(view).all()}
        before = by_common_name(model, weights_of(model.network))
        natural_step(optimizer, *args)
        seen.update(cases.notes(optimizer.steps, gradients, before, by_common_name(model, weights_of(model.network))))

    def note_row(current):
        for key, value in current.name2val.items():
            seen[f"log {key}"].append(value)
        current.name2val.clear()

    monkeypatch.setitem(sys.modules, "tensorflow", stand_in.StandIn())
    monkeypatch.setattr(BaseRLModel, "learn", from_first_weights)
    monkeypatch.setattr(Kfac, "natural_step", noting_step)
    monkeypatch.setattr(logger.Logger, "dumpkvs", note_row)
    monkeypatch.setattr(
        "baselines_compat.legacy.stable_baselines.acktr._ASYNC_INTERVAL", 1
    )  # It was recorded with no thread.
    # The old batches went env by env.
    monkeypatch.setattr(acktr.ACKTR, "value_noise", lambda _, steps: cases.value_noise((2, steps)).T.ravel())
    monkeypatch.setattr(acktr_episodes.EpisodicACKTR, "value_noise", lambda _, steps: cases.value_noise(steps))
    env, train = cases.prepare(name)
    train(env)
    return seen | {"actions": np.stack([member.actions for member in env.envs if member.actions], 1)}


@pytest.mark.parametrize("name", cases.CASES)
@pytest.mark.usefixtures("scripted_actions")
def test_losses_gradients_and_steps_follow_the_old_stack(name, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_LOGDIR", str(tmp_path))
    old = {key.partition("|")[2]: RECORDED[key] for key in RECORDED if key.startswith(f"{name}|")}
    seen = replay(name, old, monkeypatch)
    assert seen.keys() >= old.keys() - {"drawn"}
    for key in old.keys() - {"drawn", "log fps"}:
        # The value function's nearly singular factors magnify float32's rounding in their eigenvectors.
        tolerance = 5e-4 if name == "2018 episodes" and key.startswith("step 52") else 1e-4
        np.testing.assert_allclose(seen[key], old[key], rtol=0, atol=tolerance * np.abs(old[key]).max(), err_msg=key)
