"""Small random graphs for each operation. A case takes a `Pair`, and draws its shapes and settings from its `rng`."""

import numpy as np

from baselines_compat.legacy.tensorflow.api import tf

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def pick(pair, *options):
    return options[pair.rng.integers(len(options))]


def sizes(pair, count, low=1, high=4):
    return pair.rng.integers(low, high + 1, count).tolist()


def any_shape(pair):
    return sizes(pair, pick(pair, 1, 2, 3, 4))


def any_axis(pair, rank):
    return int(pair.rng.integers(-rank, rank))


def between(pair, low, high, shape):
    return pair.feed(pair.rng.uniform(low, high, shape).astype(np.float32))


def tied(pair, shape):
    """Whole numbers, so that ties and kinks are common."""
    return pair.feed(pair.rng.integers(-2, 3, shape).astype(np.float32))


def integers(pair, low, high, shape, dtype=np.int32):
    return pair.feed(pair.rng.integers(low, high, shape).astype(dtype))


def broadcastable(pair, shape):
    return [pick(pair, 1, size) for size in shape[pair.rng.integers(len(shape)) :]]


def raw(names):
    return [getattr(tf.raw_ops, name) for name in names.split()]


@case
def smooth_functions(pair):
    shape = any_shape(pair)
    anywhere = raw("Asinh Atan Cos Cosh Erf Erfc Exp Expm1 Neg Sigmoid Sin Sinh Square Tanh")
    small = raw("Acos Asin Atanh Tan")
    positive = raw("Acosh Digamma Lgamma Log Log1p Reciprocal Rsqrt Sqrt")
    results = [function(x=pair.normal(*shape)) for function in anywhere]
    results += [function(x=between(pair, -0.9, 0.9, shape)) for function in small]
    return results + [function(x=between(pair, 1.1, 5, shape)) for function in positive]


@case
def kinks(pair):
    nn = tf.nn
    functions = [nn.relu, nn.relu6, nn.elu, nn.selu, nn.softplus, nn.softsign, nn.leaky_relu, nn.swish, tf.abs, tf.sign]
    functions += [tf.floor, tf.ceil, tf.round, tf.rint, lambda x: tf.clip_by_value(x, -1.5, 3)]
    functions += [
        lambda x: tf.stop_gradient(x) * x,
        lambda x: nn.leaky_relu(x, 1.5),
        tf.zeros_like,
        lambda x: tf.raw_ops.OnesLike(x=x),
    ]
    values = np.float32([0, 6, -1.5, 3, 0.5, 2.5, 30, -30, *pair.rng.normal(0, 3, 4)])
    return [function(pair.feed(values)) for function in functions]


@case
def arithmetic(pair):
    shape = any_shape(pair)
    other = broadcastable(pair, shape)
    any_values = raw("Add AddV2 Sub Mul Maximum Minimum SquaredDifference DivNoNan MulNoNan")
    results = [function(x=tied(pair, shape), y=tied(pair, other)) for function in any_values]
    for function in raw("RealDiv Div FloorDiv FloorMod Pow Atan2 Xlogy"):
        results.append(function(x=between(pair, 0.5, 3, other), y=between(pair, 0.5, 3, shape)))
    results.append(pair.normal(*shape) ** pair.feed(np.float32(2)))
    return [*results, tf.add_n([pair.normal(*shape) for _ in range(3)])]


