"""Recorded steps, against the plain calls that they stand for."""

import copy
import dataclasses

import gym
import numpy as np
import pytest
import stable_baselines
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from baselines_compat.algorithms.base import Algorithm
from baselines_compat.networks.encoder import Normalizer
from baselines_compat.optimization import optimizer
from baselines_compat.optimization.recording import Recording
from baselines_compat.optimization.tape import Tape
from baselines_compat.parallel.world import World

REPLAY = {"learning_starts": 20, "batch_size": 8}
SMALL = [
    ("PPO2", "MlpPolicy", "CartPole-v1", {"n_steps": 16, "learning_rate": lambda left: 1e-3 * left}),
    ("PPO2", "MlpLstmPolicy", "CartPole-v1", {"n_steps": 4, "nminibatches": 1, "policy_kwargs": {"n_lstm": 4}}),
    ("PPO1", "MlpPolicy", "Pendulum-v0", {"timesteps_per_actorbatch": 16, "optim_batchsize": 8}),
    ("DQN", "LnMlpPolicy", "CartPole-v1", REPLAY | {"prioritized_replay": True, "target_network_update_freq": 7}),
    ("A2C", "MlpLstmPolicy", "CartPole-v1", {"n_steps": 4, "policy_kwargs": {"n_lstm": 4}}),
    ("DDPG", "MlpPolicy", "Pendulum-v0", {"batch_size": 8, "nb_rollout_steps": 12, "nb_train_steps": 4}),
    ("SAC", "MlpPolicy", "Pendulum-v0", REPLAY),
    ("TD3", "MlpPolicy", "Pendulum-v0", REPLAY | {"train_freq": 4, "gradient_steps": 4}),
]


@pytest.mark.parametrize(("name", "policy", "env", "settings"), SMALL)
def test_a_recording_trains_to_the_very_same_weights(monkeypatch, name, policy, env, settings):
    def train():
        """A changed setting, loaded weights and a copy must each reach a recording that is in use."""
        model = getattr(stable_baselines, name)(policy, gym.make(env), seed=0, **settings).learn(48)
        model.gamma = 0.5
        model.load_parameters({key: 0.9 * value for key, value in model.get_parameters().items()})
        return copy.deepcopy(model.learn(48)).learn(48).get_parameters()

    plays, play = [], Recording.play
    monkeypatch.setattr(Recording, "play", lambda self, inputs: plays.append(self) or play(self, inputs))
    recorded = train()
    assert len(plays) > 2 * len(set(plays))
    monkeypatch.setattr(Algorithm, "taped", lambda self, method, *arguments: method(*arguments))
    np.testing.assert_equal(recorded, train())


@pytest.mark.parametrize("change", ["statistics", "new buffer", "new layer", "layer's hook", "weight's hook"])
def test_a_recording_follows_what_changes_after_its_check(monkeypatch, change):
    def train(at=30):
        model = stable_baselines.ACKTR("MlpPolicy", gym.make("CartPole-v1"), n_steps=4, seed=0)
        network = model.network
        network.encoder.normalizer = normalizer = Normalizer((4,), 1e-8)
        network.place(network.device)
        model.learn(40, lambda *_: alter(network, normalizer) if model.num_timesteps == at else None)
        return model.get_parameters()

    def alter(network, normalizer):
        if change == "statistics":
            normalizer.update([torch.arange(8.0).view(2, 4)], World())
        elif change == "new buffer":
            normalizer.mean = torch.ones(4)
        elif change == "new layer":
            network.encoder.normalizer = torch.nn.Tanh()
        elif change == "layer's hook":
            network.critic[0].register_forward_hook(lambda layer, inputs, outputs: 2 * outputs)
        else:
            network.critic[0].weight.register_hook(torch.neg)

    recorded = train()
    monkeypatch.setattr(Algorithm, "taped", lambda self, method, *arguments: method(*arguments))
    np.testing.assert_equal(recorded, train())
    assert any((weights != recorded[name]).any() for name, weights in train(at=None).items())


def test_a_tape_follows_values_shapes_and_settings():
    @dataclasses.dataclass(frozen=True)
    class Settings:
        scale: float

    def scaled(x):
        return {"y": x * settings.scale}

    def branching(x):
        return {"y": x * settings.scale if x.sum() > 20 else -x}

    for function in (scaled, branching):
        tape = Tape()
        for call in range(90):
            if call % 40 == 0:
                settings = Settings(call + 2.0)
            x = torch.full((1 + call // 30,), float(call))
            assert torch.equal(tape.play(function, [x], settings)["y"], function(x)["y"])


@pytest.mark.parametrize(
    ("name", "policy", "env", "settings"), [case for case in SMALL if case[0] not in ("DQN", "A2C")]
)
def test_the_host_reads_no_number_between_the_gradient_steps_of_an_update(monkeypatch, name, policy, env, settings):
    """On a GPU, each read would be a wait. Tensors are told that they are not on the CPU, where reads are free."""
    reads, steps = [], []

    class Reads(TorchDispatchMode):
        @classmethod
        def _should_skip_dynamo(cls):
            return False

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if function.overloadpacket.__name__ in ("_local_scalar_dense", "nonzero", "equal"):
                reads.append(len(steps))
            return function(*args, **kwargs or {})

    step = optimizer.Optimizer.step
    monkeypatch.setattr(optimizer.Optimizer, "step", lambda *args, **kw: steps.append(step(*args, **kw)))
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    monkeypatch.setattr(Algorithm, "taped", lambda self, method, *arguments: method(*arguments))
    many = {"train_freq": 8, "gradient_steps": 8} if name == "SAC" else {}
    model = getattr(stable_baselines, name)(policy, gym.make(env), seed=0, **settings | many)
    with Reads():
        model.learn(32)
    # An update may read its metrics, after its last step.
    assert steps and len(set(reads) - {0}) <= len(steps) / 4
