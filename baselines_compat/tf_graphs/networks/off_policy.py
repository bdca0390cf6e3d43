"""The networks of DQN, SAC, TD3 and DDPG. A target network's inputs and outputs start with "target_"."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from baselines_compat.networks.continuous import DDPGNetwork, SACNetwork, TD3Network
from baselines_compat.networks.q_network import QNetwork
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.networks.base import Part, Translated

TARGET = "target_"


class _Side(Part):
    """A part of the online network or, with the prefix, of the target network."""

    def __init__(self, network: Translated, outputs: list[str], group: str, prefix: str = "") -> None:
        super().__init__(network, [prefix + name for name in outputs], prefix + group)
        self._prefix = prefix

    def _compute(self, *outputs: str, **inputs: Tensor) -> list[Tensor]:
        return self.compute_prefixed(self._prefix, outputs, inputs)


class QValues(_Side):
    def forward(self, encoded: Tensor) -> Tensor:
        return self._compute("q_values", observations=encoded)[0]

    def best(self, encoded: Tensor) -> Tensor:
        return self.forward(encoded).argmax(1)


class Actor(_Side):
    def forward(self, encoded: Tensor) -> Tensor:
        return self._compute("policy", observations=encoded)[0].flatten(1)

    def sample(self, encoded: Tensor, noise: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """SAC's actions, their log probabilities, and the mean entropy, all as the script's graph defines them."""
        actions, log_prob, entropy = self._compute("sample", "log_prob", "entropy", observations=encoded, noise=noise)
        return actions, log_prob.reshape(len(encoded)), entropy.detach().mean()


class Critics(_Side):
    def forward(self, encoded: Tensor, actions: Tensor | None, *names: str) -> list[Tensor]:
        given = {} if actions is None else {"actions": actions}
        return [values.reshape(len(encoded)) for values in self._compute(*names, observations=encoded, **given)]

    def last_layer(self) -> list[nn.Parameter]:
        if len(found := self.members(f"{self._prefix}last_layer")) != 2:
            raise UserError("Pop-Art needs one layer in the critic that has 'output' in its name, with a bias.")
        return found

    def penalized_parameters(self, with_norms: bool, with_last_layer: bool) -> list[nn.Parameter]:
        """The old libraries chose them by their names."""
        return self.members("penalized")


class TranslatedQNetwork(Translated, QNetwork):
    def _make_parts(self) -> dict[str, Part]:
        return {
            "online": QValues(self, ["q_values"], "online"),
            "target": QValues(self, ["q_values"], "online", TARGET),
        }


class TranslatedSACNetwork(Translated, SACNetwork):
    def _make_parts(self) -> dict[str, Part]:
        return {
            "actor": Actor(self, ["policy", "sample", "log_prob", "entropy"], "actor"),
            "critics": Critics(self, ["vf", "qf1", "qf2"], "critics"),
            "target_critics": Critics(self, ["vf"], "critics", TARGET),
        }

    @torch.no_grad()
    def squashed(self, observations: ArrayLike, noise: np.ndarray) -> np.ndarray:
        return self.actor.sample(self.encode(observations), self.floats(noise))[0].cpu().numpy()


class TranslatedTD3Network(Translated, TD3Network):
    def _make_parts(self) -> dict[str, Part]:
        return {
            "actor": Actor(self, ["policy"], "actor"),
            "critics": Critics(self, self.q_functions, "critics"),
            "target_actor": Actor(self, ["policy"], "actor", TARGET),
            "target_critics": Critics(self, self.q_functions, "critics", TARGET),
        }


class TranslatedDDPGNetwork(TranslatedTD3Network, DDPGNetwork):
    pass
