import base64
import io
import json
import os
import pickle
import subprocess
import zipfile

import gym
import numpy as np
import pytest
import stable_baselines
from stable_baselines import A2C, DQN, HER, PPO2, SAC
from stable_baselines.common import make_vec_env
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.common.vec_env import VecNormalize

from baselines_compat.legacy.model_files import old_settings
from baselines_compat.support import archive, notices
from baselines_compat.support.errors import UserError
from tests.helpers import ROOT, SHARED, run

MODELS = ROOT / "tests/legacy/models"
EARLY = MODELS / "early"
PLAIN = MODELS / "PPO2_CartPole-v1_mlp.zip"


@pytest.fixture(autouse=True)
def _unsaid(monkeypatch):
    monkeypatch.setattr(notices, "_said", set())


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip("needs the published agents")
    return SHARED / path


def load(path, **options):
    return getattr(stable_baselines, path.name.split("_")[0]).load(path, **options)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [(None, None), ("models", "probes/saved_models.expected"), ("models/zoo", "models/zoo/saved_models.expected")],
)
def test_old_models_answer_as_they_did(folder, expected):
    folder, expected = (shared(folder), shared(expected)) if folder else (MODELS, MODELS / "saved_models.expected")
    assert (
        run(ROOT / "tests/legacy/model_files/saved_models.py", folder, stderr=subprocess.DEVNULL)
        == expected.read_text()
    )


@pytest.mark.parametrize("name", sorted(json.loads((EARLY / "answers.json").read_text())))
def test_early_releases_models_answer_as_they_did(name):
    """Each was saved, and asked, by the release in its name."""
    observations, answers = json.loads((EARLY / "answers.json").read_text())[name]
    model = load(EARLY / name)
    discrete = hasattr(model.action_space, "n")
    found = model.action_probability(observations) if discrete else model.predict(observations, deterministic=True)[0]
    np.testing.assert_allclose(found, answers, atol=1e-5)


@pytest.mark.parametrize("path", sorted(MODELS.glob("[A-Z]*")), ids=lambda path: path.name)
def test_a_loaded_model_trains_on_and_saves_again(path, tmp_path):
    model = load(path)
    model.set_env(make_vec_env(path.name.split("_")[1], model.n_envs, 0))
    before = model.get_parameters()
    model.learning_starts = 150
    model.learn(max(200, getattr(model, "n_batch", 0)))
    assert any((before[name] != array).any() for name, array in model.get_parameters().items())
    model.save(tmp_path / path.name)
    again = load(tmp_path / path.name)
    np.testing.assert_equal(dict(again.get_parameters()), dict(model.get_parameters()))
    assert again.gamma == model.gamma and again.policy is not None


def test_an_old_her_model_trains_on():
    env = BitFlippingEnv(4, continuous=True, max_steps=4)
    model = HER.load(EARLY / "HER_sac_2.6.0.pkl", env).learn(110)
    assert (model.model_class, model.n_sampled_goal, model.goal_selection_strategy.name) == (SAC, 3, "FINAL")
    assert model.learner.actor_optimizer.steps == 11 and model.predict(env.reset())[0].shape == (4,)


def test_published_agents_get_their_returns():
    def mean_return(path, env_id):
        return evaluate_policy(load(shared(f"models/{path}")), make_vec_env(env_id, seed=0), 20)[0]

    assert mean_return("zoo/PPO2_CartPole-v1_zoo.pkl", "CartPole-v1") == 500
    assert mean_return("zoo/SAC_Pendulum-v0_zoo.pkl", "Pendulum-v0") > -200
    assert mean_return("unloadable/DQN_MountainCar-v0_zoo.pkl", "MountainCar-v0") > -170
    env = VecNormalize(make_vec_env("Acrobot-v1"), training=False)
    env.load_running_average(shared("models/zoo"))
    assert env.obs_rms.count > 1000


