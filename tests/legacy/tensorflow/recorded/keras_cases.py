"""Calls of the package `keras`. Run this on the old stack with Keras 2.2.4 to record their results."""

import json
import os

import numpy as np

PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "keras_cases.json")
LAYERS = [
    "Convolution2D(8, 3, 3)",
    "Conv2D(8, 3, 2, activation='relu', subsample=(2, 1), border_mode='same')",
    "Conv2D(8, 3, strides=2)",
    "Conv2D(8, 3, nb_col=2, dim_ordering='default')",
    "Conv2D(nb_filter=8, nb_row=3, nb_col=2, dim_ordering='th', bias=False, W_regularizer='l2', init='uniform')",
    "AtrousConv2D(3, 2, 2, atrous_rate=(2, 2))",
    "Conv1D(nb_filter=8, filter_length=3, subsample_length=2, input_dim=4, input_length=7)",
    "Conv3D(8, 3, 2, 1)",
    "Deconvolution2D(8, 3, 2, output_shape=(None, 4, 4, 8))",
    "SeparableConv2D(8, 3, 2, init='one')",
    "ConvLSTM2D(8, 3, 2)",
    "LocallyConnected2D(8, 3, 2)",
    "Dense(output_dim=3, init='normal', b_constraint='non_neg', input_dim=2)",
    "LSTM(output_dim=3, inner_init='zero', dropout_W=0.1, dropout_U=0.2, input_dim=3)",
    "GRU(3, inner_activation='relu', consume_less='gpu')",
    "Embedding(3, 2, init='one')",
    "Dropout(p=0.3)",
    "GaussianNoise(sigma=0.3)",
    "BatchNormalization(mode=0, beta_init='one')",
    "MaxPooling1D(pool_length=3, stride=1, border_mode='same')",
    "MaxPooling2D(3, 2, dim_ordering='th')",
]
OPTIMIZERS = [
    *(f"{name}()" for name in "SGD RMSprop Adagrad Adadelta Adam Adamax Nadam".split()),
    "'adadelta'",
    "'adagrad'",
    "SGD(0.1, 0.9, 0.0, True)",
    "RMSprop(0.01, 0.5, 0.1)",
    "adam(lr=0.1, epsilon=None)",
    "SGD(lr=0.1, clipnorm=1.0, clipvalue=0.5)",
]
INPUTS, TARGETS = np.array([[1.0, 2.0], [-1.0, 0.5]]), np.array([[9.0], [-4.0]])


def _made(module, call):
    name = call.partition("(")[0]
    return eval(call, {name: getattr(module, name, None)})


def _plain(value):
    if isinstance(value, dict):
        return {"GlorotUniform": "VarianceScaling", "L2": "L1L2"}.get(value["class_name"], value["class_name"])
    return [_plain(part) for part in value] if isinstance(value, (list, tuple)) else value


def _model(keras):
    given = keras.Input((2,))
    return keras.Model(input=given, output=keras.layers.Dense(1, init="one")(given))


def _weights(model):
    return np.concatenate([weights.ravel() for weights in model.get_weights()]).tolist()


def settings(keras, call):
    config = _made(keras.layers, call).get_config()
    return {name: _plain(value) for name, value in config.items() if name not in ("name", "dtype")}


def trained(keras, call, callbacks=None):
    model = _model(keras)
    model.compile(_made(keras.optimizers, call), "mse")
    model.fit(INPUTS, TARGETS, nb_epoch=3, verbose=0, callbacks=callbacks)
    return _weights(model)


def own_updates(keras):
    """Two functions without outputs share an optimiser and its variables, and are fed lists."""
    model, optimizer, K = _model(keras), keras.optimizers.RMSprop(lr=0.1), keras.backend
    for loss in (K.sum(model.output), K.sum(model.output**2)):
        train = K.function([model.input], [], updates=optimizer.get_updates(model.trainable_weights, [], loss))
        assert train([INPUTS.tolist()]) == []
    return _weights(model)


def own_optimizer(keras):
    class Descent(keras.optimizers.Optimizer):
        @keras.legacy.interfaces.legacy_get_updates_support
        def get_updates(self, loss, params):
            return [(one, one - 0.1 * slope) for one, slope in zip(params, self.get_gradients(loss, params))]

    model = _model(keras)
    model.compile(Descent(clipnorm=2.0), "mse")
    model.train_on_batch(INPUTS, TARGETS)
    return _weights(model)


def own_layer(keras):
    class Scale(keras.engine.topology.Layer):
        def build(self, input_shape):
            self.scale = keras.backend.variable([2.0])
            self.trainable_weights = [self.scale]
            self.shift = self.add_weight((1,), initializer="one", name="shift")

        def call(self, x):
            return x * self.scale + self.shift

    model = keras.Sequential([Scale(input_shape=(1,))])
    model.compile("sgd", "mse")
    model.train_on_batch(INPUTS[:, :1], TARGETS)
    return _weights(model) + model.predict_classes(INPUTS[:, :1]).ravel().tolist()


def generator(keras):
    class Batches:
        batch_size = 2

        def __next__(self):
            return INPUTS, TARGETS

        def __iter__(self):
            return self

    model = _model(keras)
    model.compile("sgd", "mse")
    model.fit_generator(Batches(), samples_per_epoch=6, nb_epoch=2, nb_worker=0, verbose=0)
    return _weights(model)


def tensors(keras):
    plain = _model(keras)
    dropping = keras.Sequential([keras.layers.Dropout(0.5, input_shape=(2,))])
    return [plain.output._keras_shape[1], int(plain.uses_learning_phase), int(dropping.uses_learning_phase)]


def seeded(keras):
    np.random.seed(1)
    layers = [keras.layers.Dense(2, input_dim=2), keras.layers.Dense(1, kernel_initializer="he_normal")]
    return _weights(keras.Sequential(layers)) + [np.random.rand()]


PROGRAMS = [seeded, own_updates, own_optimizer, own_layer, generator, tensors]

if __name__ == "__main__":
    import keras.engine.topology
    import tensorflow as tf

    results = {program.__name__: program(keras) for program in PROGRAMS}

    # An optimiser's step raced with the raising of its count, so that is done here after each step.
    keras.backend.update_add = lambda count, amount: tf.no_op()

    class Count(keras.callbacks.Callback):
        def on_batch_end(self, batch, logs=None):
            count = self.model.optimizer.iterations
            keras.backend.set_value(count, keras.backend.get_value(count) + 1)

    results.update({call: settings(keras, call) for call in LAYERS})
    results.update({call: trained(keras, call, [Count()]) for call in OPTIMIZERS})
    with open(PATH, "w") as file:
        file.write("{\n" + ",\n".join(json.dumps({key: value})[1:-1] for key, value in results.items()) + "\n}\n")
