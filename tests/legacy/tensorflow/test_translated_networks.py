"""Whole networks, as TensorFlow's libraries of layers build them."""

import numpy as np
import pytest

from baselines_compat.legacy.tensorflow.api import tf
from tests.legacy.tensorflow.translated import Pair


def nature(pair, images=None, activation=None):
    if images is None:
        images = np.full((3, 44, 44, 2), 87, np.uint8)
        images[:, 5:9, 7:9] = pair.rng.integers(256, size=(3, 4, 2, 2))
    low = np.zeros(images.shape[1:], np.uint8)
    x = (tf.cast(pair.feed(images), tf.float32) - low) / (low + 255)
    for kernel, filters, stride in ((8, 4, 4), (4, 5, 2), (3, 6, 1)):
        weight = pair.variable(kernel, kernel, x.shape[3], filters, scale=0.2)
        x = tf.nn.conv2d(x, weight, [1, stride, stride, 1], "VALID") + tf.reshape(pair.variable(filters), [1, 1, 1, -1])
        x = (activation or tf.nn.relu)(x)
    x = tf.layers.flatten(x)
    return tf.matmul(x, pair.variable(x.shape[1], 3)) + pair.variable(3)


def gaussian(pair):
    x = tf.layers.dense(pair.normal(5, 4), 6, tf.tanh, bias_initializer=tf.ones_initializer())
    mean = tf.matmul(x, pair.variable(6, 2)) + pair.variable(2)
    return tf.concat([mean, mean * 0.0 + pair.variable(1, 2)], 1), tf.layers.dense(x, 1)[:, 0]


def slim(pair):
    slim = tf.contrib.slim

    x = slim.conv2d(pair.normal(3, 9, 8, 2), 4, 3, 2, normalizer_fn=slim.batch_norm)
    x = slim.separable_conv2d(slim.max_pool2d(x, 2, 1), 3, 2, 2)
    x = slim.conv2d_transpose(slim.conv2d(x, 3, 2, rate=2), 2, 3, 2)
    x = tf.layers.batch_normalization(slim.flatten(slim.avg_pool2d(x, 3, padding="SAME")))
    return slim.layer_norm(slim.fully_connected(slim.dropout(x, is_training=False), 5))


def keras(pair):
    layers = tf.keras.layers
    x = layers.Conv2D(3, 3, padding="same", activation="elu")(pair.normal(3, 6, 6, 2))
    x = layers.UpSampling2D()(layers.Dropout(0.5)(layers.BatchNormalization()(x)))
    x = layers.Reshape((-1, 3))(layers.PReLU()(layers.AveragePooling2D(3)(layers.ZeroPadding2D()(x))))
    x = layers.MaxPooling1D()(layers.Conv1D(4, 2, padding="causal", dilation_rate=2)(x))
    x = layers.LayerNormalization()(layers.Dense(4, "softplus")(x))
    words = layers.Embedding(7, 4)(pair.feed(pair.rng.integers(7, size=(3, 2)).astype(np.int32)))
    return layers.GlobalAveragePooling1D()(layers.MultiHeadAttention(2, 3)(x, words))


def static_rnn(pair):
    cells = tf.nn.rnn_cell
    cell = cells.MultiRNNCell([cells.LSTMCell(3, use_peepholes=True, cell_clip=0.5), cells.GRUCell(2)])
    steps = tf.unstack(pair.normal(3, 3, 2), axis=1)
    return tf.nn.static_rnn(cell, steps, dtype=tf.float32, sequence_length=pair.feed(np.int32([2, 1, 2])))


def dynamic_rnn(pair):
    cells = [tf.nn.rnn_cell.BasicLSTMCell(3), tf.nn.rnn_cell.BasicRNNCell(2)]
    lengths = pair.feed(np.int32([4, 1, 3]))
    return tf.nn.bidirectional_dynamic_rnn(*cells, pair.normal(3, 4, 2), lengths, dtype=tf.float32)


def keras_rnn(pair):
    layers = tf.keras.layers
    return layers.GRU(2, go_backwards=True)(layers.LSTM(3, return_sequences=True)(pair.normal(3, 4, 2)))


def nested_control(pair):
    weight = pair.variable(3, 3)

    def repeat(row):
        def step(count, x):
            x = tf.cond(tf.reduce_sum(x) > 0, lambda: tf.tanh(tf.matmul(x, weight)), lambda: x + 0.25)
            return count + 1, x

        return tf.while_loop(lambda count, x: count < 3, step, [0, row[None]])[1][0]

    x = pair.normal(4, 3)
    yes, no = pair.feed(True), pair.feed(False)
    broken = lambda: tf.reshape(x, [tf.size(x) + 1, 3])  # noqa: E731
    inner = lambda: tf.cond(no, broken, lambda: tf.map_fn(repeat, x))  # noqa: E731
    return tf.cond(yes, inner, broken), tf.cond(no, lambda: (x, 1.0), lambda: (-x, 2.0))


NETWORKS = [nature, gaussian, slim, keras, static_rnn, dynamic_rnn, keras_rnn, nested_control]


@pytest.mark.parametrize("network", NETWORKS)
def test_a_network_has_tensorflows_outputs_and_gradients(network):
    tf.set_random_seed(0)
    pair = Pair()
    pair.build(network(pair)).check()
    assert max(pair.differences()) < 1e-5
