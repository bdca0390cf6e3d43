"""Where today's `compat.v1` has drifted from TensorFlow 1."""

import functools
import inspect
import logging
import re
import sys
import warnings
from types import CodeType
from typing import Any


def repair(v1: Any) -> None:
    from tensorflow.python.ops.resource_variable_ops import BaseResourceVariable

    _keep_tracebacks_readable()
    _find_batch_norm(v1)
    _let_inputs_broadcast()
    for step in ("train_step", "test_step", "predict_step"):
        _make_columns_of_vectors(step, v1)
    v1.Variable.register(BaseResourceVariable)  # It was a base of the variables that Keras's layers make too.
    del v1.Tensor.__len__  # It only raises an error, and old code asks for it to tell a list from a tensor.
    for layer in (v1.keras.layers.SimpleRNN, v1.keras.layers.GRU, v1.keras.layers.LSTM):
        _name_weights_after(layer, v1)


def silence_deprecations() -> None:
    """All of TensorFlow 1 is deprecated, and a script that runs here has chosen to stay with it."""
    from tensorflow.python.util import deprecation

    deprecation._PRINT_DEPRECATION_WARNINGS = False
    warnings.filterwarnings("ignore", "(?s).*(deprecated|will be removed|legacy)", UserWarning, "tensorflow|tf_keras")
    # These are issued in the caller's name.
    warnings.filterwarnings("ignore", r"(?s)`(tf|layer|Model)\..*(deprecated|will be removed)", UserWarning)
    logging.getLogger("tensorflow").addFilter(_is_no_deprecation)


def draw_weights_from_tensorflow() -> None:
    """An initialiser without a seed followed `tf.random.set_seed`, and drew anew for each layer that shared it."""
    from tf_keras.src import backend

    generator = backend.RandomGenerator
    begin = generator.__init__

    def begin_stateful(self: Any, seed: Any = None, rng_type: str | None = None, **options: Any) -> None:
        is_unseeded = seed is None and rng_type == generator.RNG_STATELESS
        begin(self, seed, generator.RNG_LEGACY_STATEFUL if is_unseeded else rng_type, **options)

    generator.__init__ = begin_stateful
    warnings.filterwarnings("ignore", r"The initializer \w+ is unseeded")


def _is_no_deprecation(record: logging.LogRecord) -> bool:
    return not re.search("` is deprecated|OMP_NUM_THREADS is no longer used", str(record.msg))


def _keep_tracebacks_readable() -> None:
    """An operation's traceback points to Python's code objects without owning them.

    That of a module is freed once it has been imported, and reading the traceback would then crash the process.
    """
    from tensorflow.python.util import tf_stack

    extract = tf_stack.extract_stack
    kept: dict[int, CodeType] = {}

    def extract_and_keep(stacklevel: int = 1) -> Any:
        frame = inspect.currentframe()
        while frame is not None:
            kept[id(frame.f_code)] = frame.f_code
            frame = frame.f_back
        return extract(stacklevel + 1)

    tf_stack.extract_stack = extract_and_keep


def _find_batch_norm(v1: Any) -> None:
    """tf-slim's batch norm looks for two things where they no longer are."""
    from tensorflow.python.framework import ops
    from tensorflow.python.layers import normalization
    from tf_keras.src.legacy_tf_layers import normalization as moved

    normalization.normalization = moved
    ops.Tensor = v1.Tensor


def _let_inputs_broadcast() -> None:
    """A single batch without targets is never cut into rows, so its inputs could differ in their numbers of rows."""
    from tf_keras.src.engine import data_adapter

    check = data_adapter._check_data_cardinality

    def check_rows_that_must_match(data: Any) -> None:
        if sys._getframe(1).f_code.co_name != "single_batch_iterator" or len(data) > 1:
            check(data)

    data_adapter._check_data_cardinality = check_rows_that_must_match


def _make_columns_of_vectors(name: str, v1: Any) -> None:
    """Before TensorFlow 2.7, a model got data of shape (n,) as (n, 1). Vectors would broadcast wrongly."""
    from tf_keras.src.engine.training import Model

    step = getattr(Model, name)

    @v1.autograph.experimental.do_not_convert
    def as_column(part: Any) -> Any:
        return part[:, None] if isinstance(part, v1.Tensor) and part.shape.rank == 1 else part

    @functools.wraps(step)
    def step_on_columns(model: Any, data: Any) -> Any:
        return step(model, v1.nest.map_structure(as_column, data))

    setattr(Model, name, step_on_columns)


def _name_weights_after(layer_class: Any, v1: Any) -> None:
    """Old files have `lstm/kernel`, where today's Keras would say `lstm/lstm_cell/kernel`."""
    build = layer_class.build

    @functools.wraps(build)
    def build_in_own_scope(layer: Any, input_shape: Any) -> None:
        name, scope = layer.cell.name, v1.get_default_graph().get_name_scope()
        # Keras opens a scope of the cell's name, and one that ends in a slash is entered again and not nested.
        layer.cell._name = scope and f"{scope}/"
        try:
            build(layer, input_shape)
        finally:
            layer.cell._name = name

    layer_class.build = build_in_own_scope


def file_writer(v1: Any) -> type:
    class FileWriter(v1.summary.FileWriter):
        """Also takes TensorBoard's `Summary`, which is what `tf.Summary` is until TensorFlow is loaded."""

        def add_summary(self, summary: Any, global_step: int | None = None) -> None:
            super().add_summary(summary if isinstance(summary, bytes) else summary.SerializeToString(), global_step)

    return FileWriter
