"""`pretrain` and GAIL: against the old stack's recordings, and with its files."""

import collections
import copy
import io
import re
import zipfile
from pathlib import Path

import gym
import numpy as np
import pytest
from stable_baselines import A2C, DQN, GAIL, PPO2, TRPO, logger
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.gail import ExpertDataset, generate_expert_traj

from baselines_compat.algorithms import cloning, gail
from baselines_compat.algorithms.on_policy import OnPolicy
from baselines_compat.networks.weights import weights_of
from baselines_compat.optimization.optimizer import Optimizer
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from tests.helpers import ROOT, rows
from tests.legacy.given_actions import take_actions
from tests.legacy.recorded import cases, expert_cases
from tests.legacy.stable_baselines.test_mathematics import CLOSE, spy

RECORDED = np.load(Path(cases.__file__).with_name("experts.npz"))
FILES = ROOT / "tests/legacy/experts"
QUICK = {"timesteps_per_batch": 128, "cg_iters": 1, "vf_iters": 1, "policy_kwargs": {"layers": [4]}, "seed": 0}


@pytest.fixture
def dataset():
    return ExpertDataset(FILES / "cartpole.npz", verbose=0)


@pytest.fixture
def said(monkeypatch, capsys):
    """A function that gives the notices since its last call, even those that another test has had."""
    monkeypatch.setattr(notices, "_said", set())
    return lambda: capsys.readouterr().err


def flat(model, scope=""):
    return np.concatenate([array.ravel() for name, array in model.get_parameters().items() if name.startswith(scope)])


def gradients_by_old_name(model, optimizer):
    """`pretrain` steps a copy of the network, so parameters are matched by their order."""
    if optimizer is getattr(model.learner, "discriminator_optimizer", None):
        arrays = [gradient.numpy().T for gradient in optimizer.gradients]
        return dict(zip(model.reward_giver.old_views(), arrays, strict=True))
    names = {parameter: name for name, parameter in model.network.named_parameters()}
    owned = [names[parameter] for parameter in optimizer.parameters] if model.learner else names.values()
    arrays = {name: np.full(array.shape, np.nan) for name, array in weights_of(model.network).items()}
    arrays |= {name: gradient.numpy() for name, gradient in zip(owned, optimizer.gradients, strict=True)}
    views = model._old_views(arrays).items()
    return {name: view for name, view in views if not name.startswith("adversary") and np.isfinite(view).all()}


@pytest.mark.parametrize("name", expert_cases.CASES)
def test_learning_from_an_expert_follows_the_old_stack(name, monkeypatch):
    old = {key.partition("|")[2]: RECORDED[key] for key in RECORDED if key.startswith(f"{name}|")}
    model, train = expert_cases.prepare(name)
    before, gradients, numbers, returns = model.get_parameters(), collections.defaultdict(list), [], []

    def note_gradients(_, optimizer, *args):
        for key, gradient in gradients_by_old_name(model, optimizer).items():
            gradients[key].append(cases.some(gradient).copy())

    spy(monkeypatch, Optimizer, "step", note_gradients)
    spy(monkeypatch, OnPolicy, "rollout", lambda found, *args: returns.append(found.returns))
    spy(monkeypatch, gail.GAIL, "_rewards", lambda found, *args: numbers.extend(found.ravel()))
    spy(monkeypatch, gail.GAIL, "_discriminator_step", lambda found, *args: numbers.extend(found.values()))
    for method in ("step", "validate"):
        spy(monkeypatch, cloning.Cloning, method, lambda loss, *args: numbers.append(loss))
    if "actions" in old:
        take_actions(monkeypatch, old["actions"])
    train()

    assert list(before) == list(old["names"]) and model.num_timesteps == old["num_timesteps"]
    assert len(numbers) == (4 * 128 + 2 * 6 if "GAIL" in name else 2 * (3 + 2))
    for number in numbers:
        assert np.isclose(old["numbers"], number, **CLOSE).any()
    for found in returns:
        assert any(np.allclose(np.sort(found), vector, **CLOSE) for vector in old["vectors 128"])
    expected = {key.split()[1]: old[key] for key in old if key.startswith("gradient")}
    assert expected
    for key, steps in expected.items():
        np.testing.assert_allclose(gradients[key], steps, rtol=1e-4, atol=1e-4 * np.abs(steps).max(), err_msg=key)
    for key, array in model.get_parameters().items():
        after = old.get(f"weight {key}", cases.some(before[key]))
        np.testing.assert_allclose(cases.some(array), after, rtol=1e-4, atol=1e-4, err_msg=key)


def test_a_clone_balances_the_pole():
    env = gym.make("CartPole-v0")
    env.seed(0)
    data = generate_expert_traj(lambda obs: int(obs[2] + obs[3] > 0), env=env, n_episodes=3)
    model = PPO2("MlpPolicy", env, seed=0)
    model.pretrain(ExpertDataset(traj_data=data, verbose=0), n_epochs=40, learning_rate=3e-3)
    assert evaluate_policy(model, env, 2)[0] > 150


