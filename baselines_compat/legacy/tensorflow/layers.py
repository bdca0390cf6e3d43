"""stable-baselines' layers. Their variables have the old names, shapes and first values."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.networks.architecture import NATURE
from baselines_compat.support.errors import UserError

Activation = Callable[[Tensor], Tensor]
Initializer = Callable[..., np.ndarray]

RELU_GAIN = math.sqrt(2)
LSTM_VARIABLES = ("wx", "wh", "b")


def ortho_init(scale: float = 1.0) -> Initializer:
    """An initialiser of orthogonal matrices and kernels, which draws from numpy's global stream."""

    def initialize(shape: Sequence[int], *args: object, **kwargs: object) -> np.ndarray:
        *inputs, outputs = map(int, shape)
        if not inputs:
            raise UserError(f"ortho_init needs a matrix or a kernel, not the shape {tuple(shape)}.")
        noise = np.random.normal(size=(math.prod(inputs), outputs))
        left, _, right = np.linalg.svd(noise, full_matrices=False)
        orthogonal = left if left.shape == noise.shape else right
        return (scale * orthogonal).reshape(*inputs, outputs).astype(np.float32)

    return initialize


def size_of(tensor: Tensor, axis: int = -1) -> int:
    return tensor.shape.as_list()[axis]


def conv_to_fc(input_tensor: Tensor) -> Tensor:
    """Flattens all but the batch's axis."""
    return tf.reshape(input_tensor, [-1, math.prod(input_tensor.shape.as_list()[1:])])


def linear(
    input_tensor: Tensor, scope: str, n_hidden: int, *, init_scale: float = 1.0, init_bias: float = 0.0
) -> Tensor:
    with tf.variable_scope(scope):
        weight = tf.get_variable("w", [size_of(input_tensor, 1), n_hidden], initializer=ortho_init(init_scale))
        bias = tf.get_variable("b", [n_hidden], initializer=tf.constant_initializer(init_bias))
        return tf.matmul(input_tensor, weight) + bias


def conv(
    input_tensor: Tensor,
    scope: str,
    *,
    n_filters: int,
    filter_size: int | Sequence[int],
    stride: int,
    pad: str = "VALID",
    init_scale: float = 1.0,
    data_format: str = "NHWC",
    one_dim_bias: bool = False,
) -> Tensor:
    if data_format not in ("NHWC", "NCHW"):
        raise UserError(f"A convolution's data_format is 'NHWC' or 'NCHW', not {data_format!r}.")
    window = [filter_size] * 2 if isinstance(filter_size, int | np.integer) else list(filter_size)
    if len(window) != 2:
        raise UserError(f"A convolution's filter_size is one number or two, not {filter_size}.")
    kernel_shape = [*window, size_of(input_tensor, data_format.index("C")), n_filters]
    # The bias is stored with its channels first, whatever the format.
    bias_shape = [n_filters] if one_dim_bias else [1, n_filters, 1, 1]
    strides = [stride if axis in "HW" else 1 for axis in data_format]
    with tf.variable_scope(scope):
        kernel = tf.get_variable("w", kernel_shape, initializer=ortho_init(init_scale))
        bias = tf.get_variable("b", bias_shape, initializer=tf.zeros_initializer())
        output = tf.nn.conv2d(input_tensor, kernel, strides=strides, padding=pad, data_format=data_format)
        return output + tf.reshape(bias, [n_filters if axis == "C" else 1 for axis in data_format])


def plain_cnn(hidden: Tensor, convs: Sequence[Sequence[int]], width: int, **kwargs: Any) -> Tensor:
    """Convolutions, each given by its filters, size and stride, and then one dense layer."""
    for number, (filters, size, stride) in enumerate(convs, 1):
        shape: dict[str, Any] = {"n_filters": filters, "filter_size": size, "stride": stride}
        hidden = tf.nn.relu(conv(hidden, f"c{number}", init_scale=RELU_GAIN, **shape, **kwargs))
    return hidden_layer(conv_to_fc(hidden), "fc1", width, tf.nn.relu)