@case
def logic_and_integers(pair):
    shape = any_shape(pair)
    x, y = integers(pair, -5, 6, shape), integers(pair, 1, 4, broadcastable(pair, shape)) * pick(pair, 1, -1)
    results = [function(x=x, y=y) for function in raw("Equal NotEqual Less LessEqual Greater GreaterEqual")]
    results += [function(x=x, y=y) for function in raw("Div TruncateDiv FloorDiv FloorMod Maximum Minimum")]
    odd = pair.feed(np.float32([np.nan, np.inf, -np.inf, 1]))
    results += [tf.is_nan(odd), tf.is_inf(odd), tf.is_finite(odd), tf.is_nan(tf.maximum(0.0, tf.stop_gradient(odd)))]
    results += [(x > 0) & ~(y > 1), (x > 0) | (y > 1), tf.reduce_mean(x), tf.reduce_sum(x), tf.cumsum(x), x**2]
    results += [tf.reduce_any(x > 0, 0), tf.reduce_all(x > -4), tf.cast(x, tf.bool), tf.cast(x, tf.float64)]
    return [*results, tf.cast(3 * pair.normal(*shape), tf.int64)]


@case
def selection(pair):
    shape = any_shape(pair)
    x, y = pair.normal(*shape), pair.normal(*shape)
    rows = pair.normal(shape[0]) > 0
    some = pair.normal(*broadcastable(pair, shape)) > 0
    return (
        tf.where(x > 0, x, y),
        tf.where(rows, x, y),
        tf.where_v2(some, x, y),
        tf.where(x > 0),
        tf.boolean_mask(x, rows),
    )


@case
def reductions(pair):
    shape = any_shape(pair)
    axes = [axis - pick(pair, 0, len(shape)) for axis in range(len(shape)) if pick(pair, True, False)]
    keep = pick(pair, True, False)
    axis = any_axis(pair, len(shape))
    functions = tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min, tf.reduce_prod, tf.reduce_logsumexp
    results = [function(tied(pair, shape), pick(pair, axes, axes, None, axis), keep) for function in functions]
    results += [tf.argmax(tied(pair, shape), axis), tf.argmin(tied(pair, shape), axis, output_type=tf.int32)]
    for scan in (tf.cumsum, tf.cumprod):
        results.append(scan(between(pair, 0.5, 2, shape), axis, pick(pair, True, False), pick(pair, True, False)))
    results += [function(pair.normal(*shape), axis) for function in (tf.nn.softmax, tf.nn.log_softmax)]
    segments = integers(pair, -1, 3, shape[:1])
    return [*results, tf.nn.l2_loss(pair.normal(*shape)), tf.unsorted_segment_sum(pair.normal(*shape), segments, 3)]


@case
def cross_entropies(pair):
    shape = sizes(pair, pick(pair, 2, 3), 2)
    labels = integers(pair, 0, shape[-1], shape[:-1])
    return [
        tf.nn.softmax_cross_entropy_with_logits_v2(between(pair, 0, 1, shape), pair.normal(*shape)),
        tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=pair.normal(*shape)),
        tf.nn.sigmoid_cross_entropy_with_logits(labels=between(pair, 0, 1, shape), logits=tied(pair, shape)),
    ]


@case
def shapes(pair):
    shape = any_shape(pair)
    rank = len(shape)
    axis = any_axis(pair, rank)
    x = pair.normal(*shape)
    order = pair.rng.permutation(rank)
    wider = tf.expand_dims(x, axis)
    return [
        tf.reshape(x, [tf.shape(x)[0], -1]),
        tf.transpose(x, order),
        tf.invert_permutation(order),
        tf.squeeze(wider, [axis]),
        tf.squeeze(wider),
        tf.tile(x, sizes(pair, rank, 1, 2)),
        tf.reverse(x, [axis]),
        tf.roll(x, pick(pair, -1, 2, 7), axis),
        tf.stack([x, 2 * x], any_axis(pair, rank + 1)),
        tf.unstack(x, shape[axis], axis),
        tf.split(tf.concat([x, x * x, -x], axis), 3, axis),
        tf.split(tf.concat([x, 2 * x], axis), [1, -1], axis),
        tf.broadcast_to(pair.normal(*broadcastable(pair, shape)), tf.shape(x)),
        tf.broadcast_dynamic_shape(tf.shape(x), [2, 1, 1, 1, 1]),
        tf.fill(tf.shape(x), pair.normal()),
        tf.range(tf.size(x), -2, -3),
        tf.range(0.5, tf.to_float(tf.size(x, out_type=tf.int64)), 0.75),
        tf.raw_ops.LinSpace(start=-1.0, stop=2.0, num=tf.size(x)),
        tf.raw_ops.Rank(input=x),
    ]


