"""The attributes that tensors, layers and models had in Keras 2.2."""

import functools
from typing import Any

import numpy as np


def _uses_learning_phase(model: Any) -> bool:
    from tensorflow.python.ops import op_selector
    from tf_keras.src import backend

    phase = getattr(backend.learning_phase(), "op", None)  # A script may have fixed it at a number.
    return phase in op_selector.get_backward_walk_ops(model.outputs, control_inputs=True)


def _predict_classes(model: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> np.ndarray:
    scores = model.predict(x, batch_size, verbose)
    return scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(np.int32)


def _set_trainable_weights(layer: Any, weights: list) -> None:
    vars(layer)["_trainable_weights"] = list(weights)


def add(v1: Any) -> None:
    from tf_keras.src.engine import base_layer_v1, training_v1

    v1.Tensor._keras_shape = shape = functools.cached_property(v1.keras.backend.int_shape)
    shape.__set_name__(v1.Tensor, "_keras_shape")
    base_layer_v1.Layer.trainable_weights = base_layer_v1.Layer.trainable_weights.setter(_set_trainable_weights)
    training_v1.Model.uses_learning_phase = property(_uses_learning_phase)
    v1.keras.Sequential.predict_classes = _predict_classes
    v1.keras.Sequential.predict_proba = lambda model, *args, **kwargs: model.predict(*args, **kwargs)
