"""The state of Keras's layers and models. In a graph, a session has their variables' values."""

import random
from typing import Any

from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.envs.state import CannotRestore
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.resume import eager_draws
from baselines_compat.legacy.tensorflow.resume.added import rates
from baselines_compat.legacy.tensorflow.resume.first_use import is_first_use
from baselines_compat.legacy.tensorflow.resume.plumbing import Unreadable, attached


class KerasLayer(Kind):
    """A model is a layer too. To compile it again in the loop is a loss."""

    compared = False

    def read(self, obj: Any) -> Fields:
        inner = obj._flatten_layers(recursive=False, include_self=False)
        made_at_first_use = (tf.keras.layers.InputLayer, tf.keras.metrics.Metric)
        optimizer = getattr(obj, "optimizer", None)
        fields = rates(obj) | {
            "_trainable": obj._trainable,
            "stop_training": getattr(obj, "stop_training", False),
            "layers": tuple(layer for layer in inner if not isinstance(layer, made_at_first_use)),
            "optimizer": getattr(optimizer, "optimizer", optimizer),  # Keras wraps one of TensorFlow's.
        }
        if tf.executing_eagerly():
            return fields | _eager_fields(obj)
        targets = getattr(obj, "_feed_targets", ())
        return fields | {"compile()": tuple(target for target in targets if not is_first_use(target))}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "weights":
            _build(obj, *value)
        elif name in ("layers", "optimizer", "compile()"):
            raise CannotRestore
        else:
            setattr(obj, name, value)


def _own_weights(layer: Any) -> tuple:
    states = tf.nest.flatten(getattr(layer, "_states", None)) if layer.stateful else ()
    weights = (*layer._trainable_weights, *layer._non_trainable_weights, *states)
    return tuple(weight for weight in weights if weight is not None)


def _eager_fields(layer: Any) -> Fields:
    fields: Fields = {}
    if (loss := getattr(layer, "compiled_loss", None)) is not None:
        fields["compile()"] = attached(Unreadable, loss)
    if weights := _own_weights(layer):
        shape: Any = getattr(layer, "_build_input_shape", None)
        shape = shape.as_list() if isinstance(shape, tf.TensorShape) and shape.rank else shape
        is_plain = isinstance(shape, list | tuple) and all(isinstance(size, int | None) for size in shape)
        fields["weights"] = (weights, tuple(shape) if is_plain else attached(Unreadable, layer))
    return fields


def _build(layer: Any, weights: tuple, shape: tuple) -> None:
    """Build an eager layer as its first call did, around the variables that the checkpoint has made."""
    unused = list(weights)

    def supply(make: Any, **kwargs: Any) -> Any:
        name = (kwargs.get("name") or "Variable").rpartition("/")[2]
        for at, weight in enumerate(unused):
            if weight.name.removesuffix(":0").rpartition("/")[2] == name:
                weight._constraint = kwargs.get("constraint")
                return unused.pop(at)
        return make(**kwargs)

    if not layer.built:
        stream, streams = random.getstate(), eager_draws.read()["eager"]
        with tf.variable_creator_scope(supply):
            layer.build(tf.TensorShape(shape))
        layer.built, layer._build_input_shape = True, tf.TensorShape(shape)
        random.setstate(stream)
        eager_draws.write("eager", streams)
    if list(map(id, _own_weights(layer))) != list(map(id, weights)):
        raise CannotRestore
