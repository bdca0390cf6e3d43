"""stable-baselines' families of distributions: what an action space's parameters and samples look like."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.tensorflow import distributions
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.inputs import kind_of
from baselines_compat.legacy.tensorflow.layers import linear, size_of
from baselines_compat.support.errors import UserError


def with_fixed_std(mean: Tensor, name: str) -> Tensor:
    """A Gaussian's parameters, with standard deviations that are variables and the same for every observation."""
    logstd = tf.get_variable(name, [1, size_of(mean)], initializer=tf.zeros_initializer())
    return tf.concat([mean, tf.zeros_like(mean) + logstd], axis=1)


class ProbabilityDistributionType:
    _CLASS: Any = None
    _DTYPE = ""  # That of the samples.

    def _missing(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define this method of a distribution's type.")

    param_shape = sample_shape = _missing

    def probability_distribution_class(self) -> Any:
        return self._CLASS or self._missing()

    def sample_dtype(self) -> Any:
        return tf.as_dtype(self._DTYPE or self._missing())

    def _head_size(self) -> int:
        """How many of the parameters come from the policy's last layer."""
        return self.param_shape()[0]

    def _flat_from_head(self, head: Tensor) -> Tensor:
        return head

    def proba_distribution_from_flat(self, flat: Tensor) -> Any:
        return self.probability_distribution_class()(flat)

    def proba_distribution_from_latent(
        self, pi_latent_vector: Tensor, vf_latent_vector: Tensor, init_scale: float = 1.0, init_bias: float = 0.0
    ) -> tuple[Any, Tensor, Tensor]:
        """Adds the layers `pi` and `q`. Returns the distribution, and the output of each layer."""
        head = linear(pi_latent_vector, "pi", self._head_size(), init_scale=init_scale, init_bias=init_bias)
        flat = self._flat_from_head(head)
        q_values = linear(vf_latent_vector, "q", self._head_size(), init_scale=init_scale, init_bias=init_bias)
        return self.proba_distribution_from_flat(flat), head, q_values

    def param_placeholder(self, prepend_shape: Sequence[int | None], name: str | None = None) -> Tensor:
        return tf.placeholder(tf.float32, [*prepend_shape, *self.param_shape()], name)

    def sample_placeholder(self, prepend_shape: Sequence[int | None], name: str | None = None) -> Tensor:
        return tf.placeholder(self.sample_dtype(), [*prepend_shape, *self.sample_shape()], name)


class CategoricalProbabilityDistributionType(ProbabilityDistributionType):
    _CLASS = distributions.CategoricalProbabilityDistribution
    _DTYPE = "int64"

    def __init__(self, n_cat: int) -> None:
        self.n_cat = int(n_cat)

    def param_shape(self) -> list[int]:
        return [self.n_cat]

    def sample_shape(self) -> list[int]:
        return []


class MultiCategoricalProbabilityDistributionType(ProbabilityDistributionType):
    _CLASS = distributions.MultiCategoricalProbabilityDistribution
    _DTYPE = "int64"

    def __init__(self, n_vec: Sequence[int]) -> None:
        self.n_vec = np.asarray(n_vec, np.int32)

    def proba_distribution_from_flat(self, flat: Tensor) -> Any:
        return self.probability_distribution_class()(self.n_vec, flat)

    def param_shape(self) -> list[int]:
        return [int(sum(self.n_vec))]

    def sample_shape(self) -> list[int]:
        return [len(self.n_vec)]


class DiagGaussianProbabilityDistributionType(ProbabilityDistributionType):
    _CLASS = distributions.DiagGaussianProbabilityDistribution
    _DTYPE = "float32"

    def __init__(self, size: int) -> None:
        self.size = int(size)

    def _head_size(self) -> int:
        return self.size

    def _flat_from_head(self, head: Tensor) -> Tensor:
        return with_fixed_std(head, "pi/logstd")

    def param_shape(self) -> list[int]:
        return [2 * self.size]

    def sample_shape(self) -> list[int]:
        return [self.size]


class BernoulliProbabilityDistributionType(ProbabilityDistributionType):
    _CLASS = distributions.BernoulliProbabilityDistribution
    _DTYPE = "int32"

    def __init__(self, size: int) -> None:
        self.size = int(size)

    def param_shape(self) -> list[int]:
        return [self.size]

    def sample_shape(self) -> list[int]:
        return [self.size]


def size_of_actions(ac_space: Any) -> Any:
    """The argument that the space's type of distribution takes."""
    if kind_of(ac_space) == "Discrete":
        return ac_space.n
    if len(ac_space.shape) != 1:
        raise UserError(f"Actions must be vectors, unlike those of {ac_space}. Flatten them in a wrapper of the env.")
    return ac_space.nvec if kind_of(ac_space) == "MultiDiscrete" else ac_space.shape[0]


def make_proba_dist_type(ac_space: Space) -> ProbabilityDistributionType:
    types: dict[str, Any] = {
        "Box": DiagGaussianProbabilityDistributionType,
        "Discrete": CategoricalProbabilityDistributionType,
        "MultiDiscrete": MultiCategoricalProbabilityDistributionType,
        "MultiBinary": BernoulliProbabilityDistributionType,
    }
    return types[kind_of(ac_space)](size_of_actions(ac_space))