def test_pretrain_keeps_a_trained_model_whole(dataset, said):
    model = A2C("MlpPolicy", "CartPole-v0", seed=0).pretrain(dataset, 1)
    assert not said()
    twin = copy.deepcopy(model.learn(10))
    model.pretrain(dataset, 1, learning_rate=0)
    assert "call setup_model() first" in said()
    before = flat(model)
    # Its own optimiser must still reach the weights.
    assert (flat(model.learn(10)) == flat(twin.learn(10))).all() and (flat(model) != before).any()


def test_what_cannot_be_learnt_is_refused_by_name(dataset):
    bits = cases.Scripted(cases.VECTOR, gym.spaces.MultiBinary(2), 0)
    three_actions = ExpertDataset(traj_data=expert_cases.expert_data(gym.spaces.Box(0, 1, (4,)), cases.CHOICE))
    refusals = {
        "cannot train an LSTM": lambda: A2C("MlpLstmPolicy", "CartPole-v0").pretrain(dataset),
        "needs a Discrete or Box action space": lambda: A2C("MlpPolicy", bits).pretrain(dataset),
        "observations have the shape (4,)": lambda: DQN("MlpPolicy", "MountainCar-v0").pretrain(dataset),
        "actions have the value 2": lambda: DQN("MlpPolicy", "CartPole-v0").pretrain(three_actions),
        "which a str lacks": lambda: A2C("MlpPolicy", "CartPole-v0").pretrain("expert.npz"),
        "n_epochs must be an int": lambda: A2C("MlpPolicy", "CartPole-v0").pretrain(dataset, 1e3),
        "GAIL has no expert": lambda: GAIL("MlpPolicy", "CartPole-v0").learn(1),
        "d_step=129 is more": lambda: GAIL("MlpPolicy", "CartPole-v0", dataset, d_step=129, **QUICK).learn(1),
        "g_step must be an int": lambda: GAIL("MlpPolicy", "CartPole-v0", dataset, g_step=0).learn(1),
        "Leave hidden_size_adversary": lambda: GAIL.load(FILES / "GAIL.zip", hidden_size_adversary=6),
    }
    for cause, attempt in refusals.items():
        with pytest.raises(UserError, match=re.escape(cause)):
            attempt()


def test_only_an_iterations_last_rollout_is_counted_and_logged(dataset, tmp_path):
    class Halves(ExpertDataset):
        def get_next_batch(self, split=None):
            sizes.append(self.dataloader.batch_size)
            return super().get_next_batch(split)

    env, sizes = cases.Scripted(gym.spaces.Box(-1, 1, (4,)), gym.spaces.Discrete(2), 0), []
    env = gym.wrappers.TimeLimit(env, 1)
    logger.configure(str(tmp_path), ["csv"])
    model = GAIL("MlpPolicy", env, Halves(FILES / "cartpole.npz"), d_step=2, d_stepsize=0, verbose=1, **QUICK)
    model.load_parameters({"adversary/fully_connected_2/weights:0": np.zeros((100, 1))}, exact_match=False)
    model.learn(129)
    assert len(env.unwrapped.actions) == 6 * 128 and sizes == [64] * 4
    first, last = rows(tmp_path / "progress.csv")
    assert (first["TimestepsSoFar"], last["TimestepsSoFar"], last["EpisodesSoFar"]) == ("128", "256", "256")
    assert float(last["EpRewMean"]) == pytest.approx(np.log(2)) and abs(float(last["EpTrueRewMean"])) < 0.4


def test_an_old_file_trains_on_with_its_own_expert_and_is_saved_whole(dataset, tmp_path, said):
    model = GAIL.load(FILES / "GAIL.zip", "CartPole-v0")
    assert (model.g_step, model.hidden_size_adversary) == (2, 5) and not said()
    np.testing.assert_equal(model.expert_dataset.observations, dataset.observations)
    stored = np.load(io.BytesIO(zipfile.ZipFile(FILES / "GAIL.zip").read("parameters")))
    np.testing.assert_equal(dict(model.get_parameters()), dict(stored))
    before = [flat(model, scope) for scope in ("model", "adversary")]
    model.learn(1).save(tmp_path / "again")
    assert (flat(model, "model") != before[0]).any() and (flat(model, "adversary") != before[1]).all()

    again = GAIL.load(tmp_path / "again", "CartPole-v0")
    steps = (dataset.observations, dataset.actions)
    np.testing.assert_equal(again.reward_giver.get_reward(*steps), model.reward_giver.get_reward(*steps))
    again.learn(1).load_parameters(tmp_path / "again")
    assert (flat(again) == flat(model)).all()
    with pytest.raises(UserError, match=r"use GAIL\.load"):
        TRPO.load(tmp_path / "again", "CartPole-v0").learn(1)
    assert TRPO.load(tmp_path / "again", "CartPole-v0", using_gail=False).learn(1).num_timesteps


def test_a_file_of_the_release_that_could_not_train_gail_trains_on(dataset):
    model = GAIL.load(FILES / "released_GAIL.zip", "CartPole-v0", expert_dataset=dataset)
    before = flat(model, "model")
    assert (model.g_step, model.timesteps_per_batch) == (1, 128) and (flat(model.learn(1), "model") != before).any()
