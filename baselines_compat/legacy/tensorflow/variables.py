"""Finding a graph's variables, and treating several as one vector."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.sessions import get_session
from baselines_compat.logs import logger
from baselines_compat.support.notices import say_once


def scope_name() -> str:
    return str(tf.get_variable_scope().name)


def absolute_scope_name(relative_scope_name: str) -> str:
    return f"{scope_name()}/{relative_scope_name}"


def scope_vars(scope: Any, trainable_only: bool = False) -> list[Tensor]:
    """The variables whose names start with the scope's."""
    find = tf.trainable_variables if trainable_only else tf.global_variables
    return find(getattr(scope, "name", scope))


def get_trainable_vars(name: str) -> list[Tensor]:
    return scope_vars(name, trainable_only=True)


def get_globals_vars(name: str) -> list[Tensor]:
    return scope_vars(name)


def all_trainable_variables(key: str) -> list[Tensor]:
    """stable-baselines' `find_trainable_variables`, on which the key had no effect."""
    return tf.trainable_variables()


def find_trainable_variables(key: str) -> list[Tensor]:
    """Early baselines ignored the key too, so its scripts may pass one that matches nothing."""
    matching, everything = get_trainable_vars(key), all_trainable_variables(key)
    if 0 < len(matching) < len(everything):
        say_once("find_trainable_variables leaves out other scopes' variables, as baselines has since August 2018.")
    return matching or everything


def outer_scope_getter(scope: str, new_scope: str = "") -> Callable[..., Tensor]:
    """A `custom_getter` that looks variables up as if `scope` had not been entered."""

    def get(getter: Callable[..., Tensor], name: str, *args: Any, **kwargs: Any) -> Tensor:
        return getter(name.replace(f"{scope}/", new_scope, 1), *args, **kwargs)

    return get


def feed_initializers(run: Callable[..., Any], values: Iterable[tuple[Tensor, Any]]) -> None:
    """Set each variable to its value. This adds nothing to the graph, which may be finalised."""
    for variable, value in values:
        # Each has a run of its own, since two variables may share the tensor of their first value.
        run(variable.initializer, {variable.initializer.inputs[1]: value})


def set_value(v: Tensor, val: Any) -> None:
    feed_initializers(get_session().run, [(v, val)])


def display_var_info(vars: Iterable[Tensor]) -> None:
    """Log each weight matrix and the number of parameters. An optimiser's variables do not count."""
    parameters = [one for one in vars if not any(part in one.name for part in ("/Adam", "beta1_power", "beta2_power"))]
    for variable in parameters:
        if "/b:" not in variable.name and "/bias" not in variable.name:
            logger.info(f"   {variable.name:<55} {numel(variable)} params {variable.shape}")
    logger.info(f"Total model parameters: {sum(map(numel, parameters)) / 1e6:.2f} million")


def var_shape(x: Tensor) -> list[int]:
    shape = tf.TensorShape(x.shape)
    if not shape.is_fully_defined():
        raise AssertionError(f"The shape of {x.name} is not fully known: {shape}.")
    return shape.as_list()


def intprod(x: Any) -> int:
    return int(np.prod(x))


def numel(x: Tensor) -> int:
    return math.prod(var_shape(x))


def flatten(tensors: Iterable[Tensor]) -> Tensor:
    return tf.concat([tf.reshape(tensor, [numel(tensor)]) for tensor in tensors], axis=0)


def unflatten(vector: Tensor, like: Sequence[Tensor]) -> list[Tensor]:
    parts = tf.split(vector, [numel(tensor) for tensor in like])
    return [tf.reshape(part, var_shape(tensor)) for part, tensor in zip(parts, like, strict=True)]


def flatgrad(loss: Tensor, var_list: Sequence[Tensor], clip_norm: float | None = None) -> Tensor:
    """The gradient as one vector, with zeros for unused variables. Each variable's part is clipped by itself."""
    parts = []
    for variable, gradient in zip(var_list, tf.gradients(loss, var_list), strict=True):
        if gradient is None:
            gradient = tf.zeros_like(variable)
        elif clip_norm is not None:
            gradient = tf.clip_by_norm(gradient, clip_norm)
        parts.append(tf.reshape(gradient, [numel(variable)]))
    return tf.concat(parts, axis=0)


def clipped_gradients(optimizer: Any, loss: Tensor, var_list: Any, clip_norm: float | None) -> list[tuple[Any, Any]]:
    """Pairs for `apply_gradients`, in which each variable's gradient is clipped by itself."""
    return [
        (gradient if gradient is None or clip_norm is None else tf.clip_by_norm(gradient, clip_norm), variable)
        for gradient, variable in optimizer.compute_gradients(loss, var_list=var_list)
    ]


def minimize_and_clip(optimizer: Any, objective: Tensor, var_list: Any, clip_val: float = 10) -> Any:
    return optimizer.apply_gradients(clipped_gradients(optimizer, objective, var_list, clip_val))


class GetFlat:
    """Returns the variables' values as one vector."""

    def __init__(self, var_list: Iterable[Tensor], sess: Session = None) -> None:
        self.op = self.operation = flatten(var_list)
        self.sess = sess

    def __call__(self) -> np.ndarray:
        return (self.sess or get_session()).run(self.op)


class SetFromFlat:
    """Sets the variables from one vector."""

    def __init__(self, var_list: Iterable[Tensor], dtype: Any = "float32", sess: Session = None) -> None:
        variables = list(var_list)
        self.theta = tf.placeholder(dtype, [sum(map(numel, variables))])
        self.op = self.operation = tf.group(*map(tf.assign, variables, unflatten(self.theta, variables)))
        self.sess = sess

    def __call__(self, theta: Any) -> None:
        (self.sess or get_session()).run(self.op, {self.theta: theta})