@case
def paddings(pair):
    shape = sizes(pair, pick(pair, 1, 2, 3), 3, 5)
    margins = pair.rng.integers(0, 3, (len(shape), 2))
    results = [tf.pad(pair.normal(*shape), margins, mode) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")]
    return [*results, tf.pad(pair.normal(*shape), margins, constant_values=1.5)]


@case
def slices(pair):
    shape = sizes(pair, 4, 2, 5)

    def bound():
        return pick(pair, None, None, *range(-6, 7))

    def subscript():
        parts = [
            pick(pair, 1, -2, *[slice(bound(), bound(), pick(pair, 1, 2, -1, -2))] * 4)
            for _ in range(pick(pair, 1, 2, 3, 4))
        ]
        for extra in pick(pair, [], [...], [None], [None, ..., None]):
            parts.insert(pair.rng.integers(len(parts) + 1), extra)
        return tuple(parts)

    results = [pair.normal(*shape)[subscript()] for _ in range(6)]
    return [*results, tf.slice(pair.normal(*shape), sizes(pair, 4, 0, 1), [pick(pair, -1, 1) for _ in shape])]


@case
def gathering(pair):
    shape = sizes(pair, 3, 2)
    axis = any_axis(pair, 3)
    places = np.stack([pair.rng.integers(size, size=(2, 3)) for size in shape[: pick(pair, 1, 2, 3)]], -1)
    table = tf.Variable(pair.rng.normal(size=shape), dtype=tf.float32, use_resource=True)
    indices = integers(pair, -1, 5, shape[:2], pick(pair, np.int32, np.int64))
    return [
        tf.gather(pair.normal(*shape), integers(pair, 0, 2, sizes(pair, pick(pair, 0, 1, 2))), axis=axis),
        tf.gather(pair.normal(*shape), integers(pair, 0, 2, [shape[0], 3]), axis=pick(pair, 1, 2), batch_dims=1),
        tf.gather_nd(pair.normal(*shape), pair.feed(places)),
        tf.scatter_nd(places, pair.normal(2, 3, *shape[places.shape[-1] :]), shape),
        tf.nn.embedding_lookup(table, integers(pair, 0, 2, [4, 2])),
        tf.one_hot(indices, 4, axis=pick(pair, -1, 0, 1, 2)),
        tf.one_hot(integers(pair, 0, 3, [4], np.uint8), 3, 5, -1),
        *tf.nn.top_k(tied(pair, shape), pick(pair, 1, 2)),
        tf.reverse_sequence(pair.normal(*shape), integers(pair, 0, shape[0] + 1, shape[2:]), 0, 2),
        *tf.setdiff1d(integers(pair, 0, 6, [5]), integers(pair, 0, 6, [2])),
    ]


@case
def scattering(pair):
    rows, *row = sizes(pair, pick(pair, 1, 2, 3), 2)
    order = pair.rng.permutation(rows).astype(np.int32)
    tables = [pair.variable(3, *row), pair.variable(3, *row)]
    return [
        tf.tensor_scatter_update(pair.normal(rows, *row), order[:2, None], pair.normal(2, *row)),
        tf.tensor_scatter_add(pair.normal(rows, *row), [[1], [0], [1]], pair.normal(3, *row)),
        tf.dynamic_partition(pair.normal(rows, *row), integers(pair, 0, 2, [rows]), 2),
        tf.dynamic_stitch([order[:1], order[1:]], [pair.normal(1, *row), pair.normal(rows - 1, *row)]),
        tf.nn.embedding_lookup(tables, integers(pair, 0, 6, [4])),
        tf.segment_sum(pair.normal(rows, *row), np.sort(pair.rng.integers(3, size=rows))),
    ]


@case
def linear_systems(pair):
    batch, rows, columns = sizes(pair, 3)

    def matrix():
        root = pair.normal(batch, rows, rows)
        return tf.matmul(root, root, transpose_b=True) / 4 + tf.eye(rows)

    lower, adjoint = pick(pair, True, False), pick(pair, True, False)
    solution = tf.matrix_triangular_solve(matrix(), pair.normal(batch, rows, columns), lower, adjoint)
    return solution, tf.cholesky(matrix()), tf.matrix_inverse(matrix()), tf.matrix_determinant(matrix())


@case
def matrices(pair):
    batch, rows, inner, columns = sizes(pair, 4)
    flip_a, flip_b = pick(pair, True, False), pick(pair, True, False)
    a = [inner, rows] if flip_a else [rows, inner]
    b = [columns, inner] if flip_b else [inner, columns]
    stack = pair.normal(batch, rows, rows)
    return [
        tf.matmul(pair.normal(*a), pair.variable(*b), flip_a, flip_b)
        + pair.variable(*broadcastable(pair, [rows, columns])),
        tf.matmul(pair.normal(batch, *a), pair.normal(pick(pair, 1, batch), *b), flip_a, flip_b),
        tf.raw_ops.BatchMatMul(x=pair.normal(batch, *a), y=pair.normal(batch, *b), adj_x=flip_a, adj_y=flip_b),
        tf.einsum(
            pick(pair, "bij,jk->bik", "...j,jk->k...", "bij,jk"),
            pair.normal(batch, rows, inner),
            pair.variable(inner, 2),
        ),
        tf.tensordot(pair.normal(batch, rows, inner), pair.variable(inner, columns), 1),
        tf.nn.bias_add(pair.normal(batch, rows, inner), pair.variable(rows), "NCHW"),
        tf.matrix_band_part(pair.normal(batch, rows, inner), pick(pair, -1, 0, 1), pick(pair, -1, 0, 1)),
        tf.matrix_set_diag(stack, 2 * tf.matrix_diag_part(stack)),
        tf.matrix_diag(pair.normal(batch, rows)),
        tf.diag_part(stack[0]),
        tf.diag(pair.normal(rows)),
    ]


@case
def vectors(pair):
    shape = sizes(pair, pick(pair, 1, 2, 3))
    functions = tf.add, tf.subtract, tf.multiply
    vector = [[1] * pick(pair, 0, 1, 3) + shape[-1:] + [1] * pick(pair, 0, 0, len(shape)) for _ in functions]
    operands = [[pair.normal(*shape), pair.variable(*sizes)][:: pick(pair, 1, -1)] for sizes in vector]
    return [function(*both) for function, both in zip(functions, operands, strict=True)]


def window(pair, rank, explicit=False):
    """A kernel's sizes, its strides and its padding."""
    margins = [[0, 0], *pair.rng.integers(0, 2, (rank, 2)).tolist(), [0, 0]]
    padding = pick(pair, "SAME", "VALID", margins if explicit else "SAME")
    return sizes(pair, rank, 1 + isinstance(padding, list), 3), [1, *sizes(pair, rank, 1, 3), 1], padding


def image(pair, rank, channels):
    return pair.normal(2, *sizes(pair, rank, 5, 8), channels)


@case
def convolutions(pair):
    channels, filters = sizes(pair, 2, 1, 3)
    kernel, strides, padding = window(pair, 2, explicit=True)
    bias = pair.variable(*pick(pair, [filters], [1, 1, 1, filters], [1]))
    results = [
        tf.nn.conv2d(image(pair, 2, channels), pair.variable(*kernel, channels, filters), strides, padding) + bias
    ]
    kernel, strides, padding = window(pair, 2)
    weight = pair.variable(*kernel, channels, filters)
    results.append(tf.nn.depthwise_conv2d(image(pair, 2, channels), weight, [1, strides[1], strides[1], 1], padding))
    results.append(tf.nn.atrous_conv2d(image(pair, 2, channels), weight, 2, padding))
    results.append(tf.nn.conv1d(image(pair, 1, channels), pair.variable(kernel[0], channels, 2), strides[1], padding))
    kernel, strides, padding = window(pair, 3)
    results.append(tf.nn.conv3d(image(pair, 3, channels), pair.variable(*kernel, channels, filters), strides, padding))
    return results


@case
def transposed_convolutions(pair):
    results = []
    for rank, transpose in ((2, tf.nn.conv2d_transpose), (3, tf.nn.conv3d_transpose)):
        kernel, strides, padding = window(pair, rank)
        large = sizes(pair, rank, 4, 7)
        spans = kernel if padding == "VALID" else [1] * rank
        small = [(size - span) // stride + 1 for size, span, stride in zip(large, spans, strides[1:], strict=False)]
        results.append(
            transpose(pair.normal(2, *small, 3), pair.variable(*kernel, 2, 3), [2, *large, 2], strides, padding)
        )
    return results


@case
def poolings(pair):
    kernel, strides, padding = window(pair, 2, explicit=True)
    results = [tf.nn.max_pool(tied(pair, [2, *sizes(pair, 2, 4, 7), 2]), [1, *kernel, 1], strides, padding)]
    for rank, pool in ((2, tf.nn.avg_pool), (3, tf.nn.avg_pool3d), (3, tf.nn.max_pool3d)):
        kernel, strides, padding = window(pair, rank)
        results.append(pool(image(pair, rank, 2), [1, *kernel, 1], strides, padding))
    return results


@case
def normalizations(pair):
    channels = pick(pair, 1, 3, 6)
    results = [tf.nn.lrn(image(pair, 2, channels), pick(pair, 1, 2, 5), 1.5, 0.3, pick(pair, 0.5, 0.75))]
    for is_training in (True, False):
        running = pair.variable(channels), 1 + pair.variable(channels) ** 2
        learnt = pair.variable(channels), pair.variable(channels)
        share = pick(pair, 1.0, 0.1)
        y, *moments = tf.nn.fused_batch_norm(
            image(pair, 2, channels), *learnt, *running, is_training=is_training, exponential_avg_factor=share
        )
        results += [y, *map(tf.stop_gradient, moments)]
    return results


@case
def images(pair):
    corners, centres = pick(pair, (False, False), (True, False), (False, True))
    resizes = tf.image.resize_bilinear, tf.image.resize_nearest_neighbor
    results = [
        resize(image(pair, 2, 2), sizes(pair, 2, 1, 13), align_corners=corners, half_pixel_centers=centres)
        for resize in resizes
    ]
    kernel, strides, padding = window(pair, 2)
    rates = [1, *sizes(pair, 2, 1, 2), 1]
    block = pick(pair, 2, 3)
    return [
        *results,
        tf.extract_image_patches(image(pair, 2, 2), [1, *kernel, 1], strides, rates, padding),
        tf.space_to_depth(pair.normal(2, 6, 12, 2), block),
        tf.depth_to_space(pair.normal(2, 2, 3, 2 * block**2), block),
        tf.space_to_batch_nd(pair.normal(2, 5, 4, 2), [block, 2], [[0, 1], [1, 1]]),
        tf.batch_to_space_nd(pair.normal(4 * block, 2, 3, 2), [block, 2], [[0, 1], [1, 1]]),
    ]


@case
def control_flow(pair):
    x = pair.normal(*sizes(pair, 2, 2))
    chosen = tf.cond(pair.feed(pick(pair, True, False)), lambda: tf.exp(x), lambda: x[1:])
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True).write(0, x).write(1, 2 * x)
    frozen = tf.map_fn(tf.sin, x, back_prop=False) * x
    return chosen, tf.scan(lambda total, row: tf.tanh(total) + row, x), array.size(), frozen
