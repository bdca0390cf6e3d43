"""What Keras adds to a graph when it is first needed, such as an optimiser's slots. A restore has it added again."""

import random
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.legacy.tensorflow.resume.plumbing import attached


class _Step(NamedTuple):
    is_due: Callable[[Any], bool]
    repeat: Callable[[Any, Any], Any]
    # What `repeat` needs of the call's owner and arguments, as plain values. None if that cannot be said.
    describe: Callable[..., tuple | None] = lambda *args, **kwargs: ()


def _weight_modes(model: Any) -> tuple:
    return tuple(endpoint.sample_weight_mode for endpoint in model._training_endpoints)


def _make_train_function(model: Any, modes: tuple) -> None:
    for endpoint, mode in zip(model._training_endpoints, modes, strict=True):
        endpoint.sample_weight_mode = mode
    model._make_train_function()


def _input_shapes(model: Any, inputs: Any, *others: Any, **named: Any) -> tuple | None:
    is_list = isinstance(inputs, list | tuple)
    arrays = inputs if is_list else [inputs]
    if others or named or not all(isinstance(array, np.ndarray) for array in arrays):
        return None
    return is_list, tuple((array.shape[1:], array.dtype.name) for array in arrays)


def _set_inputs(model: Any, described: tuple) -> None:
    is_list, shapes = described
    arrays = [np.zeros((1, *shape), dtype) for shape, dtype in shapes]
    model._set_inputs(arrays if is_list else arrays[0])


_OF_MODELS = {
    "_set_inputs": _Step(lambda model: not model.inputs, _set_inputs, _input_shapes),
    "_compile_from_inputs": _Step(
        lambda model: not model._is_compiled, lambda model, _: model._compile_from_inputs([], None, None, None)
    ),
    "_make_train_function": _Step(
        lambda model: model._is_compiled and model.train_function is None, _make_train_function, _weight_modes
    ),
}
_OF_OPTIMIZERS = {
    "_create_hypers": _Step(lambda owner: not owner._hypers_created, lambda owner, _: owner._create_hypers()),
    "iterations": _Step(lambda owner: owner._iterations is None, lambda owner, _: owner.iterations),
}
_STEPS = _OF_MODELS | _OF_OPTIMIZERS
_within = threading.local()


def seeds_given() -> Any:
    """For each graph, the number of random operations that have taken their seed from the graph's."""
    from tensorflow.python.framework import random_seed

    return random_seed._graph_to_seed_dict


class Journal:
    """The steps that were taken in one graph."""

    def __init__(self) -> None:
        self.entries: list[tuple] = []
        self._made: set[int] = set()

    def has_made(self, item: Any) -> bool:
        """Whether a step made this operation, tensor or variable."""
        return id(getattr(item, "op", item)) in self._made

    def record(self, graph: Any, call: tuple, take: Callable[[], Any]) -> Any:
        names, seeds, first = dict(graph._names_in_use), seeds_given().get(graph, 0), graph.num_operations()
        _within.step = True
        try:
            result = take()
        finally:
            _within.step = False
        self._made.update(map(id, graph.get_operations()[first:]))
        # These counts decide the names of what the step makes.
        counts = tuple((name, count) for name, count in names.items() if graph._names_in_use[name] != count)
        self.entries.append((*call, counts, seeds))
        return result

    @staticmethod
    def repeat(graph: Any, entries: tuple) -> None:
        seeds_now = seeds_given().get(graph, 0)
        stream, numpy_stream = random.getstate(), np.random.get_state()  # Keras seeds its initialisers from these.
        for owner, name, described, scope, counts, seeds in entries:
            if _STEPS[name].is_due(owner):
                graph._names_in_use.update(counts)
                seeds_given()[graph] = seeds
                with graph.as_default(), graph.name_scope(scope and f"{scope}/"):
                    _STEPS[name].repeat(owner, described)
        seeds_given()[graph] = seeds_now
        random.setstate(stream)
        np.random.set_state(numpy_stream)


def is_first_use(item: Any) -> bool:
    """Whether Keras made this tensor or variable of a graph when it first needed it."""
    return tf.is_tensor(item) and attached(Journal, item.graph).has_made(item)


def _watch(cls: type, name: str, step: _Step) -> None:
    @around(cls, name)
    def take(original: Any, owner: Any, *args: Any, **kwargs: Any) -> Any:
        if not step.is_due(owner) or getattr(_within, "step", False) or tf.executing_eagerly_outside_functions():
            return original(owner, *args, **kwargs)
        if (described := step.describe(owner, *args, **kwargs)) is None:
            return original(owner, *args, **kwargs)
        graph = tf.get_default_graph()
        call = (owner, name, described, graph.get_name_scope())
        return attached(Journal, graph).record(graph, call, lambda: original(owner, *args, **kwargs))


def watch() -> None:
    from tf_keras.src.engine.training_v1 import Model
    from tf_keras.src.optimizers.legacy.optimizer_v2 import OptimizerV2

    for cls, steps in ((Model, _OF_MODELS), (OptimizerV2, _OF_OPTIMIZERS)):
        for name, step in steps.items():
            _watch(cls, name, step)
