"""A session whose variables are a network's, so that a script's `sess.run` sees the current weights."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.to_torch import translation
from baselines_compat.legacy.tensorflow.variables import feed_initializers
from baselines_compat.tf_graphs.data import Variable
from baselines_compat.tf_graphs.program import Program


class Mirror:
    """Takes over the session's `run`.

    torch computes whatever can be translated. That is quicker, and a checkpoint can restore its random draws. For
    the rest, such as an assignment or a Saver, the weights go to TensorFlow, and then come back.

    A checkpoint cannot restore the random numbers that TensorFlow draws.
    """

    def __init__(
        self, session: Session, layouts: Mapping[str, Variable], parameters: Mapping[str, nn.Parameter]
    ) -> None:
        self._session = session
        self._layouts = layouts
        self._parameters = parameters
        by_name = {variable.name: variable for variable in session.graph.get_collection("variables")}
        self._variables = {name: by_name[name] for name in layouts}
        self._in_session: dict[str, np.ndarray] = {}
        self._programs: dict[tuple, Program | None] = {}
        self._run_on_tensorflow = session.run
        self._pull()
        session.run = self.run

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        if options is None and run_metadata is None:
            with contextlib.suppress(_ForTensorFlow):
                return self._run_on_torch(fetches, feed_dict or {})
        self._push()
        try:
            return self._run_on_tensorflow(fetches, feed_dict, options, run_metadata)
        finally:
            self._pull()

    def _weights(self) -> dict[str, np.ndarray]:
        return {
            name: self._layouts[name].old_view(part.detach().cpu().numpy()) for name, part in self._parameters.items()
        }

    def _assign(self, run: Callable[..., Any], weights: dict[str, np.ndarray]) -> None:
        feed_initializers(run, [(self._variables[name], array) for name, array in weights.items()])

    def _push(self) -> None:
        weights = self._weights().items()
        if changed := {
            name: array.copy() for name, array in weights if not np.array_equal(array, self._in_session[name])
        }:
            self._assign(self._run_on_tensorflow, changed)
            self._in_session |= changed

    @torch.no_grad()
    def _pull(self) -> None:
        for name, array in self._run_on_tensorflow(self._variables).items():
            if name not in self._in_session or not np.array_equal(array, self._in_session[name]):
                self._parameters[name].copy_(torch.tensor(self._layouts[name].stored(np.asarray(array))))
                self._in_session[name] = np.array(array)

    @torch.no_grad()
    def _run_on_torch(self, fetches: Any, feed_dict: Mapping[Any, Any]) -> Any:
        wanted = tf.nest.flatten(fetches)
        tensors = tuple(fetch for fetch in wanted if not _does_nothing(fetch))
        if not tensors or not all(isinstance(tensor, tf.Tensor) for tensor in (*tensors, *feed_dict)):
            raise _ForTensorFlow
        feeds = {tensor.name: _fitted(value, tensor) for tensor, value in feed_dict.items()}
        key = (tensors, tuple(feed_dict))
        if key not in self._programs:
            self._programs[key] = self._translate(tensors, {tensor.name: tensor for tensor in feed_dict}, feeds)
        if (program := self._programs[key]) is None:
            raise _ForTensorFlow
        device = next(iter(self._parameters.values())).device
        inputs = {name: torch.tensor(array, device=device) for name, array in feeds.items()}
        results = dict(zip(dict.fromkeys(tensors), program(inputs, self._parameters), strict=True))
        arrays = [_as_array(results[fetch], fetch) if fetch in results else None for fetch in wanted]
        return tf.nest.pack_sequence_as(fetches, arrays)

    def _translate(self, tensors: tuple, inputs: dict[str, Tensor], feeds: dict[str, np.ndarray]) -> Program | None:
        outputs = {tensor.name: tensor for tensor in tensors}
        try:
            graph = translation.translate(inputs, outputs, self._layouts)
        except translation.Untranslatable:
            return None
        if not set(graph.variables_of(outputs)) <= self._layouts.keys():
            return None
        with self.reference() as session:
            translation.check(graph, session, inputs, outputs, feeds, self._parameters)
        return Program(graph, list(outputs))

    @contextlib.contextmanager
    def reference(self) -> Iterator[Session]:
        """A session with the present weights, which runs each operation as it stands and so can show them all."""
        config = tf.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        with contextlib.closing(tf.Session(graph=self._session.graph, config=config)) as session:
            self._assign(session.run, self._weights())
            yield session


class _ForTensorFlow(Exception):
    """Only TensorFlow can do this, or say what is wrong with it."""


def _does_nothing(fetch: Any) -> bool:
    """`tf_util.function` fetches its group of updates, even an empty one."""
    return isinstance(fetch, tf.Operation) and fetch.type == "NoOp" and not fetch.control_inputs


def _fitted(value: Any, tensor: Tensor) -> np.ndarray:
    array = np.asarray(value, tensor.dtype.as_numpy_dtype, order="C")
    if not tensor.shape.is_compatible_with(array.shape):
        raise _ForTensorFlow
    return array


def _as_array(result: torch.Tensor, fetch: Tensor) -> Any:
    """A copy, and for a single number a numpy scalar, as TensorFlow gives."""
    return result.detach().cpu().numpy().astype(fetch.dtype.as_numpy_dtype)[()]
