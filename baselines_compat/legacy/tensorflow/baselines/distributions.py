"""baselines' names for the families of distributions. Its integer actions have 32 bits, and it makes no layer `q`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.tensorflow import distribution_types as types
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.distributions import MultiCategoricalProbabilityDistribution
from baselines_compat.legacy.tensorflow.inputs import kind_of
from baselines_compat.legacy.tensorflow.layers import linear, size_of


class MultiCategoricalPd(MultiCategoricalProbabilityDistribution):
    def mode(self) -> Tensor:
        return tf.cast(super().mode(), tf.int32)

    def sample(self) -> Tensor:
        return tf.cast(super().sample(), tf.int32)


class PdType(types.ProbabilityDistributionType):
    def pdclass(self) -> Any:
        return self.probability_distribution_class()

    def pdfromflat(self, flat: Tensor) -> Any:
        return self.pdclass()(flat)

    def pdfromlatent(
        self, latent_vector: Tensor, init_scale: float = 1.0, init_bias: float = 0.0
    ) -> tuple[Any, Tensor]:
        """The distribution, and the output of the layer `pi`. A latent vector of that size stands in for the layer."""
        head = latent_vector
        if size_of(head) != self._head_size():
            head = linear(head, "pi", self._head_size(), init_scale=init_scale, init_bias=init_bias)
        return self.pdfromflat(self._flat_from_head(head)), head

    def __eq__(self, other: Any) -> bool:
        if type(self) is not type(other):
            return False
        return all(np.array_equal(value, getattr(other, name)) for name, value in vars(self).items())


class CategoricalPdType(PdType, types.CategoricalProbabilityDistributionType):
    _DTYPE = "int32"

    def __init__(self, ncat: int) -> None:
        self.ncat = self.n_cat = int(ncat)


class MultiCategoricalPdType(PdType, types.MultiCategoricalProbabilityDistributionType):
    _CLASS = MultiCategoricalPd
    _DTYPE = "int32"

    def __init__(self, nvec: Sequence[int]) -> None:
        super().__init__(nvec)
        self.ncats = self.n_vec

    def pdfromflat(self, flat: Tensor) -> Any:
        return self.pdclass()(self.ncats, flat)


class DiagGaussianPdType(PdType, types.DiagGaussianProbabilityDistributionType):
    pass


class BernoulliPdType(PdType, types.BernoulliProbabilityDistributionType):
    pass


def make_pdtype(ac_space: Space) -> PdType:
    pdtypes: dict[str, Any] = {
        "Box": DiagGaussianPdType,
        "Discrete": CategoricalPdType,
        "MultiDiscrete": MultiCategoricalPdType,
        "MultiBinary": BernoulliPdType,
    }
    return pdtypes[kind_of(ac_space)](types.size_of_actions(ac_space))
