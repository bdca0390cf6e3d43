"""Which kinds of state the objects of TensorFlow and Keras hold."""

import functools
from typing import Any

from baselines_compat.checkpoints.objects import kinds
from baselines_compat.checkpoints.objects.classes import derives_from
from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.legacy.tensorflow import api, stand_in
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.resume import added, eager_values, graphs, models, optimizers, utilities
from baselines_compat.legacy.tensorflow.resume.added import AddedAttributes
from baselines_compat.legacy.tensorflow.resume.graphs import Handle
from baselines_compat.legacy.tensorflow.resume.plumbing import Unreadable

Kinds = tuple[type[Kind], ...]


@functools.cache
def _by_base() -> list[tuple[Any, Kinds]]:
    from tensorflow.python.client.session import BaseSession
    from tensorflow.python.data.ops.dataset_ops import DatasetV2
    from tensorflow.python.eager.polymorphic_function.polymorphic_function import Function
    from tensorflow.python.framework import ops
    from tensorflow.python.ops.resource_variable_ops import BaseResourceVariable
    from tensorflow.python.summary.writer.writer import FileWriter
    from tensorflow.python.trackable import data_structures as wrappers
    from tf_keras.src import backend
    from tf_keras.src.engine import base_layer, keras_tensor
    from tf_keras.src.optimizers import optimizer_v1
    from tf_keras.src.optimizers.legacy.optimizer_v2 import OptimizerV2

    handles = (tf.Tensor, tf.Operation, tf.Variable, tf.TensorArray, tf.DType, tf.TensorShape, tf.Dimension)
    more_handles = (DatasetV2, tf.data.Iterator, keras_tensor.KerasTensor, backend.GraphExecutionFunction)
    return [
        (BaseSession, (graphs.TfSession, graphs.TfSessionValues)),
        (ops.Graph, (graphs.TfGraph, graphs.TfGraphNames)),
        (tf.train.Saver, (utilities.TfSaver, AddedAttributes)),
        (FileWriter, (utilities.TfFileWriter, AddedAttributes)),
        (base_layer.Layer, (models.KerasLayer, AddedAttributes)),
        (OptimizerV2, (optimizers.KerasOptimizer, AddedAttributes)),
        (optimizer_v1.Optimizer, (optimizers.OwnKerasOptimizer,)),
        (tf.train.Optimizer, (optimizers.TfOptimizer, AddedAttributes)),
        (tf.keras.callbacks.ReduceLROnPlateau, (AddedAttributes,)),  # Each `fit` starts it afresh.
        (BaseResourceVariable, (eager_values.EagerVariable,)),
        (ops.EagerTensor, (eager_values.EagerTensor,)),
        ((*handles, *more_handles), (Handle,)),
        ((wrappers.ListWrapper, wrappers._DictWrapper, wrappers._TupleWrapper, Function), (added.Wrapper,)),
    ]


def kinds_of(cls: type) -> Kinds | None:
    if cls is graphs.TensorFlow:
        return (graphs.TfDefaults,)
    if cls is Unreadable:
        return (graphs.TfUnreadable,)
    if derives_from(cls, "google.protobuf.message:Message"):
        return (utilities.Message,)
    if cls is stand_in.Flags or derives_from(cls, "absl.flags._flagvalues:FlagValues"):
        return (utilities.Flags,)
    if not (api.is_loaded() and any(map(added.is_librarys, cls.__mro__))):
        return None
    if found := next((found for base, found in _by_base() if issubclass(cls, base)), None):
        return found
    # The rest, such as callbacks and distributions, are plain Python around those above, unless a base is in C.
    if any(base.__name__ == "pybind11_object" for base in cls.__mro__) or issubclass(cls, dict | list | tuple):
        return None
    has = {kinds.Attributes: cls.__dictoffset__, kinds.Slots: hasattr(cls, "__slots__")}
    return tuple(filter(has.get, has)) or None
