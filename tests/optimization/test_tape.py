"""Each faster path, against the plain one that it stands for."""

import copy
import dataclasses

import gym
import numpy as np
import pytest
import stable_baselines
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode

from baselines_compat.algorithms.base import Algorithm
from baselines_compat.networks import patches
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.encoder import Normalizer
from baselines_compat.networks.kinds import build
from baselines_compat.optimization import optimizer
from baselines_compat.optimization.recording import Recording
from baselines_compat.optimization.tape import Tape
from baselines_compat.parallel.world import World
from baselines_compat.support import compiled
from tests.helpers import need, run

REPLAY = {"learning_starts": 20, "batch_size": 8}
SMALL = [
    ("PPO2", "MlpPolicy", "CartPole-v1", {"n_steps": 16, "learning_rate": lambda left: 1e-3 * left}),
    ("PPO2", "MlpLstmPolicy", "CartPole-v1", {"n_steps": 4, "nminibatches": 1, "policy_kwargs": {"n_lstm": 4}}),
    ("PPO1", "MlpPolicy", "Pendulum-v0", {"timesteps_per_actorbatch": 16, "optim_batchsize": 8}),
    ("DQN", "LnMlpPolicy", "CartPole-v1", REPLAY | {"prioritized_replay": True, "target_network_update_freq": 7}),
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


@pytest.mark.parametrize("change", ["statistics", "new buffer", "layer's hook", "weight's hook"])
def test_a_recording_follows_what_changes_after_its_check(monkeypatch, change):
    def train(at=30):
        model = stable_baselines.ACKTR("MlpPolicy", gym.make("CartPole-v1"), n_steps=4, seed=0)
        network = model.network
        network.encoder.normalizer = normalizer = Normalizer((4,), 1e-8)
        model.learn(40, lambda *_: alter(network, normalizer) if model.num_timesteps == at else None)
        return model.get_parameters()

    def alter(network, normalizer):
        if change == "statistics":
            normalizer.update([torch.arange(8.0).view(2, 4)], World())
        elif change == "new buffer":
            normalizer.mean = torch.ones(4)
        elif change == "layer's hook":
            network.critic[0].register_forward_hook(lambda layer, inputs, outputs: 2 * outputs)
        else:
            network.critic[0].weight.register_hook(torch.neg)

    recorded = train()
    monkeypatch.setattr(Algorithm, "taped", lambda self, method, *arguments: method(*arguments))
    np.testing.assert_equal(recorded, train())
    assert any((weights != recorded[name]).any() for name, weights in train(at=None).items())


def atari_network(seed=0):
    space = gym.spaces.Box(0, 255, (84, 84, 4), np.uint8)
    network = build(space, gym.spaces.Discrete(3), Architecture(extractor="cnn"))
    network.initialize(seed)
    return network


def screens(count, grey):
    images = torch.zeros(count, 84, 84, 4, dtype=torch.uint8)
    images[:, :grey] = grey
    return images


TRACERS = {
    "jit": torch.jit.trace,
    "export": lambda net, x: torch.export.export(net, (x,), strict=False).module(),
    "fx": lambda net, x: make_fx(net)(x),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("trace", TRACERS.values(), ids=TRACERS)
def test_a_traced_cnn_follows_its_input(trace):
    network = atari_network()
    traced = trace(network, screens(2, 10))
    torch.testing.assert_close(traced(screens(2, 70)), network(screens(2, 70)))


def test_hooks_and_substituted_weights_reach_every_layer():
    network, seen = atari_network(), []
    layers = [network.encoder, *network.extractor.convolutions, network.extractor, network.actor[0], network.actor]
    for layer in layers:
        layer.register_forward_hook(lambda layer, inputs, outputs: seen.append(layer))
    network(screens(1, 10))
    assert seen == layers
    _, values = torch.func.functional_call(network, {"critic.0.weight": torch.zeros(1, 512)}, screens(1, 10))
    assert values.tolist() == [0]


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


@pytest.mark.parametrize(("seed", "sprites", "layers"), [(0, 1, 3), (1, 8, 2), (2, 25, 1), (3, 3000, 0)])
def test_convolving_distinct_patches_gives_the_values_and_gradients_of_all(monkeypatch, seed, sprites, layers):
    need(compiled.pixels, "the compiled loops")
    rng = np.random.default_rng(seed)
    images = np.full((6, 84, 84, 4), 87, np.uint8)
    images[tuple(rng.integers(length, size=6 * sprites) for length in images.shape)] = rng.integers(
        256, size=6 * sprites
    )
    network = atari_network(seed)

    def results():
        outputs, values = network(network.tensor(images))
        loss = outputs.square().sum() + values.square().sum()
        return outputs, values, *torch.autograd.grad(loss, list(network.parameters()))

    assert network.extractor._convolve_bytes(network.tensor(images))[1] == layers
    sparse = results()
    monkeypatch.setattr(patches, "_distinct", lambda images, layer: None)
    for found, expected in zip(sparse, results(), strict=True):
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4 * expected.abs().max().item())


def test_ranks_with_one_copy_of_the_weights_step_as_those_with_their_own():
    script = """
import torch
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import current
world, ends = current(), []
for one_copy in (True, False):
    weights = torch.nn.Parameter(torch.ones(100_001))
    adam = Adam([weights], world, one_copy=one_copy)
    for step in range(20):
        target = torch.rand(len(weights), generator=torch.Generator().manual_seed(step + 99 * world.rank))
        adam.minimize((weights - target).square().sum(), 0.01, max_grad_norm=0.5)
    ends.append((type(adam.exchange).__name__, weights.detach().clone(), adam.state_dict()["moments"]))
torch.testing.assert_close(ends[0][1:], ends[1][1:])
if world.rank == 0:
    print(ends[0][0], ends[1][0], f"{ends[0][1].mean():.1f}")
"""
    assert run("-c", script, ranks=3).split() == ["InOneMemory", "Sharded", "0.8"]


@pytest.mark.parametrize(("name", "policy", "env", "settings"), [case for case in SMALL if case[0] != "DQN"])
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
