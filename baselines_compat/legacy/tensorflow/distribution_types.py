"""stable-baselines' families of distributions: what an action space's parameters and samples look like."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import distributions
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.inputs import Space, kind_of
from baselines_compat.legacy.tensorflow.layers import Tensor, linear, size_of
from baselines_compat.support.errors import UserError


def with_fixed_std(mean: Tensor, name: str) -> Tensor:
    """A Gaussian's parameters, with standard deviations that are variables and the same for every observation."""
    logstd = tf.get_variable(name, [1, size_of(mean)], initializer=tf.zeros_initializer())
    return tf.concat([mean, tf.zeros_like(mean) + logstd], axis=1)


class ProbabilityDistributionType:
    def _missing(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define this method of a distribution's type.")

    probability_distribution_class = param_shape = sample_shape = sample_dtype = _missing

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
    def __init__(self, n_cat: int) -> None:
        self.n_cat = int(n_cat)

    def probability_distribution_class(self) -> Any:
        return distributions.CategoricalProbabilityDistribution

    def param_shape(self) -> list[int]:
        return [self.n_cat]

    def sample_shape(self) -> list[int]:
        return []

    def sample_dtype(self) -> Any:
        return tf.int64


class MultiCategoricalProbabilityDistributionType(ProbabilityDistributionType):
    def __init__(self, n_vec: Sequence[int]) -> None:
        self.n_vec = np.asarray(n_vec, np.int32)

    def probability_distribution_class(self) -> Any:
        return distributions.MultiCategoricalProbabilityDistribution

    def proba_distribution_from_flat(self, flat: Tensor) -> Any:
        return self.probability_distribution_class()(self.n_vec, flat)

    def param_shape(self) -> list[int]:
        return [int(sum(self.n_vec))]

    def sample_shape(self) -> list[int]:
        return [len(self.n_vec)]

    def sample_dtype(self) -> Any:
        return tf.int64


class DiagGaussianProbabilityDistributionType(ProbabilityDistributionType):
    def __init__(self, size: int) -> None:
        self.size = int(size)

    def _head_size(self) -> int:
        return self.size

    def _flat_from_head(self, head: Tensor) -> Tensor:
        return with_fixed_std(head, "pi/logstd")

    def probability_distribution_class(self) -> Any:
        return distributions.DiagGaussianProbabilityDistribution

    def param_shape(self) -> list[int]:
        return [2 * self.size]

    def sample_shape(self) -> list[int]:
        return [self.size]

    def sample_dtype(self) -> Any:
        return tf.float32


class BernoulliProbabilityDistributionType(ProbabilityDistributionType):
    def __init__(self, size: int) -> None:
        self.size = int(size)

    def probability_distribution_class(self) -> Any:
        return distributions.BernoulliProbabilityDistribution

    def param_shape(self) -> list[int]:
        return [self.size]

    def sample_shape(self) -> list[int]:
        return [self.size]

    def sample_dtype(self) -> Any:
        return tf.int32


def size_of_actions(ac_space: Space) -> Any:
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