def test_schedules_are_recovered_or_named(capsys):
    assert PPO2.load(PLAIN).learning_rate == 2.5e-4 and not capsys.readouterr().err
    assert PPO2.load(MODELS / "PPO2_CartPole-v1_arch.pkl").learning_rate(0.5) == 5e-4
    curved = EARLY / "PPO2_box_2.1.2.pkl"
    assert PPO2.load(curved).learning_rate == 2.5e-4
    assert "Could not recover learning_rate" in capsys.readouterr().err
    assert PPO2.load(curved, custom_objects={"learning_rate": 0.1}).learning_rate == 0.1


def test_our_own_schedules_survive_as_tables(tmp_path):
    PPO2("MlpPolicy", "CartPole-v1", learning_rate=lambda left: left**2, cliprange=lambda left: left / 5).save(
        tmp_path / "m"
    )
    model = PPO2.load(tmp_path / "m")
    assert (model.learning_rate(0.3), model.cliprange(0.123456)) == pytest.approx((0.09, 0.123456 / 5))


def rezipped(changes):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in (archive.unzip(PLAIN, PLAIN) | changes).items():
            target.writestr(name, data)
    return io.BytesIO(file.getvalue())


def test_code_in_a_file_is_never_run(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    data = json.loads(archive.unzip(PLAIN, PLAIN)["data"])
    data["learning_rate"] = {":serialized:": base64.b64encode(pickle.dumps(Maker())).decode()}
    assert PPO2.load(rezipped({"data": json.dumps(data)})).learning_rate == 2.5e-4
    (tmp_path / "file").write_bytes(pickle.dumps(Maker()))
    for opener in (PPO2.load, lambda path: VecNormalize.load(path, make_vec_env("CartPole-v1"))):
        with pytest.raises(UserError, match="does not hold"):
            opener(tmp_path / "file")
    assert not (tmp_path / "ran").exists()


def test_unfit_files_are_named(monkeypatch):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
    for cause, attempt in {
        "cut off": lambda: PPO2.load(io.BytesIO(PLAIN.read_bytes()[:9000])),
        "git lfs pull": lambda: PPO2.load(io.BytesIO(pointer)),
        "stable-baselines3": lambda: PPO2.load(rezipped({"policy.pth": b""})),
        "Open it with PPO2.load": lambda: DQN.load(PLAIN),
        "observation space": lambda: PPO2.load(PLAIN, gym.make("Acrobot-v1")),
        "no model file": lambda: A2C.load("absent"),
        "policy_kwargs do not fit": lambda: SAC.load(MODELS / "SAC_Pendulum-v0_mlp.zip", policy_kwargs={"layers": [3]}),
    }.items():
        with pytest.raises(UserError, match=cause):
            attempt()
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)
    with pytest.raises(UserError, match="unpacks to"):
        PPO2.load(rezipped({"padding": bytes(2**21)}))


@pytest.mark.parametrize("name", ["PPO2_CartPole-v1_arch.pkl", "DQN_CartPole-v1_plain.pkl", PLAIN.name, "ours"])
def test_a_damaged_file_gives_a_clear_error_or_a_whole_model(name, tmp_path):
    path = MODELS / name
    if name == "ours":
        PPO2.load(PLAIN).save(path := tmp_path / "PPO2_ours.zip")
    whole, original, rng, refused = path.read_bytes(), load(path), np.random.default_rng(0), 0
    for _ in range(150):
        at = rng.integers(len(whole) if rng.random() < 0.5 else 2500)
        ending = [b"", whole[at + 9 :], rng.bytes(2) + whole[at + 2 :]][rng.integers(3)]
        try:
            model = type(original).load(io.BytesIO(whole[:at] + ending))
        except UserError:
            refused += 1
            continue
        assert model.predict(np.zeros(4))[0] in (0, 1)
        if path.suffix == ".zip":  # A pickle has no checksum.
            np.testing.assert_equal(dict(model.get_parameters()), dict(original.get_parameters()))
    assert refused > 75


def test_the_earliest_td3_files_are_told_from_sacs():
    early = {"tau": 0.005, "learning_starts": 100, "action_noise": None}
    assert old_settings.algorithm_of(early) == "TD3" and old_settings.algorithm_of({"tau": 0.005}) is None
    assert old_settings.algorithm_of(early | {"ent_coef": "auto"}) == "SAC"
