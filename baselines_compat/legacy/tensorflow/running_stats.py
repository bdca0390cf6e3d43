"""Running statistics that live in variables, so that a graph can use them and a checkpoint holds them."""

from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.sessions import get_session
from baselines_compat.legacy.tensorflow.tf_util import function
from baselines_compat.legacy.tensorflow.variables import feed_initializers
from baselines_compat.parallel import world
from baselines_compat.support import running_stats

_MIN_VARIANCE = 1e-2


def _total(name: str, shape: Any, start: float) -> Tensor:
    return tf.get_variable(name, shape, tf.float64, tf.constant_initializer(start), trainable=False)


class RunningMeanStd:
    """The tensors `mean` and `std` of what all ranks have seen."""

    def __init__(self, epsilon: float = 1e-2, shape: Any = ()) -> None:
        self.shape = shape
        self._sum = _total("runningsum", shape, 0.0)
        self._sumsq = _total("runningsumsq", shape, epsilon)
        self._count = _total("count", (), epsilon)
        self.mean = tf.cast(self._sum / self._count, tf.float32)
        variance = tf.cast(self._sumsq / self._count, tf.float32) - tf.square(self.mean)
        self.std = tf.sqrt(tf.maximum(variance, _MIN_VARIANCE))

        totals = (self._sum, self._sumsq, self._count)
        additions = [tf.placeholder(tf.float64, total.shape) for total in totals]
        self.incfiltparams = function(additions, [], updates=list(map(tf.assign_add, totals, additions)))

    def update(self, x: Any = None, *, data: Any = None) -> None:
        """Add a batch, which baselines named `x` and stable-baselines `data`. All ranks call this together."""
        batch = np.asarray(data if x is None else x, np.float64)
        size = self._sum.shape.num_elements()
        own = np.concatenate([batch.sum(axis=0), np.square(batch).sum(axis=0), len(batch)], axis=None)
        if len(own) != 2 * size + 1:
            raise ValueError(f"A batch of shape {batch.shape} does not fit statistics of shape {self._sum.shape}.")
        totals = world.current().sum(own)
        self.incfiltparams(totals[:size], totals[size:-1], totals[-1])


class TfRunningMeanStd(running_stats.RunningMeanStd):
    """The arrays `mean`, `var` and `count` of one rank, with a copy in variables."""

    COLLECTION = ("running statistics",)  # TensorFlow exports only the collections whose key is a string.

    def __init__(self, epsilon: float = 1e-4, shape: Any = (), scope: str = "") -> None:
        super().__init__(epsilon, shape)
        self.sess = get_session()
        with tf.variable_scope(scope, reuse=tf.AUTO_REUSE):
            self._mean = tf.get_variable("mean", initializer=self.mean, dtype=tf.float64)
            self._var = tf.get_variable("std", initializer=self.var, dtype=tf.float64)
            self._count = tf.get_variable("count", initializer=np.array(epsilon, np.float64), dtype=tf.float64)
        self.variables = [self._mean, self._var, self._count]
        self.sess.run(tf.variables_initializer(self.variables))
        tf.add_to_collection(self.COLLECTION, self)

    def _set_mean_var_count(self) -> None:
        self.mean, self.var, self.count = self.sess.run(self.variables)

    def update(self, x: Any) -> None:
        super().update(x)

    def update_from_moments(self, batch_mean: Any, batch_var: Any, batch_count: float) -> None:
        super().update_from_moments(batch_mean, batch_var, batch_count)
        feed_initializers(self.sess.run, zip(self.variables, (self.mean, self.var, self.count), strict=True))
