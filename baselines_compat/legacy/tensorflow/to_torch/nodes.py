"""One TensorFlow operation as a node."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Operation, Tensor, tf
from baselines_compat.legacy.tensorflow.to_torch.refusals import refusal
from baselines_compat.tf_graphs.data import DTYPES, Constant
from baselines_compat.tf_graphs.operations import OPERATIONS

# These say how TensorFlow should compute, and not what.
_HINTS = frozenset(
    "seed seed2 use_cudnn_on_gpu grad_a grad_b grad_x grad_y validate_indices sorted N align "
    "element_shape dynamic_size clear_after_read identical_element_shapes tensor_array_name".split()
)


def dtype_of(tensor: Tensor) -> str:
    name: str = tensor.dtype.base_dtype.name
    if name not in DTYPES:
        raise refusal(tensor.op, f"it gives values of type {name}")
    return name


def attributes_of(operation: Operation) -> dict[str, Any]:
    """Those that our function takes. Any other must have its default value, or it would be ignored in silence."""
    if operation.type not in OPERATIONS or operation.type == "If":
        raise refusal(operation, "there is no translation of that operation. Write that step with other operations")
    for tensor in operation.outputs:
        if tensor.dtype != tf.resource:
            dtype_of(tensor)
    if operation.type == "Const":
        return {"value": Constant.of(np.asarray(tf.make_ndarray(operation.get_attr("value"))))}
    taken = OPERATIONS[operation.type].attributes
    for name in _unusual(operation):
        if name not in taken and name not in _HINTS:
            raise refusal(operation, f"there is no translation for {name}={_plain(operation.get_attr(name))!r}")
    return {name: _plain(operation.get_attr(name)) for name in taken}


def _unusual(operation: Operation) -> Iterator[str]:
    """The attributes that differ from their defaults. Types are left out, as the tensors carry them."""
    given = operation.node_def.attr
    for attribute in operation.op_def.attr:
        if attribute.type != "type" and given[attribute.name] != attribute.default_value:
            yield attribute.name


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list):
        return tuple(map(_plain, value))
    return value.name if isinstance(value, tf.DType) else value
