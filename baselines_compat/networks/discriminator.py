"""GAIL's discriminator, which tells an expert's steps from a policy's."""

import math

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.encoder import Encoder, Normalizer
from baselines_compat.networks.layers import Head, Mlp, glorot
from baselines_compat.networks.weights import load_weights, weights_of
from baselines_compat.support.errors import UserError

_LAYERS = ("fully_connected", "fully_connected_1", "fully_connected_2")
STATISTICS = "adversary/obfilter/"  # The old library neither saved these nor counted them as parameters.


class Discriminator(Network):
    """Two tanh layers on the normalised observation and the action. It stays on the CPU."""

    def __init__(self, observation_space: Space, action_space: Space, hidden_size: int) -> None:
        architecture = Architecture(kind="discriminator", normalize=True, variance_floor=1e-2)
        super().__init__(observation_space, action_space, architecture)
        self.action_encoder = Encoder(action_space, Architecture())
        inputs = math.prod(self.encoder.shape) + math.prod(self.action_encoder.shape)
        self.layers = Mlp(inputs, (hidden_size, hidden_size), glorot, "tanh", head=Head(1, glorot))

    @property
    def statistics(self) -> Normalizer:
        assert self.encoder.normalizer is not None
        return self.encoder.normalizer

    def unnormalized(self, observations: ArrayLike) -> Tensor:
        return self.encoder.floats(self.floats(observations).view(-1, *self.observation_space.shape))

    def forward(self, observations: ArrayLike, actions: ArrayLike) -> Tensor:
        """For each step, the log odds that it is the expert's."""
        states = self.encoder(self.floats(observations).view(-1, *self.observation_space.shape))
        choices = self.action_encoder(self.floats(actions).view(len(states), *self.action_space.shape))
        return self.layers(torch.cat([states.flatten(1), choices.flatten(1)], 1)).squeeze(1)

    @torch.no_grad()
    def get_reward(self, obs: ArrayLike, actions: ArrayLike) -> np.ndarray:
        """A column with the reward of each step. It is bounded, at about 18."""
        return -torch.log(1 - self.forward(obs, actions).sigmoid() + 1e-8).numpy()[:, None]

    def old_views(self) -> dict[str, np.ndarray]:
        """Views that write through to the weights, with TensorFlow's names and layouts."""
        weights, views = self.layers.state_dict(), {}
        for index, layer in enumerate(_LAYERS):
            views[f"adversary/{layer}/weights:0"] = weights[f"{index}.weight"].numpy().T
            views[f"adversary/{layer}/biases:0"] = weights[f"{index}.bias"].numpy()
        return views

    def stored(self) -> dict[str, np.ndarray]:
        """Copies of the weights and the statistics, for a model file's spare arrays."""
        statistics = {STATISTICS + name: array for name, array in weights_of(self.statistics).items()}
        return {name: view.copy() for name, view in self.old_views().items()} | statistics

    def take_from(self, spare: dict[str, np.ndarray]) -> None:
        """Move whatever of a discriminator there is out of a model file's spare arrays."""
        taken = {name: spare.pop(name, own) for name, own in self.stored().items()}
        for name, own in self.stored().items():
            if taken[name].shape != own.shape:
                found = f"The file's {name} has the shape {taken[name].shape}, not {own.shape}"
                raise UserError(f"{found}. Leave hidden_size_adversary as it was saved.")
        for name, view in self.old_views().items():
            view[...] = taken.pop(name)
        load_weights(self.statistics, {name.removeprefix(STATISTICS): array for name, array in taken.items()})
