"""The variables and tensors of eager execution."""

from typing import Any

from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.legacy.tensorflow.api import tf


class EagerVariable(Kind):
    """In a graph, the same class is only a handle."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {} if obj._in_graph_mode else {"": _as_bytes(obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.assign(tf.io.parse_tensor(value, obj.dtype))

    def blueprint(self, obj: Any) -> list | None:
        if obj._in_graph_mode or not obj.shape.is_fully_defined():
            return None
        return [obj.shape.as_list(), obj.dtype.name, obj.name.removesuffix(":0"), obj.trainable]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, name, trainable = blueprint
        return tf.Variable(tf.zeros(shape, dtype), trainable, name=name)


class EagerTensor(Kind):
    made_from = ""

    def read(self, obj: Any) -> Fields:
        if obj.dtype == tf.resource:
            raise TypeError("TensorFlow keeps the state of an iterator, a queue or a table to itself")
        return {"": _as_bytes(obj)} if obj.dtype.is_numpy_compatible else {}

    def blueprint(self, obj: Any) -> list | None:
        return [obj.dtype.name] if obj.dtype.is_numpy_compatible else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        dtype, data = blueprint
        return tf.io.parse_tensor(data, tf.as_dtype(dtype))


def _as_bytes(tensor: Any) -> bytes:
    return tf.io.serialize_tensor(tensor).numpy()
