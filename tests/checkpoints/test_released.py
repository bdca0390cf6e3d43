"""What a release stored must open in every later one. The files in `released/FORMAT` are never made again."""

import importlib.util
import json
import pickle
import shutil

import numpy as np
import pytest
import stable_baselines
from stable_baselines import sac
from stable_baselines.common import make_vec_env, policies
from stable_baselines.common.vec_env import VecNormalize

from baselines_compat.logs.results import load_results
from baselines_compat.support import moved
from tests.helpers import ROOT, logs, run
from tests.launchers.test_algorithms import several

FIRST = ROOT / "tests/released/1"
PICKLES = ROOT / "tests/released/pickles"
ANSWERS = json.loads((FIRST / "answers.json").read_text())
RUNS = {
    "atari": "run_atari --env ALE/Breakout-v5 --size 36 --stack 1 --n-steps 100",
    "gym": "run_gym --env Pendulum-v0 --n-steps 128",
}
SMALL = "--num-envs 2 --workers 0 --buffer-size 120 --batch-size 4 --learning-starts 150 --report-every 100"
REPLAY_RUNS = {
    "dqn": f"run_gym --algo dqn --prioritized-replay --hidden-size 8 {SMALL}",
    "her": f"run_robotics --algo sac --her --env tests.launchers.own_env:Walk-v0 --hidden-size 8 {SMALL}",
}


@pytest.mark.parametrize("name", [name for name in ANSWERS if name.endswith(".zip")])
def test_a_model_answers_as_it_did(name):
    model = getattr(stable_baselines, "PPO2" if "/" in name else name.removesuffix(".zip")).load(FIRST / name)
    seen = np.random.RandomState(0).uniform(0, 255 if "atari" in name else 1, (2, *model.observation_space.shape))
    discrete = hasattr(model.action_space, "n")
    answer = model.action_probability(seen) if discrete else model.predict(seen, deterministic=True)[0]
    np.testing.assert_allclose(answer.ravel(), ANSWERS[name], rtol=1e-4, atol=1e-6)


def test_statistics_normalise_as_they_did():
    env = VecNormalize.load(FIRST / "vec_normalize.pkl", make_vec_env("Pendulum-v0"))
    np.testing.assert_allclose(env.normalize_obs(np.ones(3)), ANSWERS["vec_normalize.pkl"])


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumes_with_its_episodes_and_keeps_its_rows(tmp_path, name):
    folder = shutil.copytree(FIRST / name, tmp_path / name)
    command = f"launchers.{RUNS[name]} --noptepochs 1 --workers 0 --num-timesteps 1000".split()
    output = run("-m", *command, "--log-dir", folder)
    assert "Resuming" in output and "lacks some rows" not in output
    rounds_differently = name == "gym" and "Libraries have changed" in output
    assert rounds_differently or "could not be restored" not in output
    for log, before in logs(FIRST / name).items():
        after = logs(folder)[log]
        assert after[: len(before)] == before and len(after) > len(before)
    assert len(load_results(folder)) > len(load_results(FIRST / name)) > 0


def test_runs_with_replay_resume_and_keep_their_rows(tmp_path):
    stored = [ROOT / "tests/released" / name for name in ("3/dqn", "3/her")]
    folders = {path: shutil.copytree(path, tmp_path / path.parent.name / path.name) for path in stored}
    commands = [(f"{REPLAY_RUNS[path.name]} --num-timesteps 400 --log-dir {folders[path]}",) for path in stored]
    for path, (output, status) in zip(stored, several(commands), strict=True):
        assert status == 0 and "Resuming from the checkpoint at 200" in output and "lacks some rows" not in output
        for log, before in logs(path).items():
            after = logs(folders[path])[log]
            assert after[: len(before)] == before and len(after) > len(before)
        assert int(logs(folders[path])["progress.csv"][-1]["n_updates"]) == len(range(152, 401, 4))


def test_pickled_objects_are_found_where_they_have_moved():
    stored = pickle.loads((PICKLES / "objects.pkl").read_bytes())
    assert stored["statistics"].mean.tolist() == stored["answers"]["mean"]
    np.testing.assert_allclose(stored["normalize"].normalize_obs(np.ones(3)), stored["answers"]["normalized"])
    assert len(stored["replay"]) == 12 and stored["replay"].sample(2)[0].shape == (2, 3)
    assert stored["policies"] == [policies.MlpPolicy, policies.FeedForwardPolicy, sac.MlpPolicy]
    assert stored["activation"].__name__ == "relu"


def test_a_pickled_model_answers_as_it_did_and_learns():
    model, answer = pickle.loads((PICKLES / "model.pkl").read_bytes())
    np.testing.assert_allclose(model.predict(np.ones(3), deterministic=True)[0], answer, rtol=1e-4)
    model.set_env(make_vec_env("Pendulum-v0"))
    assert model.learn(8, reset_num_timesteps=False).num_timesteps == 16


def test_each_moved_module_leads_to_modules_that_exist():
    for old in moved.MOVED:
        assert all(map(importlib.util.find_spec, moved.successors(f"baselines_compat.{old}")))
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("baselines_compat.never_there")
