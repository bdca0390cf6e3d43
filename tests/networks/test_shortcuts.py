"""The networks' faster paths give what the plain ones do, also under traces and hooks."""

import gym
import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from baselines_compat.networks import patches
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.support import compiled
from tests.helpers import need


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


@pytest.mark.parametrize(("seed", "sprites", "layers"), [(0, 1, 3), (1, 8, 2), (2, 35, 1), (3, 3000, 0)])
def test_convolving_distinct_patches_gives_the_values_and_gradients_of_all(monkeypatch, seed, sprites, layers):
    need(compiled.pixels, "the compiled loops")
    rng = np.random.default_rng(seed)
    images = np.full((8, 84, 84, 4), 87, np.uint8)
    images[tuple(rng.integers(length, size=8 * sprites) for length in images.shape)] = rng.integers(
        256, size=8 * sprites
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
