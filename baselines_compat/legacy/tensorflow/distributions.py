"""Distributions of actions, for both libraries. Each is given by one flat tensor of parameters."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.layers import size_of
from baselines_compat.support.errors import UserError

_LOG_2_PI = math.log(2 * math.pi)


def shape_el(tensor: Tensor, index: int) -> Tensor:
    """The size of an axis: a number if it is known while the graph is built, or else a tensor."""
    size = size_of(tensor, index)
    return tf.shape(tensor)[index] if size is None else size


class ProbabilityDistribution:
    KIND = ""  # A script's own family has none.

    def flatparam(self) -> Tensor:
        raise NotImplementedError

    def mode(self) -> Tensor:
        raise NotImplementedError

    def neglogp(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def kl(self, other: Any) -> Tensor:
        raise NotImplementedError

    def entropy(self) -> Tensor:
        raise NotImplementedError

    def sample(self) -> Tensor:
        raise NotImplementedError

    def logp(self, x: Tensor) -> Tensor:
        return -self.neglogp(x)

    @classmethod
    def fromflat(cls: Any, flat: Tensor) -> Any:
        return cls(flat)

    def get_shape(self) -> Any:
        return self.flatparam().shape

    @functools.cached_property
    def shape(self) -> Any:
        return self.get_shape()

    def __getitem__(self, idx: Any) -> Any:
        return self.fromflat(self.flatparam()[idx])


class CategoricalProbabilityDistribution(ProbabilityDistribution):
    KIND = "categorical"

    def __init__(self, logits: Tensor) -> None:
        self.logits = logits

    @functools.cached_property
    def mean(self) -> Tensor:
        return tf.nn.softmax(self.logits)

    def flatparam(self) -> Tensor:
        return self.logits

    def mode(self) -> Tensor:
        return tf.argmax(self.logits, axis=-1)

    def neglogp(self, x: Tensor) -> Tensor:
        """`x` holds indices or, if it is of floats, one-hot vectors."""
        x = tf.convert_to_tensor(x)
        if not x.dtype.is_integer and not x.shape.is_compatible_with(self.logits.shape):
            raise UserError(f"Actions are integers, or one-hot vectors of the shape {self.logits.shape}, unlike {x}.")
        labels = tf.one_hot(x, size_of(self.logits), dtype=self.logits.dtype) if x.dtype.is_integer else x
        return tf.nn.softmax_cross_entropy_with_logits_v2(labels=labels, logits=self.logits)

    def kl(self, other: Any) -> Tensor:
        log_ratios = tf.nn.log_softmax(self.logits) - tf.nn.log_softmax(other.logits)
        return tf.reduce_sum(tf.nn.softmax(self.logits) * log_ratios, axis=-1)

    def entropy(self) -> Tensor:
        return -tf.reduce_sum(tf.nn.softmax(self.logits) * tf.nn.log_softmax(self.logits), axis=-1)

    def sample(self) -> Tensor:
        gumbel = -tf.log(-tf.log(tf.random_uniform(tf.shape(self.logits), dtype=self.logits.dtype)))
        return tf.argmax(self.logits + gumbel, axis=-1)


class MultiCategoricalProbabilityDistribution(ProbabilityDistribution):
    KIND = "multi_categorical"

    def __init__(self, nvec: Sequence[int], flat: Tensor) -> None:
        self.flat = flat
        parts = tf.split(flat, [int(n) for n in nvec], axis=-1)
        self.categoricals = [CategoricalProbabilityDistribution(logits) for logits in parts]

    @classmethod
    def fromflat(cls, flat: Tensor) -> Any:
        raise NotImplementedError(f"{cls.__name__} also needs the size of each part. Use its constructor.")

    def flatparam(self) -> Tensor:
        return self.flat

    def mode(self) -> Tensor:
        return tf.stack([part.mode() for part in self.categoricals], axis=-1)

    def neglogp(self, x: Tensor) -> Tensor:
        indices = tf.unstack(x, len(self.categoricals), axis=-1)
        return tf.add_n([part.neglogp(index) for part, index in zip(self.categoricals, indices, strict=True)])

    def kl(self, other: Any) -> Tensor:
        return tf.add_n([part.kl(theirs) for part, theirs in zip(self.categoricals, other.categoricals, strict=True)])

    def entropy(self) -> Tensor:
        return tf.add_n([part.entropy() for part in self.categoricals])

    def sample(self) -> Tensor:
        return tf.stack([part.sample() for part in self.categoricals], axis=-1)


class DiagGaussianProbabilityDistribution(ProbabilityDistribution):
    """The parameters are the means, then the logarithms of the standard deviations."""

    KIND = "gaussian"

    def __init__(self, flat: Tensor) -> None:
        self.flat = flat
        self.mean, self.logstd = tf.split(flat, 2, axis=len(flat.shape) - 1)
        self.std = tf.exp(self.logstd)

    def flatparam(self) -> Tensor:
        return self.flat

    def mode(self) -> Tensor:
        return self.mean

    def neglogp(self, x: Tensor) -> Tensor:
        return tf.reduce_sum(0.5 * tf.square((x - self.mean) / self.std) + self.logstd + 0.5 * _LOG_2_PI, axis=-1)

    def kl(self, other: Any) -> Tensor:
        moment = (tf.square(self.std) + tf.square(self.mean - other.mean)) / tf.square(other.std)
        return tf.reduce_sum(other.logstd - self.logstd + 0.5 * (moment - 1), axis=-1)

    def entropy(self) -> Tensor:
        return tf.reduce_sum(self.logstd + 0.5 * (_LOG_2_PI + 1), axis=-1)

    def sample(self) -> Tensor:
        return self.mean + self.std * tf.random_normal(tf.shape(self.mean), dtype=self.mean.dtype)


class BernoulliProbabilityDistribution(ProbabilityDistribution):
    KIND = "bernoulli"

    def __init__(self, logits: Tensor) -> None:
        self.logits = logits
        self.probabilities = self.ps = self.mean = tf.sigmoid(logits)

    def _cross_entropy(self, labels: Tensor, logits: Tensor) -> Tensor:
        return tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits), axis=-1)

    def flatparam(self) -> Tensor:
        return self.logits

    def mode(self) -> Tensor:
        return tf.round(self.probabilities)

    def neglogp(self, x: Tensor) -> Tensor:
        return self._cross_entropy(tf.cast(x, tf.float32), self.logits)

    def kl(self, other: Any) -> Tensor:
        return self._cross_entropy(self.probabilities, other.logits) - self.entropy()

    def entropy(self) -> Tensor:
        return self._cross_entropy(self.probabilities, self.logits)

    def sample(self) -> Tensor:
        return tf.cast(tf.random_uniform(tf.shape(self.probabilities)) < self.probabilities, tf.float32)
