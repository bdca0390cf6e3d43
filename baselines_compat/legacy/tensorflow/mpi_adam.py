"""Adam on gradients that are averaged over the ranks. `comm` is an mpi4py communicator, or None for all ranks."""

import functools
import itertools
import math
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from baselines_compat.legacy.names.unsupported import unsupported
from baselines_compat.legacy.tensorflow import api, checkpoints
from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH
from baselines_compat.legacy.tensorflow.variables import GetFlat, SetFromFlat, flatten, numel, unflatten
from baselines_compat.logs import logger
from baselines_compat.parallel import world
from baselines_compat.parallel.world import Communicator, World
from baselines_compat.support.errors import UserError

_UPDATES_PER_CHECK = 100


def _check_same(values: Any, ranks: World) -> None:
    checksums = ranks.allgather(zlib.crc32(np.asarray(values).tobytes()))
    if others := [rank for rank, checksum in enumerate(checksums) if checksum != checksums[0]]:
        advice = "Call sync() or sync_from_root once they are initialised."
        raise AssertionError(f"The weights of rank {others[0]} differ from rank 0's. {advice}")


def check_synced(localval: Any, comm: Communicator | None = None) -> None:
    _check_same(localval, world.of(comm))


def sync_from_root(sess: Session, variables: Iterable[Tensor], comm: Communicator | None = None) -> None:
    """Give every rank the values that rank 0 has."""
    api.load()
    variables = list(variables)
    ranks = world.of(comm)
    # The ranks' variables are matched by their order, since their scopes may have other names.
    numbered = {str(index): variable for index, variable in enumerate(variables)}
    values = ranks.broadcast(checkpoints.arrays(sess, numbered) if ranks.rank == 0 else {})
    checkpoints.assign(values, sess, numbered)


class MpiAdam:
    """Takes each rank's gradient as one vector, from `flatgrad`."""

    def __init__(
        self,
        var_list: Iterable[Tensor],
        *,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        scale_grad_by_procs: bool = True,
        comm: Communicator | None = None,
        sess: Session = None,
    ) -> None:
        self.var_list = list(var_list)
        self.beta1 = beta1
        self.beta2 = beta2
        self.epsilon = epsilon
        self.scale_grad_by_procs = scale_grad_by_procs
        self.comm = comm
        self.setfromflat = SetFromFlat(self.var_list, sess=sess)
        self.getflat = GetFlat(self.var_list, sess=sess)
        self.m = np.zeros(sum(map(numel, self.var_list)), np.float32)
        self.v = np.zeros_like(self.m)
        self.t = 0

    @functools.cached_property
    def _ranks(self) -> World:
        return world.of(self.comm)

    def update(self, localg: np.ndarray, stepsize: float) -> None:
        if self.t % _UPDATES_PER_CHECK == 0:
            self.check_synced()
        gradient = self._ranks.sum(localg, np.float32) / (self._ranks.size if self.scale_grad_by_procs else 1)
        self.t += 1
        self.m = self.beta1 * self.m + (1 - self.beta1) * gradient
        self.v = self.beta2 * self.v + (1 - self.beta2) * np.square(gradient)
        rate = stepsize * math.sqrt(1 - self.beta2**self.t) / (1 - self.beta1**self.t)
        self.setfromflat(self.getflat() - rate * self.m / (np.sqrt(self.v) + self.epsilon))

    def sync(self) -> None:
        self.setfromflat(self._ranks.broadcast(self.getflat()))

    def check_synced(self) -> None:
        _check_same(self.getflat(), self._ranks)


def _alias(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


class StableMpiAdam(MpiAdam):
    """The same under stable-baselines' names."""

    exp_avg = _alias("m")
    exp_avg_sq = _alias("v")
    step = _alias("t")

    def update(self, local_grad: np.ndarray, learning_rate: float) -> None:
        super().update(local_grad, learning_rate)


class _Averaging:
    """Makes one of TensorFlow's optimisers average its gradients, each rank's by its weight."""

    def __init__(
        self, comm: Communicator | None, grad_clip: float | None = None, mpi_rank_weight: float = 1, **kwargs: Any
    ) -> None:
        if grad_clip not in (None, 1):
            raise UserError(f"MpiAdamOptimizer clips to a norm of 1, not {grad_clip}. Pass grad_clip=1, or None.")
        self.comm = comm
        self.grad_clip = grad_clip
        self.mpi_rank_weight = mpi_rank_weight
        super().__init__(**kwargs)

    def _clipped(self, gradient: np.ndarray) -> np.ndarray:
        if self.grad_clip is None:
            return gradient
        norm = float(np.linalg.norm(gradient))
        logger.logkv_mean("gradnorm", norm)
        logger.logkv_mean("gradclipfrac", float(norm > 1))
        return gradient / max(norm, 1)

    def compute_gradients(self, loss: Tensor, var_list: Any = None, **kwargs: Any) -> list[tuple[Tensor, Tensor]]:
        pairs = super().compute_gradients(loss, var_list, **kwargs)  # type: ignore[misc]
        variables = [variable for gradient, variable in pairs if gradient is not None]
        gradients = [tf.reshape(gradient, variable.shape) for gradient, variable in pairs if gradient is not None]
        ranks = world.of(self.comm)
        total_weight = ranks.sum([self.mpi_rank_weight])[0]
        updates = itertools.count()

        def average(gradient: np.ndarray, weights: np.ndarray) -> np.ndarray:
            if next(updates) % _UPDATES_PER_CHECK == 0:
                _check_same(weights, ranks)
            return (ranks.sum(self._clipped(gradient), np.float32) / total_weight).astype(np.float32)

        mean = tf.py_func(average, [flatten(gradients) * self.mpi_rank_weight, variables[0]], tf.float32)
        return list(zip(unflatten(mean, variables), variables, strict=True))


@functools.cache
def __getattr__(name: str) -> type:
    """`MpiAdamOptimizer` derives from a class of TensorFlow's, so it is made when a script imports it."""
    if name != "MpiAdamOptimizer":
        raise AttributeError(name)
    if not api.is_installed():
        return unsupported(name, NEEDS_GRAPH)
    return type(name, (_Averaging, tf.train.AdamOptimizer), {"__module__": __name__})
