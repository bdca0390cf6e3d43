"""The logged losses, gradients and new weights of baselines' learners, against those recorded on the old stack."""

import collections
import json
import re
from pathlib import Path

import numpy as np
import pytest
from baselines import logger

from baselines_compat.legacy.baselines import gail, variable_names, variables
from baselines_compat.networks.weights import weights_of
from baselines_compat.optimization.optimizer import Optimizer
from tests.helpers import rows
from tests.legacy.given_actions import take_actions
from tests.legacy.recorded import openai_cases as cases
from tests.legacy.stable_baselines.test_mathematics import spy

CASES = {case.__name__: (release, case) for release, members in cases.CASES.items() for case in members}
# The clocks, and the diagnostics that DDPG does not log here.
NOT_COMPARED = re.compile("fps|[Tt]ime_?[eE]lapsed|duration|per_second|reference_|Q_mean|param_noise_distance")


def recording(name):
    file = np.load(Path(cases.__file__).with_name(f"openai-{CASES[name][0]}.npz"))
    return {key.partition("|")[2]: file[key] for key in file if key.startswith(f"{name}|")}


def rows_in(table, wanted):
    """For each wanted row, the index of the table's row that equals it."""
    distances = np.abs(table[None] - wanted[:, None]).max(-1)
    assert distances.min(1).max() < 1e-5
    return distances.argmin(1)


def draw_as_recorded(monkeypatch, old):
    """Each draw gives what the old stack's did, which must be among the things that ours can give."""
    from baselines_compat.experience.goal_episodes import GoalEpisodes
    from baselines_compat.legacy.common.buffers import ReplayBuffer

    batches, counted = iter(old["inputs"]), map(np.hstack, zip(old.get("counted 5", ()), old.get("counted 2", ())))  # noqa: B905

    def sample(buffer, size, env):
        return buffer._encode_sample(rows_in(np.array([row[0] for row in buffer.storage]), next(batches)))

    def draw(replay, count, among_latest):
        length, slots = replay._length, range(replay.ring.count - among_latest, replay.ring.count)
        pairs = np.array([(slot, goal) for slot in slots for goal in [-1, *range(slot, (slot // length + 1) * length)]])
        wanted = next(batches if count == cases.BATCH else counted)
        assert len(wanted) == count
        return pairs[rows_in(replay.take(*pairs.T).observation, wanted)].T

    monkeypatch.setattr(ReplayBuffer, "sample", sample)
    monkeypatch.setattr(GoalEpisodes, "draw", draw)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.usefixtures("scripted_actions")
def test_training_follows_the_old_stack(name, monkeypatch, tmp_path):
    old, gradients, models = recording(name), collections.defaultdict(list), {}
    notes = json.loads(str(old["notes"]))
    dump = {key: cases.weights(key, shape) for key, shape in notes["shapes"].items()}

    discriminators = []

    def note_adversary(_, classifier, *args):
        discriminators.append(classifier.network)
        for key, view in classifier.network.old_views().items():
            view[...] = dump.pop(key)

    listed = {}  # The new names of an early model's variables, which were saved in order and without names.

    def start():
        for scope, model in models.items() if dump else ():
            if scope == "model":
                found = variable_names.from_list(list(dump.values()), model.get_parameters(), name)
                listed.update(zip(dump, found, strict=True))
            else:
                found = variable_names.from_dump(dump, scope, model.get_parameters())
            model.load_parameters(found, exact_match=False)
            dump.clear()

    def note_gradients(_, optimizer, *args):
        (model,) = models.values()
        names = {parameter: key for key, parameter in model.network.named_parameters()}
        if optimizer.parameters[0] not in names:
            return
        arrays = {key: np.full(array.shape, np.nan) for key, array in weights_of(model.network).items()}
        for parameter, gradient in zip(optimizer.parameters, optimizer.gradients, strict=True):
            arrays[names[parameter]] = gradient.cpu().numpy().copy()
        for key, view in model._old_views(arrays).items():
            if np.isfinite(view).all():
                gradients[key].append(cases.some(view))

    monkeypatch.setattr(variables, "_models", models)
    spy(monkeypatch, Optimizer, "step", note_gradients)
    spy(monkeypatch, gail.TransitionClassifier, "__init__", note_adversary)
    if "inputs" in old:
        draw_as_recorded(monkeypatch, old)
    take_actions(monkeypatch, old["actions"][:, None])
    logger.configure(str(tmp_path), ["csv"])
    cases.ACTIONS.clear()
    CASES[name][1](start)

    ((scope, model),) = models.items()
    parameters, (row,) = model.get_parameters(), rows(tmp_path / "progress.csv")
    np.testing.assert_allclose(cases.ACTIONS, old["actions"], rtol=1e-4, atol=1e-5)
    logged = {key: value for key, value in notes["row"].items() if not NOT_COMPARED.search(key)}
    assert {key: float(row[key]) for key in logged} == pytest.approx(logged, rel=1e-4, abs=1e-5, nan_ok=True)
    for key, view in discriminators[0].old_views().items() if discriminators else ():
        np.testing.assert_allclose(cases.some(view), old[f"weight {key}"], rtol=1e-4, atol=1e-4, err_msg=key)
    for key, expected in old.items():
        kind, _, variable = key.partition(" ")
        if variable.startswith("adversary/"):
            continue
        own = listed.get(variable) or variable_names.renamed(variable, scope, parameters, notes["shapes"])
        if kind == "gradient":
            np.testing.assert_allclose(gradients[own], expected, 1e-4, 1e-4 * np.abs(expected).max(), err_msg=key)
        elif kind == "weight" and "_stats/" not in key:
            np.testing.assert_allclose(cases.some(parameters[own]), expected, rtol=1e-4, atol=1e-4, err_msg=key)
