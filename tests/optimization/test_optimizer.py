import numpy as np
import torch

from baselines_compat.envs import spaces
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.optimization.optimizer import Adam, RMSProp
from baselines_compat.parallel.world import World
from tests.helpers import run


def test_adam_clips_then_steps_as_tensorflow_did():
    rng = np.random.default_rng(0)
    weights = torch.nn.Parameter(torch.zeros(5))
    adam = Adam([weights], World(), epsilon=0.1)
    expected, mean, square = np.zeros((3, 5))
    for step, gradient in enumerate(rng.normal(size=(6, 5)) * np.logspace(-2, 1, 6)[:, None], 1):
        weights.grad = None  # As a script's own zero_grad would leave it.
        adam.minimize(weights @ torch.tensor(gradient).float(), 0.01, max_grad_norm=0.5)
        gradient = gradient * min(1, 0.5 / np.linalg.norm(gradient))
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        expected -= 0.01 * np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * mean / (np.sqrt(square) + 0.1)
    np.testing.assert_allclose(weights.detach(), expected, rtol=1e-4)


def test_centred_rmsprop_divides_by_the_gradients_deviation():
    weights = torch.nn.Parameter(torch.zeros(5))
    rmsprop = RMSProp([weights], World(), decay=0.5, epsilon=0.01, centered=True)
    expected, mean, square = np.zeros(5), np.zeros(5), np.ones(5)
    for gradient in np.random.default_rng(0).normal(1, size=(6, 5)):
        rmsprop.minimize(weights @ torch.tensor(gradient).float(), 0.1)
        mean, square = (mean + gradient) / 2, (square + gradient**2) / 2
        expected -= 0.1 * gradient / np.sqrt(square - mean**2 + 0.01)
    np.testing.assert_allclose(weights.detach(), expected, rtol=1e-4)


def test_tensors_are_clipped_after_averaging_wherever_the_shards_cut_them():
    script = """
import torch
from baselines_compat.optimization.optimizer import RMSProp
from baselines_compat.parallel.world import current
world = current()
sizes, scales = (30_000, 7, 50_000), (1.0, 0.1, 0.5)
parts = [torch.nn.Parameter(torch.zeros(size)) for size in sizes]
optimizer = RMSProp(parts, world, decay=1, epsilon=0)  # This is plain gradient descent.
loss = sum(2 * world.rank * scale * part.sum() for scale, part in zip(scales, parts))
optimizer.minimize(loss, 1, max_tensor_norm=10)
if world.rank == 0:
    print(optimizer.exchange.shards, *(f"{part.norm():.3f}" for part in parts))
"""
    assert run("-c", script, ranks=2).split() == ["2", "10.000", "0.265", "10.000"]


def test_a_placed_network_equals_a_plain_one_and_its_layers_can_be_replaced():
    plain, placed = (build(spaces.Box(-1, 1, (3,)), spaces.Discrete(2), Architecture(actor=(4,))) for _ in range(2))
    placed.place(torch.device("cpu"))
    observations = torch.ones(1, 3)
    for network in (plain, placed):
        network.initialize(0)
        network.actor[0].bias = torch.nn.Parameter(torch.ones(4))
        network.critic = torch.nn.Sequential(torch.nn.AdaptiveAvgPool1d(1))
    torch.testing.assert_close(placed(observations), plain(observations), rtol=0, atol=0)
