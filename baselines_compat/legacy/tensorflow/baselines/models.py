"""baselines' named networks in TensorFlow. Each builder returns a function from observations to features."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import layers
from baselines_compat.legacy.tensorflow.activations import graph_activation
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.baselines import registry
from baselines_compat.legacy.tensorflow.baselines.layers import lnlstm as unroll_lnlstm
from baselines_compat.legacy.tensorflow.layers import RELU_GAIN, dueling_q_values, q_branch
from baselines_compat.networks.architecture import NATURE
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

Network = Callable[..., Any]
Convolutions = Sequence[Sequence[int]]


def _scaled(images: Tensor) -> Tensor:
    return tf.cast(images, tf.float32) / 255.0


def nature_cnn(unscaled_images: Tensor, **conv_kwargs: Any) -> Tensor:
    return layers.nature_cnn(_scaled(unscaled_images), **conv_kwargs)


def build_impala_cnn(unscaled_images: Tensor, depths: Sequence[int] = (16, 32, 32)) -> Tensor:
    """The residual network of Espeholt et al. (2018)."""
    names = (f"layer_{index}" for index in itertools.count())

    def convolve(tensor: Tensor, depth: int) -> Tensor:
        return tf.layers.conv2d(tensor, depth, 3, padding="same", name=next(names))

    hidden = _scaled(unscaled_images)
    for depth in depths:
        hidden = tf.layers.max_pooling2d(convolve(hidden, depth), 3, 2, padding="same")
        for _ in range(2):
            inner = convolve(tf.nn.relu(hidden), depth)
            hidden += convolve(tf.nn.relu(inner), depth)
    return tf.layers.dense(tf.nn.relu(layers.conv_to_fc(hidden)), 256, activation=tf.nn.relu, name=next(names))


def mlp(num_layers: int = 2, num_hidden: int = 64, activation: Any = "tanh", layer_norm: bool = False) -> Network:
    def network_fn(X: Tensor) -> Tensor:
        hidden = layers.conv_to_fc(X)
        for index in range(num_layers):
            hidden = layers.linear(hidden, f"mlp_fc{index}", num_hidden, init_scale=RELU_GAIN)
            hidden = layers.activate(hidden, graph_activation(activation), layer_norm)
        return hidden

    return network_fn


def cnn(**conv_kwargs: Any) -> Network:
    return functools.partial(nature_cnn, **conv_kwargs)


def cnn_small(**conv_kwargs: Any) -> Network:
    return lambda X: layers.plain_cnn(_scaled(X), ((8, 8, 4), (16, 4, 2)), 128, **conv_kwargs)


def impala_cnn(depths: Sequence[int] = (16, 32, 32)) -> Network:
    return functools.partial(build_impala_cnn, depths=depths)


def _convnet(hidden: Tensor, convs: Convolutions, **conv_kwargs: Any) -> Tensor:
    with tf.variable_scope("convnet"):
        for filters, size, stride in convs:
            hidden = tf.contrib.layers.convolution2d(hidden, filters, size, stride, **conv_kwargs)
    return hidden


def conv_only(convs: Convolutions = NATURE, **conv_kwargs: Any) -> Network:
    return lambda X: _convnet(_scaled(X), convs, **conv_kwargs)


def _recurrent(features_of: Network, nlstm: int, layer_norm: bool) -> Network:
    def network_fn(X: Tensor, nenv: int = 1) -> tuple[Tensor, dict[str, Any]]:
        batch = layers.size_of(X, 0)
        if batch is None:
            raise UserError("An LSTM needs a batch of a fixed size. Give the policy nbatch and nsteps.")
        starts = tf.placeholder(tf.float32, [batch])
        state = tf.placeholder(tf.float32, [nenv, 2 * nlstm])
        sequences = [layers.batch_to_seq(tensor, nenv, batch // nenv) for tensor in (features_of(X), starts)]
        unroll = unroll_lnlstm if layer_norm else layers.lstm
        outputs, next_state = unroll(sequences[0], sequences[1], state, "lnlstm" if layer_norm else "lstm", nlstm)
        tensors = {"S": state, "M": starts, "state": next_state, "initial_state": np.zeros((nenv, 2 * nlstm))}
        return layers.seq_to_batch(outputs), tensors

    return network_fn


def lstm(nlstm: int = 128, layer_norm: bool = False) -> Network:
    return _recurrent(layers.conv_to_fc, nlstm, layer_norm)


def cnn_lstm(nlstm: int = 128, layer_norm: bool = False, conv_fn: Network = nature_cnn, **conv_kwargs: Any) -> Network:
    return _recurrent(functools.partial(conv_fn, **conv_kwargs), nlstm, layer_norm)


def cnn_lnlstm(nlstm: int = 128, **conv_kwargs: Any) -> Network:
    return cnn_lstm(nlstm, True, **conv_kwargs)


def impala_cnn_lstm() -> Network:
    return cnn_lstm(256, conv_fn=build_impala_cnn)


_STOCK: tuple[Callable[..., Network], ...] = (
    *(mlp, cnn, cnn_small, conv_only, impala_cnn),
    *(lstm, cnn_lstm, cnn_lnlstm, impala_cnn_lstm),
)


def network_of(network: Any, kwargs: dict[str, Any]) -> Network:
    """A network that is given by its name is made with `kwargs`."""
    if isinstance(network, str):
        # The stock names are registered only once a script has imported them.
        stock = {builder.__name__: builder for builder in _STOCK if builder.__name__ not in registry.mapping}
        return (stock.get(network) or registry.get_network_builder(network))(**kwargs)
    if kwargs:
        say_once(f"The network is already made, so it does not use {' or '.join(kwargs)}.")
    return network


def features_and_state(output: Any) -> tuple[Tensor, dict[str, Any] | None]:
    """A network returns its features, alone or with the tensors of its state."""
    return output if isinstance(output, tuple) else (output, None)


def build_q_func(
    network: Any, hiddens: Sequence[int] = (256,), dueling: bool = True, layer_norm: bool = False, **network_kwargs: Any
) -> Network:
    network_fn = network_of(network, network_kwargs)

    def q_func(input_placeholder: Tensor, num_actions: int, scope: str, reuse: bool = False) -> Tensor:
        with tf.variable_scope(scope, reuse=reuse):
            features, state = features_and_state(network_fn(input_placeholder))
            if state is not None:
                raise UserError("DQN cannot use an LSTM.")
            features = layers.conv_to_fc(features)
            with tf.variable_scope("action_value"):
                advantages = q_branch(features, hiddens, num_actions, tf.nn.relu, layer_norm)
            if not dueling:
                return advantages
            with tf.variable_scope("state_value"):
                return dueling_q_values(q_branch(features, hiddens, 1, tf.nn.relu, layer_norm), advantages)

    return q_func


def q_mlp(hiddens: Sequence[int] = (), layer_norm: bool = False) -> Network:
    def q_func(input_: Tensor, num_actions: int, scope: str, reuse: bool = False) -> Tensor:
        with tf.variable_scope(scope, reuse=reuse):
            return q_branch(input_, hiddens, num_actions, tf.nn.relu, layer_norm)

    return q_func


def cnn_to_mlp(convs: Convolutions, hiddens: Sequence[int], dueling: bool = False, layer_norm: bool = False) -> Network:
    return build_q_func(functools.partial(_convnet, convs=convs), hiddens, dueling, layer_norm)
