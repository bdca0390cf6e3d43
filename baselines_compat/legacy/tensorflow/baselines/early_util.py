"""What baselines' `tf_util` had in 2017 only. Many copies of its `ppo1` and `deepq` still use it."""

import graphlib
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.tf_util import function, switch
from baselines_compat.legacy.tensorflow.variables import scope_name, scope_vars

Axis = int | Sequence[int] | None


def reduce_sum(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return tf.reduce_sum(x, axis, keepdims)


def reduce_mean(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return tf.reduce_mean(x, axis, keepdims)


def reduce_max(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return tf.reduce_max(x, axis, keepdims)


def reduce_min(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return tf.reduce_min(x, axis, keepdims)


def var(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return reduce_mean(tf.square(x - reduce_mean(x, axis, keepdims=True)), axis, keepdims)


def std(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return tf.sqrt(var(x, axis, keepdims))


def concatenate(arrs: Sequence[Tensor], axis: int = 0) -> Tensor:
    return tf.concat(arrs, axis)


def argmax(x: Tensor, axis: int | None = None) -> Tensor:
    return tf.argmax(x, axis)


def clip(t: Tensor, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Tensor:
    return tf.clip_by_value(t, clip_value_min, clip_value_max, name)


def dropout(x: Tensor, pkeep: Any, phase: Any = None, mask: Tensor = None) -> Tensor:
    """What is kept is not scaled up. Instead, all is scaled down where `phase` is false."""
    if mask is None:
        mask = tf.floor(pkeep + tf.random_uniform(tf.shape(x)))
    return mask * x if phase is None else switch(phase, mask * x, pkeep * x)


def lengths_to_mask(lengths_b: Any, max_length: Any) -> Tensor:
    return tf.sequence_mask(lengths_b, max_length)


def file_writer(dir_path: str) -> Any:
    return tf.summary.FileWriter(dir_path, getattr(tf.get_default_session(), "graph", None))


def get_parents(node: Tensor) -> Sequence[Tensor]:
    return node.op.inputs


def topsorted(outputs: Sequence[Tensor]) -> list[Tensor]:
    """The outputs and all that they are computed from, each after its inputs."""
    parents: dict[Tensor, Sequence[Tensor]] = {}
    pending = list(outputs)
    while pending:
        if (node := pending.pop()) not in parents:
            parents[node] = get_parents(node)
            pending.extend(parents[node])
    return list(graphlib.TopologicalSorter(parents).static_order())


def mem_friendly_function(
    nondata_inputs: Sequence[Tensor], data_inputs: Sequence[Tensor], outputs: Any, batch_size: int
) -> Callable[..., Any]:
    """A function that runs on `batch_size` rows at a time. Its outputs are sums, and are divided by the rows."""
    run = function([*nondata_inputs, *data_inputs], outputs if isinstance(outputs, list) else [outputs])

    def call(*values: Any) -> Any:
        shared, data = values[: len(nondata_inputs)], values[len(nondata_inputs) :]
        rows = len(data[0])
        parts = [run(*shared, *(one[at : at + batch_size] for one in data)) for at in range(0, rows, batch_size)]
        means = [sum(column) / rows for column in zip(*parts, strict=True)]
        return means if isinstance(outputs, list) else means[0]

    return call


class Module:
    """A part of a network whose calls share their variables. A subclass defines `_call`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.scope: str | None = None
        self.cache: dict[tuple, Any] = {}

    def __call__(self, *args: Any) -> Any:
        if args not in self.cache:
            with tf.variable_scope(self.name, reuse=self.scope is not None):
                self.scope = scope_name()
                self.cache[args] = self._call(*args)
        return self.cache[args]

    def _call(self, *args: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _call.")

    def _find(self, trainable_only: bool) -> list[Tensor]:
        if self.scope is None:
            raise AssertionError(f"The module {self.name} has no variables until it is called.")
        return scope_vars(self.scope, trainable_only)

    @property
    def trainable_variables(self) -> list[Tensor]:
        return self._find(trainable_only=True)

    @property
    def variables(self) -> list[Tensor]:
        return self._find(trainable_only=False)
