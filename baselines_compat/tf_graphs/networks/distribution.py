"""A script's own distribution over actions. Its inputs and outputs in the graph start with "distribution_"."""

import numpy as np
import torch
from torch import Tensor

from baselines_compat.networks.distributions import Distribution
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.networks.base import Part

DISTRIBUTION = "distribution_"


class TranslatedDistribution(Distribution):
    """`usual` is the one for this space of actions, which knows the form that an env takes them in."""

    def __init__(self, part: Part, usual: Distribution) -> None:
        super().__init__()
        self._compute_in_graph = part.compute_prefixed
        self._offered = part.blueprint.graph.outputs
        self._action_shape = [size or -1 for size in part.blueprint.graph.inputs[f"{DISTRIBUTION}actions"].shape or ()]
        self.for_env = usual.for_env  # type: ignore[method-assign]

    def _compute(self, *outputs: str, **inputs: Tensor) -> list[Tensor]:
        if missing := [name for name in outputs if DISTRIBUTION + name not in self._offered]:
            raise UserError(f"This needs the {missing[0]}() of the policy's distribution, which has no translation.")
        return self._compute_in_graph(DISTRIBUTION, outputs, inputs)

    def noise(self, stream: np.random.Generator, count: int) -> np.ndarray:
        """The graph draws its own."""
        return np.zeros((count, 0))

    def sample(self, outputs: Tensor, noise: Tensor | float) -> Tensor:
        return self._compute("sample" if torch.is_tensor(noise) else "mode", parameters=outputs)[0]

    def log_prob_and_entropy(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        actions = actions.reshape(len(outputs), *self._action_shape[1:])
        neglogp, entropy = self._compute("neglogp", "entropy", parameters=outputs, actions=actions)
        return -neglogp.reshape(len(outputs)), entropy

    def describe(self, outputs: Tensor) -> list[Tensor]:
        return [outputs]

    def described_log_prob(self, parts: list[Tensor], actions: Tensor) -> Tensor:
        raise UserError("The probability of given actions is offered only for the usual distributions.")

    def kl_divergence(self, old: list[Tensor], outputs: Tensor) -> Tensor:
        return self._compute("kl", parameters=outputs, old_parameters=old[0])[0]
