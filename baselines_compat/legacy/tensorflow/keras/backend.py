"""What `keras.backend` had in Keras 2.2, and has lost or changed."""

from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import api

tf = api.load()

from tf_keras.src import backend  # noqa: E402

_FORMATS = {"tf": "channels_last", "th": "channels_first"}


class Function(backend.GraphExecutionFunction):
    """It may have no outputs, or operations among them. Assignments wait for all outputs, and values may be lists."""

    def __init__(self, inputs: Any, outputs: Any, updates: Any = None, **options: Any) -> None:
        with tf.control_dependencies(tf.nest.flatten(outputs)):
            done = tf.constant(0)
        fetched = tf.nest.map_structure(lambda one: done if isinstance(one, tf.Operation) else one, outputs)
        super().__init__(inputs, [done, fetched], updates, **options)

    def __call__(self, inputs: Any) -> Any:
        if isinstance(inputs, list | tuple) and len(inputs) >= len(self.inputs):
            inputs = [np.asarray(value) if isinstance(value, list | tuple) else value for value in inputs]
        return super().__call__(inputs)[1]


def function(inputs: Any, outputs: Any, updates: Any = None, **options: Any) -> Any:
    make = backend.function if tf.executing_eagerly_outside_functions() else Function
    return make(inputs, outputs, updates, **options)


def image_dim_ordering() -> str:
    return "th" if backend.image_data_format() == _FORMATS["th"] else "tf"


def set_image_dim_ordering(dim_ordering: str) -> None:
    backend.set_image_data_format(_FORMATS.get(dim_ordering, dim_ordering))


def _get_available_gpus() -> list[str]:
    return [device.name for device in tf.config.list_logical_devices("GPU")]
