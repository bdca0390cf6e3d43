"""Exported files act as their models do, in the real libraries and without this package."""

import dataclasses
import logging
import os
import pickle
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from baselines_compat import envs
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.envs.spaces import Box, Discrete, MultiBinary, MultiDiscrete
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import weights_of
from baselines_compat.support import archive
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import MissingExtra
from launchers.evaluate.subject import open_subject
from launchers.export.__main__ import export, make_parser
from tests import helpers

RELEASED = helpers.ROOT / "tests/released"
PENDULUM = envs.make("Pendulum-v0")
ROW, TORQUE = PENDULUM.observation_space, PENDULUM.action_space
BYTES, FLOATS = Box(0, 255, (44, 52, 2), np.uint8), Box(0, 1, (44, 52, 2))
UNEVEN = Box(np.array([-0.2, 1]), np.array([0.3, 4]))
STATISTICS = ["VecNormalize", [np.array([0.5, -1, 2]), np.array([0.1, 4, 1]), 1.5, 1e-8]]
PIXELS = [
    "PixelStatistics",
    [np.linspace(0, 1, 44 * 52 * 2).reshape(44, 52, 2), np.full((44, 52, 2), 0.1), np.inf, 0.0],
]
BYTE_STATISTICS = ["VecNormalize", [np.full(3, 120.0), np.full(3, 400.0), 10.0, 1e-8]]
MLP, CNN = {"actor": (8, 6), "critic": (8, 6)}, {"extractor": "cnn", "extractor_kwargs": {"dense": 16}}
CONVOLUTIONS = {"extractor": "cnn", "extractor_kwargs": {"convs": [(4, 8, 4), (3, 3, 2)], "dense": 0}}
RELU, NORMALIZED = MLP | {"activation": "relu"}, {"normalize": True, "clip": (-1, 1)}
ALL = "sb3 torch onnx"


class Squeeze(torch.nn.Sequential):
    """A user's extractor, which would act at random in train mode."""

    def __init__(self, shape):
        super().__init__(torch.nn.Linear(*shape, 5), torch.nn.Dropout())


class Branching(Squeeze):
    def forward(self, x):
        return super().forward(x if x.sum() > 0 else -x)


@dataclasses.dataclass
class Made:
    """A script's model with random weights. `opener` is its class in stable-baselines3."""

    targets: str
    algorithm: str
    opener: str
    observations: object
    actions: object
    shape: dict
    layers: list = dataclasses.field(default_factory=list)

    def save(self, path):
        kind = self.algorithm.lower() if self.algorithm in ("DQN", "SAC", "TD3", "DDPG") else "actor_critic"
        network = build(self.observations, self.actions, Architecture(kind=kind, **self.shape))
        weights, stream = weights_of(network), np.random.default_rng(0)
        for name, array in weights.items():
            spread = 1.5 / np.sqrt(array[0].size) if array.ndim > 1 else 1 if "norm.weight" in name else 0.1
            drawn = stream.normal(0, spread, array.shape)
            weights[name] = np.array({"count": 1.0, "squares": 2 + drawn}.get(name.split(".")[-1], drawn), array.dtype)
        learnt = {"id": "Pendulum-v0", "kwargs": {}, "layers": self.layers}
        spaces = self.observations, self.actions
        ModelFile(self.algorithm, *spaces, network.architecture, weights, {"gamma": 0.9}, {}, learnt).save(path)
        own = self.shape.get("extractor")
        return [path, "--extractor", f"{__name__}:{own.__name__}"] if callable(own) else [path]


@dataclasses.dataclass
class Stored:
    targets: str
    opener: str
    arguments: list

    def save(self, path):
        return [RELEASED / self.arguments[0], *self.arguments[1:]]


