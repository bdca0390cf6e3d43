"""`tf.contrib`, as a table of where its parts live today."""

import functools
import pkgutil
import types
from collections.abc import Callable
from typing import Any

from baselines_compat.support import notices

_V1 = "tensorflow.compat.v1"
_OPS = "tensorflow.python.ops"

# For each module of tf.contrib, its sources and the names that each gives: as `name` or `old=today's`, or "*" for all.
MODULES = {
    "layers": {"tf_slim.layers": "*", f"{_V1}:nn": "safe_embedding_lookup_sparse"},
    "slim": {"tf_slim": "*"},
    "rnn": {
        f"{_V1}:nn.rnn_cell": "*",
        f"{_V1}:nn": "static_rnn static_bidirectional_rnn static_state_saving_rnn",
        "tf_keras.src.layers.rnn.legacy_cells": "LayerRNNCell GRUBlockCell=GRUCell GRUBlockCellV2=GRUCell",
        f"{__package__}.contrib_cells": "LSTMBlockCell LayerNormBasicLSTMCell",
    },
    "framework": {
        "tf_slim.ops.variables": "*",
        "tf_slim": "arg_scope add_arg_scope arg_scoped_arguments current_arg_scope has_arg_scope",
        _V1: "TensorSpec argsort sort is_tensor assert_same_float_dtype assert_scalar "
        "convert_to_tensor_or_sparse_tensor",
        f"{_V1}:train": "assert_global_step create_global_step get_global_step get_or_create_global_step "
        "init_from_checkpoint list_variables load_checkpoint load_variable",
        "tensorflow.python.util": "nest",
        "tensorflow.python.framework.ops": "get_name_scope prepend_name_scope strip_name_scope",
        "tensorflow.python.framework.smart_cond": "smart_case smart_cond smart_constant_value",
        f"{_OPS}.init_ops": "convolutional_delta_orthogonal "
        "convolutional_orthogonal_1d convolutional_orthogonal_2d convolutional_orthogonal_3d",
    },
    "distributions": {
        f"{_V1}:distributions": "*",
        f"{_OPS}.distributions.beta": "BetaWithSoftplusConcentration",
        f"{_OPS}.distributions.normal": "NormalWithSoftplusScale",
        f"{_OPS}.distributions.util": "fill_triangular fill_triangular_inverse matrix_diag_transform "
        "reduce_weighted_logsumexp softplus_inverse tridiag",
        __name__: "kl_divergence kl=kl_divergence",
    },
    "eager": {
        _V1: "GradientTape custom_gradient enable_eager_execution executing_eagerly function defun=function "
        "make_template py_func=py_function",
        f"{_V1}:train": "Checkpoint",
        f"{_OPS}.resource_variable_ops": "Variable=ResourceVariable",
        "tensorflow.python.eager.context": "num_gpus",
        "tensorflow.python.eager.backprop": "gradients_function implicit_gradients=implicit_grad "
        "implicit_value_and_gradients=implicit_val_and_grad value_and_gradients_function=val_and_grad_function",
    },
    "data": {f"{_V1}:data.experimental": "*", f"{_V1}:data": "Dataset Iterator TFRecordDataset TextLineDataset"},
    "util": {_V1: "constant_value=get_static_value make_ndarray make_tensor_proto"},
    "losses": {"tf_slim.losses": "*"},
    "metrics": {"tf_slim.metrics": "*"},
    "signal": {f"{_V1}:signal": "*"},
    "staging": {f"{_OPS}.data_flow_ops": "StagingArea"},
    "training": {
        "tf_slim.training.training": "add_gradients_summaries clip_gradient_norms clip_gradient_norms_fn "
        "create_train_op multiply_gradients train",
        f"{_V1}:train": "checkpoints_iterator",
        f"{__package__}.hparams": "HParams",
    },
}


def _probability() -> Any:
    """The rest of `tf.contrib.distributions` moved here. It is slow to import."""
    try:
        return notices.require("tensorflow_probability", "tensorflow-libraries").distributions
    except notices.MissingExtra as error:
        raise AttributeError(error) from None  # To import a name and never use it is no error.


def kl_divergence(distribution_a: Any, *args: Any, **kwargs: Any) -> Any:
    """Each of the two libraries knows only its own distributions."""
    core = pkgutil.resolve_name(f"{_V1}:distributions")
    library = core if isinstance(distribution_a, core.Distribution) else _probability()
    return library.kl_divergence(distribution_a, *args, **kwargs)


class _Module(types.ModuleType):
    """It is filled at its first use, so that a source which has moved breaks no other module."""

    def __init__(self, name: str, gather: Callable[[], dict[str, Any]]) -> None:
        super().__init__(name)
        self._members = functools.cache(gather)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and name in self._members():
            return self._members()[name]
        if self.__name__.endswith(".distributions") and name[0].isupper() and hasattr(_probability(), name):
            return getattr(_probability(), name)
        raise AttributeError(
            f"tf.{self.__name__.partition('.')[2]}.{name} has no counterpart in today's TensorFlow. "
            "Write it with tf.layers, tf.nn or tf.keras. Of tf.contrib, what TensorFlow and tf-slim have kept is "
            f"offered, in {', '.join(MODULES)}."
        )

    def __dir__(self) -> list[str]:
        return list(self._members())


def _gather(sources: dict[str, str]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for place, names in sources.items():
        source = pkgutil.resolve_name(place)
        chosen = [name for name in dir(source) if not name.startswith("_")] if names == "*" else names.split()
        members |= {name.partition("=")[0]: getattr(source, name.rpartition("=")[2]) for name in chosen}
    return members


def build() -> types.ModuleType:
    modules = {
        name: _Module(f"tensorflow.contrib.{name}", functools.partial(_gather, sources))
        for name, sources in MODULES.items()
    }
    return _Module("tensorflow.contrib", lambda: modules)
