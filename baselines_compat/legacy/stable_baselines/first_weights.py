"""The first weights of baselines' networks, where they differ from stable-baselines'."""

import functools
import re
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from baselines_compat.legacy.stable_baselines.base import BaseRLModel
from baselines_compat.networks.layers import Initializer, glorot, initialize, orthogonal, unit_rows

# The first pattern that matches the start of a layer's name decides. Other layers keep their weights.
Rules = Mapping[str, Initializer]
GLOROT: Rules = {"": glorot}


def normed(policy_layer: int) -> Rules:
    """Those of the policies for ppo1 and trpo_mpi."""
    return {r".*\.convolutions": glorot, rf"actor\.{policy_layer}$": unit_rows(0.01), "": unit_rows(1)}


def large_head(policy_layer: int) -> Rules:
    """Some early policies had a last layer as large as the value's, and not a hundredth of that."""
    return {rf"actor\.{policy_layer}$": orthogonal(1)}


def orthogonal_hidden_layers(depth: int) -> Rules:
    """Those of DDPG on the network `mlp`."""
    return {rf"actor\.hidden|critics\.heads\.qf\.(?!{depth}$)": orthogonal()}


def redraw(model: BaseRLModel, rules: Rules) -> None:
    network = model.network
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(model._stream.integers(2**31)))
        for name, layer in network.named_modules():
            initializer = next((rules[pattern] for pattern in rules if re.match(pattern, name)), None)
            if initializer is not None and isinstance(layer, nn.Linear | nn.Conv2d):
                # Drawing on the CPU gives a seed the same weights on any device.
                drawn = torch.empty(layer.weight.shape)
                initializer(drawn)
                initialize(layer, functools.partial(Tensor.copy_, other=drawn))
    for online, target in network.targets():
        target.load_state_dict(online.state_dict())
