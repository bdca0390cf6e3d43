"""baselines' layers. Most are those of `layers`, with other names for their arguments."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import layers
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.layers import Initializer


def fc(x: Tensor, scope: str, nh: int, *, init_scale: float = 1.0, init_bias: float = 0.0) -> Tensor:
    return layers.linear(x, scope, nh, init_scale=init_scale, init_bias=init_bias)


def conv(x: Tensor, scope: str, *, nf: int, rf: int, stride: int, **options: Any) -> Tensor:
    return layers.conv(x, scope, n_filters=nf, filter_size=rf, stride=stride, **options)


def conv_to_fc(x: Tensor) -> Tensor:
    return layers.conv_to_fc(x)


def batch_to_seq(h: Tensor, nbatch: int, nsteps: int, flat: bool = False) -> list[Tensor]:
    return layers.batch_to_seq(h, nbatch, nsteps, flat)


def seq_to_batch(h: Sequence[Tensor], flat: bool = False) -> Tensor:
    return layers.seq_to_batch(h, flat)


def lstm(
    xs: list[Tensor], ms: Sequence[Tensor], s: Tensor, scope: str, nh: int, init_scale: float = 1.0
) -> tuple[list[Tensor], Tensor]:
    return layers.lstm(xs, ms, s, scope, nh, init_scale)


def lnlstm(
    xs: list[Tensor], ms: Sequence[Tensor], s: Tensor, scope: str, nh: int, init_scale: float = 1.0
) -> tuple[list[Tensor], Tensor]:
    return layers.unroll_lstm(xs, ms, s, scope, nh, init_scale, "wx gx bx wh gh bh b gc bc".split())


def normc_initializer(std: float = 1.0, axis: int = 0) -> Initializer:
    """An initialiser whose columns have the norm `std`. It draws from numpy's global stream."""

    def initialize(shape: Sequence[int], dtype: Any = None, partition_info: object = None) -> Tensor:
        noise = np.random.randn(*shape).astype(tf.as_dtype(dtype or tf.float32).as_numpy_dtype)
        return tf.constant(noise * (std / np.linalg.norm(noise, axis=axis, keepdims=True)), dtype=noise.dtype)

    return initialize


def conv2d(
    x: Tensor,
    num_filters: int,
    name: str,
    filter_size: Sequence[int] = (3, 3),
    stride: Sequence[int] = (1, 1),
    pad: str = "SAME",
    dtype: Any = "float32",
    collections: Sequence[str] | None = None,
    summary_tag: str | None = None,
) -> Tensor:
    """A convolution with Glorot's first weights. `summary_tag` adds pictures of its filters to the summaries."""
    height, width = filter_size
    with tf.variable_scope(name):
        shape = [height, width, layers.size_of(x), num_filters]
        kernel = tf.get_variable("W", shape, dtype, tf.glorot_uniform_initializer(), collections=collections)
        bias = tf.get_variable("b", [1, 1, 1, num_filters], dtype, tf.zeros_initializer(), collections=collections)
        if summary_tag is not None:
            pictures = tf.transpose(tf.reshape(kernel, [height, width, -1, 1]), [2, 0, 1, 3])
            tf.summary.image(summary_tag, pictures, max_outputs=10)
        return tf.nn.conv2d(x, kernel, [1, *stride, 1], pad) + bias


def dense(x: Tensor, size: int, name: str, weight_init: Any = None, bias: bool = True) -> Tensor:
    """The dense layer of early releases."""
    output = tf.matmul(x, tf.get_variable(f"{name}/w", [layers.size_of(x, 1), size], initializer=weight_init))
    if not bias:
        return output
    return output + tf.get_variable(f"{name}/b", [size], initializer=tf.zeros_initializer())


flattenallbut0 = conv_to_fc
