"""ACER, against trainings that were recorded on the old stack, and in what its classes promise."""

import collections
import functools
from pathlib import Path

import numpy as np
import pytest
import torch
from baselines import logger
from baselines.acer import acer, acer_simple, policies
from gym import spaces
from stable_baselines import A2C, ACER
from stable_baselines.common import make_vec_env
from stable_baselines.common.policies import MlpPolicy
from stable_baselines.common.vec_env import DummyVecEnv

from baselines_compat.algorithms import acer as core
from baselines_compat.experience.streams import Purpose, Streams
from baselines_compat.experience.trajectories import Trajectory, TrajectoryRing
from baselines_compat.legacy.model_files import models
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.networks.weights import weights_of
from baselines_compat.optimization.optimizer import Optimizer
from baselines_compat.support.errors import UserError
from tests.helpers import rows
from tests.legacy.given_actions import take_actions
from tests.legacy.model_files.test_model_files import MODELS
from tests.legacy.recorded import acer_cases
from tests.legacy.recorded.cases import CHOICE, Scripted, some
from tests.legacy.stable_baselines.test_mathematics import by_old_name, spy

RECORDED = np.load(Path(acer_cases.__file__).with_name("acer.npz"))
QUICK = {"n_steps": 5, "replay_start": 10, "seed": 0}


class Oldest:
    """Stands in for the streams of replay."""

    def poisson(self, mean):
        return acer_cases.REPLAYS

    def integers(self, segments):
        return segments - 1


@pytest.fixture(autouse=True)
def _log_here(tmp_path):
    logger.configure(str(tmp_path), ["csv"])


@pytest.fixture
def old(name, monkeypatch):
    """A recording, whose actions and replays the test then repeats."""
    recorded = {key.partition("|")[2]: RECORDED[key] for key in RECORDED if key.startswith(f"{name}|")}
    per_env = Streams.per_env

    def streams(self, purpose, update=0):
        return per_env(self, purpose, update) if purpose == Purpose.ACTIONS else [Oldest() for _ in self.envs]

    monkeypatch.setattr(Streams, "per_env", streams)
    take_actions(monkeypatch, recorded["actions"])
    return recorded


def assert_same_logs(folder, old):
    logged = rows(folder / "progress.csv")
    keys = {key.split()[1] for key in old if key.startswith("logged")} - {"fps"}
    # Without its trust region, stable-baselines logged no losses.
    assert keys == set(logged[0]) or "loss" not in keys
    for key in keys:
        np.testing.assert_allclose([float(row[key]) for row in logged], old[f"logged {key}"], 1e-4, 1e-5, err_msg=key)


def gradients_of(monkeypatch):
    """Fills with each step's gradient by the old names."""
    calls, gradients = [], collections.defaultdict(list)

    def note(_, optimizer, *args):
        for key, gradient in by_old_name(calls[-1].model, optimizer).items():
            gradients[key].append(gradient)

    spy(monkeypatch, LearnCall, "__init__", lambda _, call, *args: calls.append(call))
    spy(monkeypatch, Optimizer, "step", note)
    return gradients


@pytest.mark.parametrize("name", acer_cases.STABLE)
@pytest.mark.usefixtures("scripted_actions")
def test_training_follows_stable_baselines(name, old, monkeypatch, tmp_path):
    model, _ = acer_cases.stable_model(name)
    first = model.get_parameters()
    model.load_parameters({key: acer_cases.drawn(f"average {key}", array.shape) for key, array in first.items()})
    model._first_weights = weights_of(model.network)
    model.load_parameters(first)
    gradients = gradients_of(monkeypatch)
    model.learn(acer_cases.STEPS, log_interval=1)

    assert list(first) == list(old["names"])
    assert_same_logs(tmp_path, old)
    assert set(gradients) == {key.split()[1] for key in old if key.startswith("gradient")}
    for key, steps in gradients.items():
        expected = old[f"gradient {key}"]
        np.testing.assert_allclose(steps, expected, 1e-4, 1e-4 * np.abs(expected).max(), err_msg=key)
    for key, array in model.get_parameters().items():
        np.testing.assert_allclose(some(array), old[f"weight {key}"], 1e-4, 1e-5, err_msg=key)


@pytest.mark.parametrize("name", acer_cases.OPENAI)
def test_training_follows_baselines_from_a_file_that_it_wrote(name, old, monkeypatch, tmp_path):
    old["first"].tofile(tmp_path / "first")
    gradients = gradients_of(monkeypatch)
    model, _ = acer_cases.openai_learn(name, load_path=tmp_path / "first")
    monkeypatch.undo()

    assert_same_logs(tmp_path, old)
    for key in ("pi/w:0", "pi/b:0", "q/w:0", "q/b:0"):
        expected = old[f"gradient acer_model/{key}"]
        np.testing.assert_allclose(gradients[f"model/{key}"], expected, 1e-4, 1e-4 * np.abs(expected).max())
    _, q_values, _, _ = model.step(np.ones((2, 5)), S=model.initial_state, M=np.zeros(2))
    np.testing.assert_allclose(q_values, old["q_values"], 1e-4, 1e-5)


@pytest.mark.parametrize(("lam", "expected"), [(1, [2.75, 3.5, 3]), (0, [2, 3.5, 3])])
def test_retrace_cuts_its_traces_and_stops_at_an_episodes_end(lam, expected):
    rewards, discounts, q_taken, traces = torch.tensor([[1, 2, 3], [0.5, 0.5, 0], [9, 2, 1], [1, 1, 0]])
    found = core.retrace(rewards, discounts, q_taken, torch.tensor([7.0, 2, 3, 100]), lam * traces)
    assert found.tolist() == expected