MODELS = {
    "ppo-trains": Made(ALL, "PPO2", "PPO", ROW, TORQUE, MLP | {"shared": (5,)}, [STATISTICS, ["ClipAction", []]]),
    "trpo": Made("sb3", "TRPO", "PPO", ROW, UNEVEN, MLP | NORMALIZED | {"activation": "leaky_relu"}),
    "acktr": Made("sb3 onnx", "ACKTR", "A2C", MultiDiscrete([3, 4]), MultiDiscrete([2, 5]), MLP),
    "a2c": Made("sb3 torch", "A2C", "A2C", Discrete(9), MultiBinary(6), MLP),
    "acer": Made("torch", "ACER", "", ROW, Discrete(5), MLP | {"action_values": True}),
    "dqn": Made(ALL, "DQN", "DQN", ROW, Discrete(5), RELU | {"dueling": True, "layer_norm": True, "shared": (7,)}),
    "sac": Made("sb3 torch", "SAC", "SAC", ROW, UNEVEN, RELU, [["ClipObservation", [0.5]]]),
    "td3": Made("sb3 torch", "TD3", "TD3", ROW, UNEVEN, RELU),
    "ddpg-trains": Made("sb3 torch", "DDPG", "DDPG", ROW, TORQUE, RELU | NORMALIZED | {"layer_norm": True}),
    "ppo-images": Made(ALL, "PPO1", "PPO", BYTES, UNEVEN, CNN | {"critic_extractor": True}),
    "dqn-images": Made("sb3", "DQN", "DQN", BYTES, Discrete(5), RELU | CONVOLUTIONS | {"dueling": True}),
    "sac-images": Made("sb3", "SAC", "SAC", FLOATS, UNEVEN, RELU | CNN, [PIXELS]),
    "td3-images": Made("sb3", "TD3", "TD3", BYTES, UNEVEN, RELU | CNN | NORMALIZED),
    "flat-images": Made("sb3", "A2C", "A2C", BYTES, UNEVEN, MLP),
    "impala": Made(
        "torch", "PPO2", "", BYTES, UNEVEN, {"extractor": "impala_cnn", "extractor_kwargs": {"depths": [2]}}
    ),
    "truncating": Made("onnx", "PPO2", "", Box(0, 255, (3,), np.uint8), UNEVEN, MLP, [BYTE_STATISTICS]),
    "lstm": Made("torch onnx", "PPO2", "", ROW, UNEVEN, {"shared": (5,), "lstm": 4, "lstm_layer_norm": True}),
    "own": Made("onnx", "PPO2", "", ROW, UNEVEN, MLP | {"extractor": Squeeze}),
    "run_gym": Stored("sb3", "PPO", ["1/gym"]),
    "run_atari": Stored("sb3", "PPO", ["1/atari"]),
    "tf-images": Stored("torch", "", ["model-2/extractor.zip", "--env", "CartPole-v1"]),
    "tf-sac": Stored("onnx", "", ["model-2/sac.zip", "--env", "Pendulum-v0", "--without", "step"]),
    "tf-lstm": Stored("torch", "", ["model-2/memory.zip", "--env", "CartPole-v1", "--without", "step"]),
}
CASES = [(name, target) for name, model in MODELS.items() for target in model.targets.split()]


def parsed(*arguments):
    return make_parser().parse_args(list(map(str, arguments)))


def observations_for(space, *batch):
    stream = np.random.default_rng(1)
    if not isinstance(space, Box):
        return stream.integers(getattr(space, "nvec", None) if space.shape else space.n, size=(*batch, *space.shape))
    if space.dtype == np.uint8:
        return stream.integers(256, size=(*batch, *space.shape), dtype=np.uint8)
    return stream.normal(0, 2, (*batch, *space.shape)).astype(np.float32)


def as_evaluate_sees(subject, observations):
    for name, arguments in subject.layers:
        if name in ("VecNormalize", "PixelStatistics"):
            mean, variance, clip, epsilon = arguments
            observations = np.clip((observations - mean) / np.sqrt(variance + epsilon), -clip, clip)
        elif name == "ClipObservation":
            observations = observations.clip(-arguments[0], arguments[0])
    return subject.prepare(observations)


@torch.no_grad()
def values_of(network, observations):
    encoded, kind = network.encode(observations), network.architecture.kind
    if kind == "actor_critic":
        return [network.heads(encoded, None)[1]]
    if kind == "dqn":
        return [network.online(encoded), network.target(encoded)]
    sides = [network.critics, network.critics if kind == "sac" else network.target_critics]
    names = ["qf"] if kind == "ddpg" else ["qf1", "qf2"]
    values = [value[:, None] for side in sides for value in side(encoded, network.actor(encoded), *names)]
    return [network.returns.mean + value * network.returns.std for value in values] if kind == "ddpg" else values


def exported(folder, name, target):
    """The case for the other process, and the answers that are right."""
    model, file = MODELS[name], folder / f"{name}-as.{target.replace('torch', 'pt2')}"
    args = parsed(*model.save(folder / f"{name}.zip"), "--to", target, "--output", file)
    export(args)
    subject = open_subject(args.model, args)
    network, rows = subject.network, 1 if name == "tf-lstm" else 3
    if memory := network.initial_lstm_state(rows):
        steps, state = observations_for(network.observation_space, 4, rows), memory.state.numpy()
        actions = [network.act(as_evaluate_sees(subject, step), None, memory) for step in steps]
        return (target, str(file), steps, state), {"actions": np.array(actions), "state": memory.state.numpy()}
    observations = observations_for(network.observation_space, 24)
    seen = as_evaluate_sees(subject, observations)
    right = {"actions": network.act(seen), "first": network.act(seen)[:1]}
    if target == "sb3":
        right["values"] = np.array(values_of(network, seen))
    return (target, str(file), observations, model.opener if target == "sb3" else None), right


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    logging.getLogger("torch.__trace").handlers.clear()  # With pytest's handlers, torch describes its every step.
    cases, right = zip(*(exported(folder, *case) for case in CASES), strict=True)
    (folder / "cases").write_bytes(pickle.dumps(cases))
    # Without `site`, no .pth file leads to the checkout.
    packages = os.pathsep.join(path for path in sys.path if path.endswith("-packages"))
    helpers.run("-S", Path(__file__).with_name("without_us.py"), "cases", cwd=folder, env={"PYTHONPATH": packages})
    return dict(zip(CASES, zip(pickle.loads((folder / "cases").read_bytes()), right, strict=True), strict=True))


