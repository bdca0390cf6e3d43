"""`--load` starts a run from a model of any age."""

import shutil
from argparse import Namespace

import numpy as np
import pytest
import torch

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.envs.spaces import Box, Discrete
from baselines_compat.legacy.model_files import models
from baselines_compat.legacy.model_files.weight_names import with_action_values
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.encoder import Encoder
from launchers.evaluate.subject import open_subject
from launchers.job.start import dump
from launchers.job.start.model import complete, for_bytes
from tests.helpers import ROOT, logs
from tests.launchers.test_algorithms import several, weights

OLD = ROOT / "tests/legacy/models"
JOB = "run_gym --num-envs 2 --workers 0 --num-timesteps 64"
PPO = "--n-steps 16 --nminibatches 1 --noptepochs 1"
PENDULUM = "--env Pendulum-v0"
REPLAY = "--learning-starts 48 --batch-size 8 --train-freq 8 --gradient-steps 1"
NORMALISED = f"{PPO} {PENDULUM} --load {OLD}/PPO2_Pendulum-v0_normalised.zip --vec-normalize {OLD}/vec_normalize.pickle"
SCRIPTS = ROOT / "tests/released/model-3/normalized.zip"
FITTING = {
    "PPO2_CartPole-v1_arch.pkl": PPO,
    "PPO2_CartPole-v1_lstm.zip": PPO,
    "PPO1_CartPole-v1_mlp.zip": "--algo a2c",
    "TRPO_CartPole-v1_mlp.zip": "--algo trpo --n-steps 16 --nminibatches 1 --vf-iters 1",
    "ACER_CartPole-v1_mlp.zip": "--algo acer",
    "DQN_CartPole-v1_plain.pkl": f"--algo dqn {REPLAY}",
    "SAC_Pendulum-v0_mlp.zip": f"--algo sac {PENDULUM} {REPLAY}",
    "TD3_Pendulum-v0_mlp.zip": f"--algo td3 {PENDULUM} {REPLAY}",
    "DDPG_Pendulum-v0_mlp.zip": f"--algo ddpg {PENDULUM} {REPLAY}",
}
REFUSED = {
    "DQN_CartPole-v1_plain.pkl": "model of DQN, whose network --algo ppo cannot train",
    "DQN_CartPole-v1_plain.pkl --algo dqn --no-layer-norm": "It has --layer-norm on, not off",
    "PPO2_CartPole-v1_mlp.zip --env Acrobot-v1": "The model's observation space is",
    "PPO2_CartPole-v1_mlp.zip --normalize": "It has --normalize off, not on",
    "PPO2_CartPole-v1_mlp.zip --layers 7": "--layers asks for (7,)",
    "PPO2_CartPole-v1_lstm.zip": "Give --nminibatches 1",
    "joblib_variables --env Acrobot-v1": "has the shape (2,), and this env needs (3,)",
    "absent.zip": "There is no model file",
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("loaded")
    commands = {name: f"{flags} --load {OLD / name}" for name, flags in FITTING.items()}
    commands |= {f"refused {flags}": f"--load {OLD}/{flags}" for flags in REFUSED}
    commands |= {
        "normalised": NORMALISED,
        "scripts": f"{PPO} --frame-stack 2 --load {SCRIPTS}",
        "dump": f"{PPO} --load {OLD}/joblib_variables",
        "ours": PPO,
        "still": f"{PPO} --load {root}/ours --learning-rate 0 --seed 1",
        "whole": f"{PPO} --load {root}/copy.zip",
        "parts": f"{PPO} --load {root}/copy.zip --stop-at 32",
        "parts other": f"{PPO} --load {root}/ours",
        "parts none": PPO,
        "parts gone": f"{PPO} --load {root}/gone.zip",
    }
    shutil.copy(OLD / "PPO2_CartPole-v1_mlp.zip", root / "copy.zip")
    said = several([(f"{JOB} {flags} --log-dir {root / name.split()[0]}",) for name, flags in commands.items()])
    return root, dict(zip(commands, said, strict=True))


@pytest.mark.parametrize("name", FITTING)
def test_an_old_model_trains_on_from_its_weights(runs, name):
    root, said = runs
    assert said[name][1] == 0, said[name][0]
    old, new = models.read(OLD / name, quiet=True), models.read(root / name / "model.zip")
    if old.algorithm == "ACER":
        old = with_action_values(old)
    assert new.architecture == old.architecture
    assert 0 < max(np.abs(new.weights[part] - array).max() for part, array in old.weights.items()) < 0.1


@pytest.mark.parametrize("flags", REFUSED)
def test_a_misfit_is_refused_by_name(runs, flags):
    text, status = runs[1][f"refused {flags}"]
    assert status == 2 and "--load" in text and REFUSED[flags] in text
    assert not (runs[0] / "refused").exists()


@pytest.mark.parametrize("name", ["normalised", "scripts"])
def test_a_wrappers_statistics_move_into_the_network(runs, name):
    assert runs[1][name][1] == 0, runs[1][name][0]
    flags = Namespace(env="Pendulum-v0", vec_normalize=OLD / "vec_normalize.pickle")
    old = open_subject(SCRIPTS) if name == "scripts" else open_subject(OLD / "PPO2_Pendulum-v0_normalised.zip", flags)
    (layer,) = (layer for layer in old.layers if layer.is_statistics)
    mean, variance, clip, epsilon = layer.arguments
    if name == "scripts":  # It stacked two observations after normalising them.
        mean, variance = np.tile(mean, 2), np.tile(variance, 2)
    seen = np.random.default_rng(0).normal(mean, 5 * np.sqrt(variance), (50, len(mean)))
    expected = np.clip((seen - mean) / np.sqrt(variance + epsilon), -clip, clip)
    np.testing.assert_allclose(open_subject(runs[0] / name).network.encode(seen), expected, atol=1e-4)


def test_baselines_own_variables_show_their_network(runs):
    """Its value is the number of its 3 hidden units."""
    assert runs[1]["dump"][1] == 0, runs[1]["dump"][0]
    network = open_subject(runs[0] / "dump/initial_model.zip").network
    assert network(torch.full((1, 4), 9.0))[1].item() == pytest.approx(3)


def test_a_dump_with_two_towers_brings_its_statistics(tmp_path):
    layers = {"pi/mlp_fc0": (2, 5), "vf/mlp_fc0": (2, 5), "pi": (5, 1), "vf": (5, 1)}
    variables = {f"ppo2_model/{name}/w:0": np.ones(shape) for name, shape in layers.items()}
    variables |= {f"ppo2_model/{name}/b:0": np.zeros(shape[1]) for name, shape in layers.items()}
    variables |= {"ppo2_model/pi/logstd:0": np.zeros((1, 1)), "ppo2_model/pi/w/Adam:0": np.zeros((5, 1))}
    variables |= {"ob_rms/mean:0": np.ones(2), "ob_rms/std:0": np.full(2, 4.0)}
    model = dump.as_model(variables, Box(-9, 9, (2,)), Box(-99, 99, (1,)), "relu")
    network = complete(model, tmp_path, "Any-v0", None, seeks_statistics=True).network()
    assert (network.architecture.actor, network.architecture.critic) == ((5,), (5,))
    assert network.act(np.full((1, 2), 3.0)).item() == pytest.approx(10)


def test_a_run_folder_gives_its_weights_and_its_statistics_count_on(runs):
    before, after = weights(runs[0] / "ours"), weights(runs[0] / "still")
    assert after.pop("encoder.normalizer.count") == pytest.approx(128.01)
    for name in (name for name in after if not name.startswith("encoder")):
        np.testing.assert_array_equal(after[name], before[name])


def test_a_resume_needs_no_file_and_notices_another(runs):
    root, said = runs
    for name in ("parts other", "parts none"):
        assert said[name][1] == 2 and "the digest of the model that --load gives was" in said[name][0]
    assert logs(root / "parts") == logs(root / "whole")
    np.testing.assert_equal(weights(root / "parts"), weights(root / "whole"))


@pytest.mark.parametrize("divisor", [None, 255])
def test_a_model_of_scaled_frames_sees_the_same_in_bytes(divisor):
    space, architecture = Box(0, 1, (36, 36, 1), np.float32), Architecture(extractor="impala_cnn", divisor=divisor)
    converted = for_bytes(ModelFile("PPO2", space, Discrete(2), architecture, {}, {}))
    frames = torch.randint(256, (1, 36, 36, 1), dtype=torch.uint8)
    in_bytes = Encoder(converted.observation_space, converted.architecture)(frames)
    torch.testing.assert_close(in_bytes, Encoder(space, architecture)(frames / 255))
