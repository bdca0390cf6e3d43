"""Records what TensorFlow 1's layers name their variables, and what they compute from given weights.

Run it with Python 3.7 and TensorFlow 1.15. The tests call `observe` on today's TensorFlow.
"""

import json
import os

import numpy as np

PATH = os.path.splitext(__file__)[0] + ".json"


def core_layers(tf, images):
    h = tf.layers.conv2d(images, 3, 3, strides=2, padding="same", activation=tf.nn.relu)
    h = tf.layers.max_pooling2d(tf.layers.batch_normalization(h), 2, 1)
    h = tf.layers.conv1d(tf.reshape(h, [2, -1, 3]), 2, 2)
    with tf.variable_scope("shared"):
        first = tf.layers.dense(tf.layers.flatten(h), 3, name="fc")
    with tf.variable_scope("shared", reuse=True):
        second = tf.layers.dense(tf.layers.flatten(-h), 3, name="fc")
    return tf.layers.dense(tf.layers.dense(first * second, 3), 2)


def contrib_layers(tf, images):
    layers = tf.contrib.layers
    h = layers.convolution2d(images, 3, 3, stride=2, weights_initializer=layers.xavier_initializer_conv2d())
    h = layers.instance_norm(layers.batch_norm(h, is_training=False, scale=True))
    h = layers.fully_connected(layers.flatten(h), 4, None, weights_regularizer=layers.l2_regularizer(0.1))
    h = layers.fully_connected(layers.layer_norm(h, center=True, scale=True), 2, activation_fn=None)
    return h + tf.losses.get_regularization_loss()


def slim_layers(tf, images):
    slim = tf.contrib.slim
    with tf.contrib.framework.arg_scope([slim.conv2d], activation_fn=tf.nn.elu, normalizer_fn=slim.batch_norm):
        h = slim.repeat(images, 2, slim.conv2d, 3, [3, 3], scope="block")
    h = slim.conv2d_transpose(slim.separable_conv2d(slim.avg_pool2d(h, 2), 2, 2, 1), 2, 2)
    return slim.stack(slim.flatten(h), slim.fully_connected, [4, 2], activation_fn=tf.tanh)


def rnn_cells(tf, images):
    rnn = tf.contrib.rnn
    steps = tf.reshape(images, [2, 6, 12])
    cells = [rnn.BasicLSTMCell(3), rnn.GRUCell(3), rnn.LSTMCell(4, use_peepholes=True, num_proj=2), rnn.BasicRNNCell(2)]
    outputs, _ = tf.nn.dynamic_rnn(rnn.MultiRNNCell(cells), steps, dtype=tf.float32)
    cell = tf.nn.rnn_cell.LSTMCell(2)
    return rnn.static_rnn(cell, tf.unstack(outputs, axis=1), dtype=tf.float32, scope="static")[0][-1]


def keras_layers(tf, images):
    layers = tf.keras.layers
    with tf.variable_scope("model"):
        h = layers.BatchNormalization()(layers.Conv2D(3, 3, activation="relu")(images))
        h = layers.Dense(4)(layers.Flatten()(h))
        shared = layers.Dense(4, activation=tf.tanh)
        return tf.keras.Sequential([layers.Dense(3), layers.Dense(2, name="out")])(shared(shared(h)))


def keras_rnns(tf, images):
    layers = tf.keras.layers
    h = layers.LSTM(3, return_sequences=True)(tf.reshape(images, [2, 6, 12]))
    with tf.variable_scope("model"):
        return layers.Bidirectional(layers.SimpleRNN(2))(layers.GRU(3, return_sequences=True)(h))


def distributions(tf, images):
    logits = tf.layers.dense(tf.layers.flatten(images), 3)
    normal = tf.contrib.distributions.Normal(logits, 2.0)
    return normal.log_prob(0.5)[:, 0] + tf.contrib.distributions.Categorical(logits=logits).entropy()


def contrib_cells(tf, images):
    rnn = tf.contrib.rnn
    cells = [rnn.LSTMBlockCell(3, 0.5, 0.2), rnn.GRUBlockCellV2(3), rnn.LayerNormBasicLSTMCell(4)]
    cells.append(rnn.LayerNormBasicLSTMCell(2, layer_norm=False))
    return tf.nn.dynamic_rnn(rnn.MultiRNNCell(cells), tf.reshape(images, [2, 6, 12]), dtype=tf.float32)[0][:, -1]


def multivariate(tf, images):
    means, family = tf.layers.dense(tf.layers.flatten(images), 3), tf.contrib.distributions
    one, other = family.MultivariateNormalDiag(means, tf.exp(means)), family.MultivariateNormalDiag(-means, [2.0] * 3)
    return other.log_prob(means) + one.entropy() + tf.log(family.kl_divergence(one, other))


CASES = [core_layers, contrib_layers, slim_layers, rnn_cells, keras_layers, keras_rnns, distributions]
CASES += [contrib_cells, multivariate]


def observe(tf, case):
    random = np.random.RandomState(0)
    with tf.Graph().as_default(), tf.Session() as session:
        output = case(tf, tf.constant(random.randn(2, 6, 6, 2), tf.float32))
        variables = tf.global_variables()
        for variable in variables:
            value = random.uniform(-0.5, 0.5, variable.shape.as_list())
            variable.load(value + ("variance" in variable.name), session)
        return {
            "variables": ["{} {}".format(variable.name, variable.shape.as_list()) for variable in variables],
            "output": session.run(output).tolist(),
        }


if __name__ == "__main__":
    import tensorflow

    with open(PATH, "w") as file:
        json.dump({case.__name__: observe(tensorflow, case) for case in CASES}, file, indent=1)
        file.write("\n")
