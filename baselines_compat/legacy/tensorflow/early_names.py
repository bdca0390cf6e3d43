"""What a script gets for names that TensorFlow 1.0 removed or changed, where the call itself shows which is meant."""

import pkgutil
from collections.abc import Callable
from typing import Any

from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.support.errors import UserError

_SUMMARIES = "scalar_summary histogram_summary image_summary audio_summary merge_summary merge_all_summaries"
_RENAMED = (
    "mul=multiply sub=subtract neg=negative inv=reciprocal pack=stack unpack=unstack select=where concat_v2=concat "
    "complex_abs=abs list_diff=setdiff1d batch_matrix_diag=matrix_diag batch_matrix_inverse=matrix_inverse "
    "batch_matrix_transpose=matrix_transpose batch_matrix_determinant=matrix_determinant batch_cholesky=cholesky "
    "train.SummaryWriter=summary.FileWriter nn.rnn=nn.static_rnn nn.bidirectional_rnn=nn.static_bidirectional_rnn "
    "python.util.nest.is_sequence=nest.is_nested image.per_image_whitening=image.per_image_standardization"
)


def _batch_matmul(x: Tensor, y: Tensor, adj_x: bool = False, adj_y: bool = False, name: str | None = None) -> Tensor:
    return tf.matmul(x, y, adjoint_a=adj_x, adjoint_b=adj_y, name=name)


def _concat(*args: Any, **keywords: Any) -> Tensor:
    """The axis came first."""
    if "concat_dim" in keywords:
        keywords["axis"] = keywords.pop("concat_dim")
    if args and isinstance(args[0], int):
        return tf.concat(args[1] if args[1:] else keywords.pop("values"), args[0], *args[2:], **keywords)
    return tf.concat(*args, **keywords)


def _split(*args: Any, **keywords: Any) -> list[Tensor]:
    """The axis came first, and the tensor last."""
    if args and isinstance(args[0], int):
        keywords |= zip(("axis", "num_or_size_splits", "value", "name"), args, strict=False)
        args = ()
    renames = {"split_dim": "axis", "num_split": "num_or_size_splits"}
    return tf.split(*args, **{renames.get(name, name): value for name, value in keywords.items()})


def _sparse_cross_entropy(*args: Any, **keywords: Any) -> Tensor:
    """The logits came first. Labels are integers."""
    if args and tf.convert_to_tensor(args[0]).dtype.is_floating:
        keywords |= zip(("logits", "labels", "name"), args, strict=False)
        args = ()
    return tf.nn.sparse_softmax_cross_entropy_with_logits(*args, **keywords)


def _by_keywords(name: str) -> Callable[..., Tensor]:
    def cross_entropy(*args: Any, **keywords: Any) -> Tensor:
        if len(args) > 1:
            raise UserError(
                f"tf.nn.{name} took the logits first until TensorFlow 0.12, and takes the labels first in "
                "TensorFlow 2. Write logits= and labels=, as TensorFlow 1 required."
            )
        if "targets" in keywords:
            keywords["labels"] = keywords.pop("targets")
        if args:
            keywords["labels" if "logits" in keywords else "logits"] = args[0]
        return getattr(tf.nn, name)(**keywords)

    return cross_entropy


def _tensor_class() -> type:
    """In a graph, `type(x) is tf.Tensor` held. Today's class is only a base, of eager tensors too."""
    is_eager = tf.executing_eagerly() or tf.executing_eagerly_outside_functions()
    return tf.Tensor if is_eager else pkgutil.resolve_name("tensorflow.python.framework.ops:SymbolicTensor")


_FUNCTIONS = {
    "batch_matmul": _batch_matmul,
    "concat": _concat,
    "split": _split,
    "nn.sparse_softmax_cross_entropy_with_logits": _sparse_cross_entropy,
    "nn.softmax_cross_entropy_with_logits": _by_keywords("softmax_cross_entropy_with_logits"),
    "nn.sigmoid_cross_entropy_with_logits": _by_keywords("sigmoid_cross_entropy_with_logits"),
}
_PLACES = {old: f"{__name__}:tf.{new}" for old, new in (pair.split("=") for pair in _RENAMED.split())}
_PLACES |= {name: f"tensorflow.python.ops.logging_ops:{name}" for name in _SUMMARIES.split()}


def find(path: str) -> Any:
    """None for a name that is as it was. TensorFlow must be loaded."""
    if path == "Tensor":
        return _tensor_class()
    return pkgutil.resolve_name(_PLACES[path]) if path in _PLACES else _FUNCTIONS.get(path)
