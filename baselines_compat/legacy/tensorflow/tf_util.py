"""A part of a graph as a Python function, and the placeholders that feed it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.sessions import get_session
from baselines_compat.support.errors import UserError

_PLACEHOLDER_CACHE: dict[tuple[Any, str], Tensor] = {}


def get_placeholder(name: str, dtype: Any, shape: Sequence[int | None]) -> Tensor:
    """The default graph's placeholder of that name, which the first call makes."""
    key = (tf.get_default_graph(), name)
    if key not in _PLACEHOLDER_CACHE:
        _PLACEHOLDER_CACHE[key] = tf.placeholder(dtype, shape, name)
    found = _PLACEHOLDER_CACHE[key]
    if found.dtype != tf.as_dtype(dtype) or found.shape.as_proto() != tf.TensorShape(shape).as_proto():
        raise UserError(f"The placeholder {name!r} is already {found.dtype.name} of shape {found.shape}.")
    return found


def get_placeholder_cached(name: str) -> Tensor:
    try:
        return _PLACEHOLDER_CACHE[tf.get_default_graph(), name]
    except KeyError:
        raise KeyError(f"get_placeholder has made no placeholder {name!r} in this graph.") from None


def reset() -> None:
    _PLACEHOLDER_CACHE.clear()
    tf.reset_default_graph()


def is_placeholder(x: object) -> bool:
    return isinstance(x, tf.Tensor) and not x.op.inputs


def switch(condition: Any, then_expression: Tensor, else_expression: Tensor) -> Tensor:
    """One of two tensors, by a scalar condition. Both are computed."""
    chosen = tf.cond(tf.cast(condition, tf.bool), lambda: then_expression, lambda: else_expression)
    chosen.set_shape(then_expression.shape)
    return chosen


def adjust_shape(placeholder: Tensor, data: Any) -> Any:
    """An array or list in the placeholder's shape, so that one observation serves as a batch."""
    if not isinstance(data, np.ndarray | list):
        return data
    data = np.asarray(data)
    if placeholder.shape.is_compatible_with(data.shape):
        return data
    return data.reshape([size or -1 for size in placeholder.shape.as_list()])


class Function:
    """Feeds its arguments to `inputs`, runs `updates`, and returns `outputs` in their own structure.

    An input is a placeholder, or has `make_feed_dict`. `givens` has the values of those that a call leaves out.
    """

    def __init__(self, inputs: Sequence[Any], outputs: Any, updates: Any, givens: Any, reshapes: bool) -> None:
        self.inputs = list(inputs)
        self.outputs = outputs
        self.update_group = tf.group(*(updates or ()))
        self.givens = dict(givens or {})
        self.sess: Session = None
        self._reshapes = reshapes
        self._by_name = {self._short_name(input_): input_ for input_ in self.inputs}

    @staticmethod
    def _short_name(input_: Any) -> str:
        return str(getattr(input_, "name", "")).rpartition("/")[2].partition(":")[0]

    def _feed(self, input_: Any, value: Any) -> Mapping[Tensor, Any]:
        if hasattr(input_, "make_feed_dict"):
            return input_.make_feed_dict(value)
        return {input_: adjust_shape(input_, value) if self._reshapes else value}

    def __call__(
        self, *args: Any, sess: Session = None, options: Any = None, run_metadata: Any = None, **named: Any
    ) -> Any:
        if len(args) > len(self.inputs):
            raise TypeError(f"The function has {len(self.inputs)} inputs, and was given {len(args)}.")
        if unknown := named.keys() - self._by_name.keys():
            raise TypeError(f"The function has no input named {min(unknown)!r}. It has {list(self._by_name)}.")
        values = self.givens | dict(zip(self.inputs, args, strict=False))
        values |= {self._by_name[name]: value for name, value in named.items()}
        feed: dict[Tensor, Any] = {}
        for input_, value in values.items():
            feed.update(self._feed(input_, value))
        session = sess or self.sess or get_session()
        return session.run([self.outputs, self.update_group], feed, options, run_metadata)[0]


def function(inputs: Sequence[Any], outputs: Any, updates: Any = None, givens: Any = None) -> Function:
    """baselines' `function`, which reshapes each argument to fit its placeholder."""
    return Function(inputs, outputs, updates, givens, reshapes=True)


def strict_function(inputs: Sequence[Any], outputs: Any, updates: Any = None, givens: Any = None) -> Function:
    """stable-baselines' `function`, to which a wrong shape is an error."""
    return Function(inputs, outputs, updates, givens, reshapes=False)