def test_each_file_answers_as_its_model_does(answers):
    for case, (found, right) in answers.items():
        if isinstance(MODELS[case[0]], Made):
            assert len(np.unique(right["actions"], axis=0)) > 1, f"{case} acts alike on all observations"
        for key, value in right.items():
            assert np.shape(found[key]) == value.shape, (case, key)
            np.testing.assert_allclose(found[key], value, rtol=1e-4, atol=1e-4, err_msg=f"{case}: {key}")
    # Only a model that needs more than the library's own extractors carries code.
    extractors = [answers[name, "sb3"][0]["extractor"] for name in ("td3", "ppo-images", "ppo-trains")]
    assert extractors == ["FlattenExtractor", "NatureCNN", "Features"]
    for name in ("ppo-trains", "ddpg-trains"):
        found = answers[name, "sb3"][0]
        assert found["gamma"] == 0.9 and 0 < np.abs(found["trained"] - found["actions"]).max() < 1


def small(shape=MLP, layers=(), actions=TORQUE, algorithm="PPO2", observations=ROW):
    return Made("", algorithm, "", observations, actions, shape, list(layers))


@pytest.mark.parametrize(
    "model, target, message",
    [
        (MODELS["lstm"], "sb3", "cannot hold an LSTM. Use --to onnx"),
        (MODELS["acer"], "sb3", "ACER's critic"),
        (small(algorithm="ACER"), "sb3", "ACER's critic"),  # An old file opens with its unused head for the value.
        (small(MLP | {"extractor": Branching}), "torch", "cannot hold this network (GuardOnDataDependent"),
        (MODELS["impala"], "sb3", "the extractor impala_cnn"),
        (MODELS["own"], "sb3", "the extractor Squeeze"),
        (MODELS["truncating"], "sb3", "cast back to integers"),
        (MODELS["tf-images"], "sb3", "translated from TensorFlow"),
        (small(actions=Box(-np.inf, np.inf, (1,))), "sb3", "actions without bounds"),
        (small(algorithm="DDPG"), "sb3", "DDPG's critic with tanh"),
        (small(layers=[STATISTICS, ["VecFrameStack", [1]]]), "onnx", "VecFrameStack, which comes after VecNormalize"),
        (small(layers=[STATISTICS, ["Noisy", None]]), "torch", "pass --without Noisy"),
        (small(layers=[["VecNormalize", None]]), "torch", "whose statistics its file lacks"),
        (small(layers=[PIXELS]), "torch", "statistics are for a Box of shape (44, 52, 2)"),
    ],
)
def test_what_a_target_cannot_hold_is_refused_by_name(tmp_path, model, target, message):
    with pytest.raises(UserError, match=re.escape(message)):
        export(parsed(*model.save(tmp_path / "model.zip"), "--to", target, "--output", tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_the_wrappers_that_stay_with_the_env_are_listed(tmp_path, capsys):
    model = small(layers=[["VecFrameStack", [3]], ["Noisy", None], STATISTICS, ["RescaleAction", [-1, 1]]])
    export(parsed(*model.save(tmp_path / "model.zip"), "--to", "sb3", "--output", tmp_path / "a.zip"))
    assert "shape (3,), from an env under VecFrameStack(3), Noisy, RescaleAction(-1, 1)." in capsys.readouterr().err
    path = RELEASED / "1/gym/model.zip"
    launched = ModelFile.decode(archive.unzip(path, path), path)
    launched.settings |= {"wrapper": ["TimeFeatureWrapper"], "frame_stack": 2}
    launched.save(tmp_path / "launched.zip")
    export(parsed(tmp_path / "launched.zip", "--to", "sb3", "--output", tmp_path / "c.zip"))
    assert "under TimeFeatureWrapper, VecFrameStack(2)." in capsys.readouterr().err
    export(parsed(RELEASED / "1/atari", "--to", "sb3", "--output", tmp_path / "b.zip"))
    assert re.search(r"PPO\.load.* the Atari protocol deepmind\(size=36, stack=1", capsys.readouterr().err)


@pytest.mark.parametrize("output", ["model.zip", "progress.csv", "run.json", "best_model.zip", "bare", "link"])
def test_no_model_and_no_file_of_a_run_is_replaced(tmp_path, output):
    run = shutil.copytree(RELEASED / "1/gym", tmp_path / "run")
    shutil.copy(run / "model.zip", run / "bare")
    (run / "link").symlink_to("model.zip")
    before = {path: path.read_bytes() for path in run.iterdir() if path.is_file()}
    with pytest.raises(UserError, match="Name another file"):
        export(parsed(run, "--to", "torch", "--output", run / output))
    assert {path: path.read_bytes() for path in run.iterdir() if path.is_file()} == before


@pytest.mark.parametrize("target, library", [("sb3", "stable_baselines3"), ("onnx", "onnxscript")])
def test_a_missing_library_names_the_extra(tmp_path, monkeypatch, target, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(MissingExtra, match=rf"needs {library}.*baselines-compat\[export\]"):
        export(parsed(RELEASED / "1/gym", "--to", target, "--output", tmp_path / "out"))
