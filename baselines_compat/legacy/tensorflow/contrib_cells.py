"""Recurrent cells of `tf.contrib.rnn` that no library has kept. Importing this loads TensorFlow."""

from typing import Any

from baselines_compat.legacy.tensorflow.api import Tensor, tf

cells = tf.nn.rnn_cell


class LSTMBlockCell(cells.LSTMCell):  # type: ignore[name-defined]
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        **options: Any,
    ) -> None:
        clip = cell_clip if cell_clip and cell_clip > 0 else None
        super().__init__(num_units, use_peephole, clip, forget_bias=forget_bias, **{"name": "lstm_cell"} | options)


class LayerNormBasicLSTMCell(cells.RNNCell):  # type: ignore[name-defined]
    """Layer norm on each gate and on the cell's state (Ba et al., 2016), with dropout on the update."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: None = None,
        activation: Any = None,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: bool | None = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._units, self._forget_bias, self._activate = num_units, forget_bias, activation or tf.tanh
        self._norm = {"gamma": norm_gain, "beta": norm_shift} if layer_norm else None
        self._keep, self._seed = dropout_keep_prob, dropout_prob_seed

    output_size = property(lambda self: self._units)
    state_size = property(lambda self: cells.LSTMStateTuple(self._units, self._units))

    def _normalized(self, values: Tensor, scope: str) -> Tensor:
        if self._norm is None:
            return values
        gamma, beta = (
            tf.get_variable(f"{scope}/{name}", [self._units], initializer=tf.constant_initializer(start))
            for name, start in self._norm.items()
        )
        mean, variance = tf.nn.moments(values, [1], keep_dims=True)
        return tf.nn.batch_normalization(values, mean, variance, beta, gamma, 1e-12)

    def call(self, inputs: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, Any]:
        cell, hidden = state
        joined = tf.concat([inputs, hidden], 1)
        gates = tf.matmul(joined, tf.get_variable("kernel", [joined.shape[1], 4 * self._units]))
        if self._norm is None:
            gates += tf.get_variable("bias", [4 * self._units])
        names = "input", "transform", "forget", "output"
        write, update, forget, read = map(self._normalized, tf.split(gates, 4, 1), names)
        update = tf.nn.dropout(self._activate(update), self._keep, seed=self._seed)
        cell = self._normalized(cell * tf.sigmoid(forget + self._forget_bias) + tf.sigmoid(write) * update, "state")
        hidden = self._activate(cell) * tf.sigmoid(read)
        return hidden, cells.LSTMStateTuple(cell, hidden)