def test_replay_gives_whole_segments_and_keeps_each_frame_once():
    frames = np.random.default_rng(0).integers(256, size=(36, 36, 1004), dtype=np.uint8)
    stacks = np.array([frames[..., step : step + 4] for step in range(1001)])
    ring = TrajectoryRing(503, spaces.Box(0, 255, (36, 36, 4), np.uint8), CHOICE)
    for steps in np.arange(1000).reshape(-1, 10):
        ring.extend(Trajectory(stacks[steps[0] :][:11], steps % 3, steps, steps % 7 == 0, steps[:, None] + [0, 1, 2]))
    stream, firsts = np.random.default_rng(0), set()
    for _ in range(400):
        observations, actions, steps, dones, probabilities = ring.draw(10, stream)
        firsts.add(first := int(steps[0]))
        assert np.array_equal(observations, stacks[first : first + 11]) and (probabilities[:, 0] == steps).all()
        assert (actions == steps % 3).all() and (dones == (steps % 7 == 0)).all()
    assert firsts == set(range(500, 1000, 10)) and len(ring.frames) < 503 + 150


def test_a_stored_model_keeps_both_last_layers_and_trains_the_one_for_q(tmp_path):
    """The first release saved ACER's network as it does A2C's, with Q's layer beside it."""
    file = models.read(MODELS / "ACER_CartPole-v1_mlp.zip")
    file.settings = {"gamma": 0.9, "policy": "MlpPolicy"}
    file.save(tmp_path / "released.zip")
    other = A2C("MlpPolicy", "CartPole-v1")
    other.load_parameters(MODELS / "ACER_CartPole-v1_mlp.zip")
    stored = other.get_parameters()
    for path in (MODELS / "ACER_CartPole-v1_mlp.zip", tmp_path / "released.zip"):
        model = ACER.load(path, make_vec_env("CartPole-v1", 2, 0), **QUICK)
        np.testing.assert_equal(list(model.get_parameters().items()), list(stored.items()))
        trained = model.learn(30).get_parameters()
        assert [key for key in stored if (stored[key] == trained[key]).all()] == ["model/vf/w:0", "model/vf/b:0"]


def test_replay_remembers_the_probabilities_of_a_policys_own_methods():
    class Left(MlpPolicy):
        def step(self, *args, **kwargs):
            actions, *rest = super().step(*args, **kwargs)
            return 0 * actions, *rest

        def proba_step(self, obs, state=None, mask=None):
            return np.tile([1.0, 0.0], (len(obs), 1))

    (ring,) = ACER(Left, "CartPole-v1", **QUICK).learn(20).learner.rings()
    replayed = ring.draw(20, np.random.default_rng(0))
    assert not replayed.actions.any() and (replayed.probabilities == [1, 0]).all()


def test_each_call_of_learn_starts_with_an_empty_buffer():
    model = ACER("MlpPolicy", "CartPole-v1", **QUICK).learn(30)
    steps = model.learner.optimizer.steps
    assert steps > 6 and model.learn(5).learner.optimizer.steps == steps + 1


def test_settings_that_cannot_work_are_named():
    with pytest.raises(UserError, match="needs Discrete actions, not Box"):
        ACER("MlpPolicy", "Pendulum-v0")
    with pytest.raises(UserError, match="buffer_size=4 cannot hold a segment of n_steps=5"):
        ACER("MlpPolicy", "CartPole-v1", buffer_size=4, **QUICK).learn(5)
    with pytest.raises(UserError, match="would never replay"):
        ACER("MlpPolicy", "CartPole-v1", buffer_size=7, **QUICK).learn(5)
    model = ACER("MlpPolicy", "CartPole-v1", replay_ratio=0, **QUICK)
    with pytest.raises(UserError, match="replay_ratio was 0"):
        model.learn(5, lambda *_: setattr(model, "replay_ratio", 2))


def test_a_late_seed_also_draws_the_average_policy():
    early = ACER("MlpPolicy", "CartPole-v1", **QUICK | {"seed": 5}).learn(20)
    late = ACER("MlpPolicy", "CartPole-v1", **QUICK | {"seed": None}).learn(20, seed=5)
    np.testing.assert_equal(late.get_parameters(), early.get_parameters())


def test_a_continued_linear_schedule_ends_at_zero():
    model, rates = ACER("MlpPolicy", "CartPole-v1", learning_rate=0.01, **QUICK).learn(10), []
    model.learn(10, lambda *_: rates.append(model.learner.config.learning_rate(None)), reset_num_timesteps=False)
    assert rates[4::5] == pytest.approx([0.0025, 0])


@pytest.mark.parametrize("policy", [policies.AcerCnnPolicy, functools.partial(policies.AcerLstmPolicy, nlstm=4)])
def test_the_early_learn_stacks_frames_and_its_model_loads_into_the_final_one(policy, tmp_path):
    def env(channels):
        return DummyVecEnv([lambda: Scripted(spaces.Box(0, 255, (36, 36, channels), np.uint8), CHOICE, 0)] * 2)

    model = acer_simple.learn(policy, env(1), 0, nsteps=2, nstack=3, total_timesteps=8, replay_start=2)
    model.save(tmp_path / "weights")
    network = {"network": "cnn"} if model.initial_state is None else {"network": "cnn_lstm", "nlstm": 4}
    loaded = acer.learn(env=env(3), total_timesteps=0, load_path=tmp_path / "weights", **network)
    inputs = (env(3).reset(), model.initial_state, np.zeros(2))
    np.testing.assert_array_equal(loaded.step(*inputs)[1], model.step(*inputs)[1])
    assert rows(tmp_path / "progress.csv")[0]["total_timesteps"] == "0"
