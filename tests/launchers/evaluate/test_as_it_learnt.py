"""A model is played under the statistics and wrappers that it learnt under, and its file has no module imported."""

import argparse
import copy
import dataclasses
import pkgutil
import shutil
import sys

import gym
import numpy as np
import pytest
from baselines.common import vec_env as openai
from stable_baselines import A2C, DQN, PPO2, SAC
from stable_baselines.common import atari_wrappers, make_vec_env
from stable_baselines.common.callbacks import CheckpointCallback
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv, VecCheckNan, VecFrameStack, VecNormalize

from baselines_compat import get_protocol, make_atari_env
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.model_files import training_env
from baselines_compat.support import archive
from baselines_compat.support.errors import UserError
from launchers.evaluate import __main__ as evaluate
from launchers.evaluate.player import Player
from launchers.evaluate.subject import open_as_asked, open_subject
from tests.helpers import ROOT

SMALL = {"policy_kwargs": {"net_arch": [4]}, "seed": 0}
ZOO_CONFIG = "!!python/object/apply:collections.OrderedDict\n- - [gamma, 0.99]\n"


class Mirrored(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        self.steps += 1
        return -observation, 100 * reward, done or self.steps == 3, info

    def reset(self):
        self.steps = 0
        return -self.env.reset()


class Doubled(gym.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def subject_of(*words):
    return open_as_asked(evaluate.make_parser().parse_args(map(str, words)))


def first_observations(subject):
    """What the env gives, and what the network gets."""
    raw = []

    def keep(env):
        return gym.wrappers.TransformObservation(env, lambda seen: raw.append(seen) or seen)

    seen = subject.prepare(subject.make_env(subject.env_ids[0], 0, keep).reset())
    return raw[0], seen


def assert_normalised_by(env, *words):
    raw, seen = first_observations(subject_of(*words))
    assert not np.allclose(raw, seen)
    np.testing.assert_allclose(seen, env.normalize_obs(raw))


def save_as_old(model, path):
    dataclasses.replace(model._as_file(), training_env=None).save(path)


@pytest.fixture
def trained():
    env = VecNormalize(make_vec_env("CartPole-v1"), clip_obs=0.5)
    return A2C("MlpPolicy", VecCheckNan(env), **SMALL).learn(20), env


def test_statistics_stay_with_the_weights(trained):
    model, env = trained
    model.save("first")
    model.set_env(make_vec_env("CartPole-v1"))
    copy.deepcopy(model).save("moved")
    A2C.load("first").save("bare")
    A2C.load("first", make_vec_env("CartPole-v1")).save("raw")
    other = A2C("MlpPolicy", "CartPole-v1", **SMALL)
    other.load_parameters("first")
    other.save("taken")
    for name in ("first", "moved", "bare", "raw", "taken"):
        assert_normalised_by(env, f"{name}.zip")
    seen = np.full(4, 0.3)
    np.testing.assert_array_equal(A2C.load("first").action_probability(seen), model.action_probability(seen))
    model.learn(5).save("relearnt")
    np.testing.assert_array_equal(*first_observations(subject_of("relearnt.zip")))


def test_a_callbacks_save_has_the_statistics_of_its_time():
    env = openai.VecNormalize(make_vec_env("Pendulum-v0"))
    then = []

    def keep(names, _):
        then.append(env.ob_rms.mean)

    SAC("MlpPolicy", env, policy_kwargs={"layers": [4]}).learn(10, [CheckpointCallback(5, "."), keep])
    (layer,) = subject_of("rl_model_5_steps.zip").layers
    np.testing.assert_array_equal(layer.arguments[0], then[4])
    assert_normalised_by(env, "rl_model_10_steps.zip")


def test_wrappers_in_workers_and_around_them_keep_their_order():
    def make():
        return gym.wrappers.TimeAwareObservation(Doubled(gym.make("Pendulum-v0", g=2.0)))

    inner = VecNormalize(SubprocVecEnv([make]))
    model = PPO2("MlpPolicy", VecFrameStack(inner, 2), n_steps=8, **SMALL).learn(8)
    inner.close()
    model.save("agent")
    subject = subject_of("agent.zip")
    raw, seen = first_observations(subject)
    np.testing.assert_allclose(seen, [0, 0, 0, 0, *inner.normalize_obs(np.append(raw, 0))], rtol=1e-6)
    assert subject.options == {"g": 2.0}


def test_a_scripts_own_wrapper_is_named_or_refused():
    DQN("MlpPolicy", Mirrored(gym.make("CartPole-v1"))).save("agent")
    with pytest.raises(UserError, match="--wrapper MODULE:Mirrored"):
        first_observations(subject_of("agent.zip"))
    subject = subject_of("agent.zip", "--wrapper", f"{__name__}:Mirrored")
    raw, seen = first_observations(subject)
    assert (seen == -raw).all() and Player(subject).play("CartPole-v1", 0)["return"] == 3
    np.testing.assert_array_equal(*first_observations(subject_of("agent.zip", "--without", "Mirrored")))
    gym.register("Mirrored-v0", entry_point=lambda: Mirrored(gym.make("CartPole-v1")))
    assert Player(subject_of("agent.zip", "--env", "Mirrored-v0")).play("Mirrored-v0", 0)["return"] == 300
    with pytest.raises(UserError, match="no wrapper Doubled"):
        subject_of("agent.zip", "--without", "Doubled")


def test_a_scripts_time_limit_counts_where_the_env_has_none():
    gym.register("Endless-v0", entry_point=gym.spec("Pendulum-v0").entry_point)
    for env_id, steps in (("Endless-v0", 7), ("Pendulum-v0", 200)):
        A2C("MlpPolicy", gym.wrappers.TimeLimit(gym.make(env_id), 7), **SMALL).save("agent")
        assert Player(subject_of("agent.zip"), horizon=300).play(env_id, 0)["steps"] == steps


def test_an_atari_model_keeps_its_protocol():
    game = "PongNoFrameskip-v4"
    skipping = atari_wrappers.MaxAndSkipEnv(gym.make(game), skip=3)
    classic = atari_wrappers.FrameStack(atari_wrappers.WarpFrame(skipping, 8, 8), 2)
    fused = VecFrameStack(make_atari_env(game, 1, 0, protocol=get_protocol("dopamine", size=8, stack=1)), 3)
    for env, expected in (
        (classic, {"skip": 3, "start_max": 0, "life": "ignore", "fire": False, "stack": 2, "zero_pad": False}),
        (fused, {"color": "emulator-grey", "sticky": 0.25, "size": 8, "stack": 3, "zero_pad": True}),
    ):
        A2C("MlpPolicy", env, **SMALL).save("agent")
        subject = subject_of("agent.zip")
        assert expected.items() <= subject.options.items() and Player(subject, horizon=2).play(game, 0)["steps"] == 2
    cut = Player(subject, frames=10).play(game, 0)
    assert (cut["frames"], cut["cut_by_time_limit"], cut["cut_by_horizon"]) == (12, True, False)
    PPO2.load(ROOT / "tests/released/1/atari/model.zip").save("again")
    assert subject_of("again.zip").options == subject_of(ROOT / "tests/released/1/atari").options


def test_the_stock_wrappers_exist():
    for path, _ in training_env.STOCK.values():
        cls = pkgutil.resolve_name(f"baselines_compat.{path}")
        assert f"{cls.__module__}:{cls.__name__}" == f"baselines_compat.{path}"


def test_an_old_models_statistics_are_found_as_the_zoo_keeps_them(trained, tmp_path):
    model, env = trained
    (folder := tmp_path / "CartPole-v1").mkdir()
    for name in ("CartPole-v1.zip", "best_model.zip"):
        save_as_old(model, name)
    (folder / "config.yml").write_text(ZOO_CONFIG + "  - [normalize, \"{'clip_obs': 0.5}\"]\n")
    with pytest.raises(UserError, match="missing"):
        subject_of("CartPole-v1.zip", "--env", "CartPole-v1")
    env.save_running_average(folder)
    assert_normalised_by(env, "CartPole-v1.zip", "--env", "CartPole-v1")
    model.learn(20)
    env.save(folder / "vecnormalize.pkl")
    assert_normalised_by(env, "best_model.zip", "--env", "CartPole-v1")
    (folder / "config.yml").write_text(ZOO_CONFIG + "  - [env_wrapper, utils.wrappers.Own]\n  - [frame_stack, 2]\n")
    with pytest.raises(UserError, match="does not ask for"):
        subject_of("best_model.zip", "--env", "CartPole-v1")
    with open(folder / "config.yml", "a") as config:
        config.write("  - [n_timesteps, 20]\n")
    names = [layer.name for layer in subject_of("best_model.zip", "--env", "CartPole-v1").layers]
    assert names == ["Own", "flatten", "VecFrameStack"]
    (folder / "config.yml").write_text("!!python/object/apply:os.mkdir [made]")
    with pytest.raises(UserError, match="damaged"):
        subject_of("best_model.zip", "--env", "CartPole-v1")
    assert not (tmp_path / "made").exists()


def test_statistics_beside_an_old_model_are_taken_unless_they_may_be_anothers(trained):
    model, env = trained
    words = ("agent.zip", "--env", "CartPole-v1")
    save_as_old(model, "agent.zip")
    bare = subject_of(*words).digest
    env.save("mine.pkl")
    with pytest.raises(UserError, match=r"may have learnt under mine\.pkl"):
        subject_of(*words)
    shutil.move("mine.pkl", "vec_normalize.pkl")
    A2C("MlpPolicy", "Acrobot-v1", **SMALL).save("unrelated")
    assert_normalised_by(env, *words)
    assert subject_of(*words).digest != bare
    A2C("MlpPolicy", "CartPole-v1", **SMALL).save("rival")
    with pytest.raises(UserError, match=r"or to rival\.zip"):
        subject_of(*words)
    assert_normalised_by(env, *words, "--vec-normalize", "vec_normalize.pkl")
    for raw in ((*words, "--without", "VecNormalize"), ("rival.zip",)):
        np.testing.assert_array_equal(*first_observations(subject_of(*raw)))


def test_a_module_is_imported_only_on_the_users_word(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "strangers.py").touch()
    named, released = "strangers:Pendulum-v0", ROOT / "tests/released/1/gym/model.zip"
    file = ModelFile.decode(archive.unzip(released, released), released)
    dataclasses.replace(file, settings=file.settings | {"env": named}).save("model.zip")
    for flags in ({}, {"env": named}):  # A report passes on the ids in its runs' files.
        with pytest.raises(UserError, match="--import strangers"):
            open_subject(tmp_path, argparse.Namespace(**flags))
    with pytest.raises(UserError, match="--import strangers"):
        Player(open_subject(released)).play(named, 0)
    assert "strangers" not in sys.modules
    for words in (("--import", "strangers"), ("--env", named)):
        assert subject_of(tmp_path, *words).env_ids == [named] and sys.modules.pop("strangers")

    script = A2C("MlpPolicy", DummyVecEnv([lambda: gym.make("CartPole-v1")]), **SMALL)._as_file()
    script.training_env = script.training_env | {"kwargs": {"env_id": named}}
    script.save("agent.zip")
    with pytest.raises(UserError, match="its own env_id"):
        subject_of("agent.zip")


def test_a_released_model_keeps_its_statistics():
    raw, seen = first_observations(subject_of(ROOT / "tests/released/model-3/normalized.zip"))
    np.testing.assert_allclose(seen, [0, 0, 0, 0, *(raw - 1) / 2], rtol=1e-6)


def test_an_old_atari_model_gets_the_stock_preprocessing_only_where_it_fits(tmp_path):
    def options(shape, env_id, *flags):
        env = gym.make("CartPole-v1")
        env.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        save_as_old(PPO2("MlpPolicy", env, **SMALL), "old.zip")
        return subject_of("old.zip", "--env", env_id, *flags).options

    game = "PongNoFrameskip-v4"
    for shape, env_id, cause in [
        ((42, 42, 4), game, "never gave"),
        ((84, 84, 3), game, "colours or frames"),
        ((84, 84, 4), "Pong-v0", "skips frames itself"),
    ]:
        with pytest.raises(UserError, match=cause):
            options(shape, env_id)
    assert options((42, 42, 4), game, "--size", "42")["size"] == 42
    assert options((84, 84, 8), game)["stack"] == 8
    (tmp_path / game).mkdir()
    (tmp_path / game / "config.yml").write_text(ZOO_CONFIG + "  - [frame_stack, 2]\n")
    assert options((84, 84, 8), game)["stack"] == 4


@pytest.mark.parametrize("name", ["model.zip", "run.json"])
def test_results_do_not_replace_the_model_or_its_runs_files(name, tmp_path):
    PPO2("MlpPolicy", "CartPole-v1", **SMALL).save(tmp_path / "model")
    (tmp_path / "run.json").write_text("{}")
    with pytest.raises(UserError, match="--json would replace"):
        evaluate._prepare_outputs(evaluate.make_parser().parse_args([str(tmp_path), "--json", str(tmp_path / name)]))
