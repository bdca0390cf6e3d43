"""The streams of seeded random operations.

Each kernel has a Philox counter that can be neither read nor set. A run moves it by an amount that follows from the
shape of its result. So we add these amounts up, and a restore makes the new kernel draw as much and throws that away.
"""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Operation, Session, Tensor, tf
from baselines_compat.legacy.tensorflow.resume import plumbing

_ONE_STEP_PER_NUMBER = "RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal RandomGamma RandomPoissonV2"
TYPES = frozenset([*_ONE_STEP_PER_NUMBER.split(), "Multinomial", "RandomShuffle"])
_STEPS_PER_RUN = 1 << 20


def is_seeded(node: Any) -> bool:
    return "seed2" in node.attr and bool(node.attr["seed"].i or node.attr["seed2"].i)


def steps_of(type: str, shape: Any, math: Any) -> Any:
    """How far a result of this shape has moved the counter, by numpy's or TensorFlow's `math`.

    Philox gives four numbers at a time.
    """
    if type == "Multinomial":
        return shape[0] * ((shape[1] + 3) // 4)
    if type == "RandomShuffle":
        return math.sign(math.prod(shape)) * ((math.prod(shape[:1]) + 2) // 4)
    return math.prod(shape)


def inputs_for(type: str, dtypes: Sequence[Any], steps: int) -> Iterator[list[np.ndarray]]:
    """The inputs of some runs that move the counter by `steps` in all."""
    for start in range(0, steps, _STEPS_PER_RUN):
        count = min(_STEPS_PER_RUN, steps - start)
        values: Sequence[Any]
        if type == "Multinomial":
            values = np.zeros((count, 1)), 1
        elif type == "RandomShuffle":
            values = (np.zeros(4 * count + 1, np.int8),)
        else:
            values = ([count], 0, 1) if type == "RandomUniformInt" else ([count], 1)
        yield [_as_input(value, dtype) for value, dtype in zip(values, dtypes, strict=False)]


def _as_input(value: Any, dtype: Any) -> np.ndarray:
    return np.full(np.shape(value), b"", object) if dtype == tf.string else np.asarray(value, dtype.as_numpy_dtype)


def can_count(op: Operation) -> bool:
    """To move an operation on, it must run alone."""
    return op.type in TYPES and not op.control_inputs


class Counter:
    """A variable of each session with the steps that one operation has taken there."""

    def __init__(self, op: Operation) -> None:
        self._op = op
        with plumbing.aside(op.graph):
            self._name = op.graph.unique_name("steps")
            handle = self._handle()
            self.steps: Tensor = tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.int64)
            self._new_steps = tf.placeholder_with_default(np.int64(0), ())
            self.assign: Operation = tf.raw_ops.AssignVariableOp(resource=handle, value=self._new_steps)
            self.add = self._adder()

    def _handle(self) -> Tensor:
        return tf.raw_ops.VarHandleOp(dtype=tf.int64, shape=(), shared_name=self._name)

    def _adder(self) -> Operation:
        """All its parts wait for the operation, so in a `cond` or a `while_loop` they run just as often."""
        op = self._op
        context, op._control_flow_context = op._control_flow_context, None  # Python would not let them into a loop.
        try:
            with tf.control_dependencies([op]):
                shape = tf.raw_ops.Shape(input=op.outputs[0], out_type=tf.int64)
                steps = steps_of(op.type, shape, SimpleNamespace(prod=tf.reduce_prod, sign=tf.sign))
                return tf.raw_ops.AssignAddVariableOp(resource=self._handle(), value=steps)
        finally:
            op._control_flow_context = context

    def advance(self, session: Session, start: int, end: int) -> None:
        inputs = self._op.inputs
        for values in inputs_for(self._op.type, [tensor.dtype for tensor in inputs], end - start):
            feeds = {tensor.ref(): value for tensor, value in zip(inputs, values, strict=True)}
            plumbing.run(session, targets=[self._op], feeds=feeds)
        plumbing.run(session, targets=[self.assign], feeds={self._new_steps.ref(): np.array(end, np.int64)})