def nature_cnn(scaled_images: Tensor, **kwargs: Any) -> Tensor:
    """The CNN of Mnih et al. (2015). The keyword arguments go to each `conv`."""
    return plain_cnn(scaled_images, NATURE, 512, **kwargs)


def activate(tensor: Tensor, activation: Activation, layer_norm: bool) -> Tensor:
    return activation(tf.contrib.layers.layer_norm(tensor) if layer_norm else tensor)


def relu(tensor: Tensor) -> Tensor:
    """A default argument that does not load TensorFlow."""
    return tf.nn.relu(tensor)


def mlp(input_tensor: Tensor, layers: Sequence[int], activ_fn: Activation = relu, layer_norm: bool = False) -> Tensor:
    hidden = input_tensor
    for index, width in enumerate(layers):
        hidden = activate(tf.layers.dense(hidden, width, name=f"fc{index}"), activ_fn, layer_norm)
    return hidden


def hidden_layer(tensor: Tensor, scope: str, width: int, activation: Activation) -> Tensor:
    return activation(linear(tensor, scope, width, init_scale=RELU_GAIN))


def split_net_arch(net_arch: Any) -> tuple[list[Any], list[int], list[int]]:
    """The shared layers, the actor's and the critic's. Nothing after the branches counts."""
    parts = [net_arch] if isinstance(net_arch, dict) else list(net_arch)
    shared = list(itertools.takewhile(lambda part: not isinstance(part, dict), parts))
    branches = [*parts, {}][len(shared)]
    return shared, branches.get("pi", []), branches.get("vf", [])


def mlp_extractor(flat_observations: Tensor, net_arch: Sequence | dict, act_fun: Activation) -> tuple[Tensor, Tensor]:
    """The last hidden layers of the actor and of the critic."""
    shared, actor, critic = split_net_arch(net_arch)
    hidden = flat_observations
    for index, width in enumerate(shared):
        hidden = hidden_layer(hidden, f"shared_fc{index}", width, act_fun)
    pi_latent = vf_latent = hidden
    # The branches take turns, since model files list their variables in that order.
    for index, (pi_width, vf_width) in enumerate(itertools.zip_longest(actor, critic)):
        if pi_width is not None:
            pi_latent = hidden_layer(pi_latent, f"pi_fc{index}", pi_width, act_fun)
        if vf_width is not None:
            vf_latent = hidden_layer(vf_latent, f"vf_fc{index}", vf_width, act_fun)
    return pi_latent, vf_latent


def batch_to_seq(tensor_batch: Tensor, n_batch: int, n_steps: int, flat: bool = False) -> list[Tensor]:
    """A tensor for each step, from a batch that has the `n_steps` rows of one env after those of another."""
    by_env = tf.reshape(tensor_batch, [n_batch, n_steps] if flat else [n_batch, n_steps, -1])
    return tf.unstack(by_env, n_steps, axis=1)


def seq_to_batch(tensor_sequence: Sequence[Tensor], flat: bool = False) -> Tensor:
    """The inverse of `batch_to_seq`."""
    if flat:
        return tf.reshape(tf.stack(tensor_sequence, axis=1), [-1])
    return tf.reshape(tf.concat(tensor_sequence, axis=1), [-1, size_of(tensor_sequence[0])])


def _lstm_variable(name: str, inputs: int, width: int, init_scale: float) -> Tensor:
    """A name is `w` (weight), `g` (gain) or `b` (bias), then `x` (input), `h` (hidden state) or `c` (cell)."""
    if name[0] == "w":
        return tf.get_variable(name, [inputs if name == "wx" else width, 4 * width], initializer=ortho_init(init_scale))
    first_value = tf.ones_initializer() if name[0] == "g" else tf.zeros_initializer()
    return tf.get_variable(name, [width if name[-1] == "c" else 4 * width], initializer=first_value)


