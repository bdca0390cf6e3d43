"""Small formulas that the old losses were written with."""

from collections.abc import Sequence

from baselines_compat.legacy.tensorflow.api import Tensor, tf


def huber_loss(x: Tensor, delta: float = 1.0) -> Tensor:
    size = tf.abs(x)
    return tf.where(size < delta, 0.5 * tf.square(x), delta * (size - 0.5 * delta))


def mse(pred: Tensor, target: Tensor) -> Tensor:
    return tf.reduce_mean(tf.square(pred - target))


def half_squared_error(pred: Tensor, target: Tensor) -> Tensor:
    """baselines' `mse`, which takes no mean."""
    return tf.square(pred - target) / 2


def l2loss(params: Sequence[Tensor]) -> Tensor:
    return tf.add_n([tf.reduce_sum(tf.square(param)) for param in params]) if params else tf.constant(0.0)


def entropy(logits: Tensor) -> Tensor:
    return -tf.reduce_sum(tf.nn.softmax(logits, axis=1) * tf.nn.log_softmax(logits, axis=1), axis=1)


def entropy_of_probabilities(p0: Tensor) -> Tensor:
    return -tf.reduce_sum(p0 * tf.log(p0 + 1e-6), axis=1)


def logsigmoid(a: Tensor) -> Tensor:
    return tf.log_sigmoid(a)


def logit_bernoulli_entropy(logits: Tensor) -> Tensor:
    return (1 - tf.sigmoid(logits)) * logits - tf.log_sigmoid(logits)


def kl_div(action_dist1: Tensor, action_dist2: Tensor, action_size: int) -> Tensor:
    """Between Gaussians, each given as rows of its means and then its standard deviations."""
    mean1, std1 = action_dist1[:, :action_size], action_dist1[:, action_size:]
    mean2, std2 = action_dist2[:, :action_size], action_dist2[:, action_size:]
    excess = tf.square(mean1 - mean2) + tf.square(std1) - tf.square(std2)
    return tf.reduce_sum(excess / (2 * tf.square(std2) + 1e-8) + tf.log(std2) - tf.log(std1), axis=-1)


def sample(logits: Tensor) -> Tensor:
    """An index for each row, by the Gumbel-max trick."""
    gumbel = -tf.log(-tf.log(tf.random_uniform(tf.shape(logits))))
    return tf.argmax(logits + gumbel, axis=1)


def avg_norm(t: Tensor) -> Tensor:
    return tf.reduce_mean(tf.sqrt(tf.reduce_sum(tf.square(t), axis=-1)))


def gradient_add(g1: Tensor | None, g2: Tensor | None, param: Tensor, verbose: int = 0) -> Tensor | None:
    """The sum of two gradients of `param`, either of which may be None."""
    if verbose > 1:
        print([g1, g2, param.name])
    if g1 is None or g2 is None:
        return g2 if g1 is None else g1
    return g1 + g2


def q_explained_variance(qpred: Tensor, q: Tensor) -> Tensor:
    variance = tf.nn.moments(q, axes=[0, 1])[1]
    unexplained = tf.nn.moments(q - qpred, axes=[0, 1])[1]
    check_shape([variance, unexplained], [[], []])
    return 1 - unexplained / variance


def check_shape(ts: Sequence[Tensor], shapes: Sequence[Sequence[int | None]]) -> None:
    for index, (tensor, shape) in enumerate(zip(ts, shapes, strict=False)):
        if tensor.shape.as_list() != list(shape):
            raise AssertionError(f"Tensor {index} has the shape {tensor.shape}, and not {shape}.")


def get_by_index(x: Tensor, idx: Tensor) -> Tensor:
    """One element of each row."""
    rows = tf.range(tf.shape(x, out_type=idx.dtype)[0])
    return fancy_slice_2d(x, rows, idx)


def fancy_slice_2d(X: Tensor, inds0: Tensor, inds1: Tensor) -> Tensor:
    """numpy's `X[inds0, inds1]`."""
    return tf.gather_nd(X, tf.stack([tf.cast(inds0, tf.int64), tf.cast(inds1, tf.int64)], axis=-1))
