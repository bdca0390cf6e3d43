"""The values that a session holds for its graph's variables, whether or not they are in a collection."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Operation, Session, tf
from baselines_compat.legacy.tensorflow.resume import plumbing


class _Access:
    """The operations that read and set one variable."""

    def __init__(self, op: Operation) -> None:
        variable, dtype, raw = op.outputs[0], op.get_attr("dtype"), tf.raw_ops
        self.shape = tf.TensorShape(op.get_attr("shape"))
        self.new_value = tf.placeholder(dtype)
        if op.type == "VarHandleOp":
            self.is_set = raw.VarIsInitializedOp(resource=variable)
            self.value = raw.ReadVariableOp(resource=variable, dtype=dtype)
            self.assign = raw.AssignVariableOp(resource=variable, value=self.new_value)
        else:
            self.is_set = raw.IsVariableInitialized(ref=variable)
            self.value = variable
            self.assign = raw.Assign(ref=variable, value=self.new_value, validate_shape=False).op


class Variables:
    """Those of one graph."""

    def __init__(self) -> None:
        self._ops: list[Operation] = []
        self._searched = 0
        self._access: dict[str, _Access] = {}

    def ops(self, graph: Any) -> list[Operation]:
        if self._searched < graph.num_operations():
            found = graph.get_operations()[self._searched :]
            variables = (op for op in found if op.type in ("VarHandleOp", "Variable", "VariableV2"))
            self._ops += [op for op in variables if plumbing.SCOPE not in op.name]
            self._searched += len(found)
        return self._ops

    def _by_name(self, graph: Any) -> dict[str, _Access]:
        with plumbing.aside(graph):
            self._access.update({op.name: _Access(op) for op in self.ops(graph) if op.name not in self._access})
        return self._access

    def read(self, session: Session) -> dict[str, np.ndarray]:
        access = self._by_name(session.graph)
        are_set = plumbing.run(session, [one.is_set for one in access.values()])
        names = [name for name, is_set in zip(access, are_set, strict=True) if is_set]
        values = plumbing.run(session, [access[name].value for name in names])
        return {
            name: np.asarray(value, object if type(value) is bytes else None)
            for name, value in zip(names, values, strict=True)
        }

    def write(self, session: Session, values: Mapping[str, np.ndarray]) -> bool:
        """Returns whether the graph has all these variables, in these shapes."""
        access = self._by_name(session.graph)
        names = [
            name for name in values if name in access and access[name].shape.is_compatible_with(values[name].shape)
        ]
        feeds = {access[name].new_value.ref(): np.array(values[name]) for name in names}
        plumbing.run(session, targets=[access[name].assign for name in names], feeds=feeds)
        return len(names) == len(values)