def unroll_lstm(
    steps: list[Tensor],
    starts: Sequence[Tensor],
    state: Tensor,
    scope: str,
    width: int,
    init_scale: float,
    names: Sequence[str],
) -> tuple[list[Tensor], Tensor]:
    """An LSTM whose variables are made in the order of `names`. It has layer normalisation if they include gains.

    The outputs replace the inputs in `steps`, as scripts that use that list again expect.
    """
    with tf.variable_scope(scope):
        variables = {name: _lstm_variable(name, size_of(steps[0]), width, init_scale) for name in names}

    def normalize(tensor: Tensor, part: str) -> Tensor:
        if f"g{part}" not in variables:
            return tensor
        mean, variance = tf.nn.moments(tensor, [1], keep_dims=True)
        return (tensor - mean) / tf.sqrt(variance + 1e-5) * variables[f"g{part}"] + variables[f"b{part}"]

    cell, hidden = tf.split(state, 2, axis=1)
    for index, (step, start) in enumerate(zip(steps, starts, strict=False)):
        cell = cell * (1 - start)
        hidden = hidden * (1 - start)
        from_input = normalize(tf.matmul(step, variables["wx"]), "x")
        from_hidden = normalize(tf.matmul(hidden, variables["wh"]), "h")
        admit, keep, emit, candidate = tf.split(from_input + from_hidden + variables["b"], 4, axis=1)
        cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
        hidden = tf.sigmoid(emit) * tf.tanh(normalize(cell, "c"))
        steps[index] = hidden
    return steps, tf.concat([cell, hidden], axis=1)


def lstm(
    input_tensor: list[Tensor],
    mask_tensor: Sequence[Tensor],
    cell_state_hidden: Tensor,
    scope: str,
    n_hidden: int,
    init_scale: float = 1.0,
    layer_norm: bool = False,
) -> tuple[list[Tensor], Tensor]:
    """The output of each step, and the last state. A mask of 1 starts an episode."""
    names = (*LSTM_VARIABLES, "gx", "bx", "gh", "bh", "gc", "bc") if layer_norm else LSTM_VARIABLES
    return unroll_lstm(input_tensor, mask_tensor, cell_state_hidden, scope, n_hidden, init_scale, names)


def lnlstm(
    input_tensor: list[Tensor],
    mask_tensor: Sequence[Tensor],
    cell_state: Tensor,
    scope: str,
    n_hidden: int,
    init_scale: float = 1.0,
) -> tuple[list[Tensor], Tensor]:
    return lstm(input_tensor, mask_tensor, cell_state, scope, n_hidden, init_scale, layer_norm=True)


def q_branch(hidden: Tensor, widths: Sequence[int], outputs: int, activation: Activation, layer_norm: bool) -> Tensor:
    """The advantages or the state's value, in both libraries' DQN."""
    fully_connected = tf.contrib.layers.fully_connected
    for width in widths:
        hidden = activate(fully_connected(hidden, int(width), activation_fn=None), activation, layer_norm)
    return fully_connected(hidden, int(outputs), activation_fn=None)


def dueling_q_values(state_value: Tensor, advantages: Tensor) -> Tensor:
    return state_value + (advantages - tf.reduce_mean(advantages, axis=1, keepdims=True))


def near_zero_dense(hidden: Tensor, outputs: int, name: str | None = None) -> Tensor:
    """The last layer of DDPG's actor and critic, in both libraries."""
    return tf.layers.dense(hidden, outputs, name=name, kernel_initializer=tf.random_uniform_initializer(-3e-3, 3e-3))


def lrelu(x: Tensor, leak: float = 0.2) -> Tensor:
    # Written this way, the slope at zero is the mean of the two slopes, as it was.
    return (1 + leak) / 2 * x + (1 - leak) / 2 * tf.abs(x)
