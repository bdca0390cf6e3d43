"""The squashed Gaussian of SAC's policies."""

import math

from baselines_compat.legacy.tensorflow.api import Tensor, tf

EPS = 1e-6
LOG_STD_MAX = 2
LOG_STD_MIN = -20


def gaussian_likelihood(input_: Tensor, mu_: Tensor, log_std: Tensor) -> Tensor:
    """The log-density of each row."""
    standardized = (input_ - mu_) / (tf.exp(log_std) + EPS)
    return -tf.reduce_sum(0.5 * tf.square(standardized) + log_std + 0.5 * math.log(2 * math.pi), axis=1)


def gaussian_entropy(log_std: Tensor) -> Tensor:
    return tf.reduce_sum(log_std + 0.5 * math.log(2 * math.pi * math.e), axis=-1)


def clip_but_pass_gradient(input_: Tensor, lower: float = -1.0, upper: float = 1.0) -> Tensor:
    return input_ + tf.stop_gradient(tf.clip_by_value(input_, lower, upper) - input_)


def apply_squashing_func(mu_: Tensor, pi_: Tensor, logp_pi: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The mean and the sample after tanh, and the log-density of the squashed sample."""
    squashed = tf.tanh(pi_)
    log_slope = tf.reduce_sum(tf.log(1 - tf.square(squashed) + EPS), axis=1)
    return tf.tanh(mu_), squashed, logp_pi - log_slope
