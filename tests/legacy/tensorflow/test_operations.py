"""Each operation against TensorFlow's own, over random shapes and settings."""

import os
import zlib

import numpy as np
import pytest
import torch

from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.to_torch.translation import translate
from baselines_compat.tf_graphs.data import RANDOM
from baselines_compat.tf_graphs.operations import OPERATIONS
from tests.legacy.tensorflow.operation_cases import CASES, image, pick, sizes, window
from tests.legacy.tensorflow.translated import Pair

ROUNDS = int(os.environ.get("TEST_OPERATION_ROUNDS", 3))
# These make many operations whose shapes hardly matter.
FEW_ROUNDS = {
    "smooth_functions",
    "kinks",
    "arithmetic",
    "logic_and_integers",
    "control_flow",
    "linear_systems",
    "scattering",
}


@pytest.mark.parametrize("name", CASES)
def test_outputs_and_gradients_are_tensorflows(name, record_property):
    pair = Pair(zlib.crc32(name.encode()))
    pair.build([CASES[name](pair) for _ in range(ROUNDS // 3 if name in FEW_ROUNDS else ROUNDS)])
    worst = pair.differences()
    record_property("worst", float(max(worst)))
    wrong = [tensor for tensor, error in zip(pair.outputs.values(), pair.values, strict=True) if error > 1e-5]
    assert not wrong
    assert max(worst) < 1e-5, [name for name, error in pair.slopes.items() if error > 1e-5]
    pair.check()


def test_every_operation_has_a_case():
    pair = Pair()
    outputs = tf.nest.flatten([function(pair) for function in CASES.values()])
    graph = translate(pair.inputs, {tensor.name: tensor for tensor in outputs})
    assert OPERATIONS.keys() - {node.operation for node in graph.nodes} == RANDOM


def test_dilated_and_grouped_convolutions_have_tensorflows_outputs():
    """TensorFlow has no gradients for them on a CPU."""
    pair = Pair()
    outputs = []
    for _ in range(2 * ROUNDS):
        kernel, _, padding = window(pair, 2, explicit=True)
        x = image(pair, 2, 2 * pick(pair, 1, 2))
        outputs.append(tf.nn.conv2d(x, pair.variable(*kernel, 2, 4), 1, padding, dilations=sizes(pair, 2, 1, 2)))
    assert pair.build(outputs).differences(gradients=False)[0] < 1e-5


def test_channels_first_gives_what_channels_last_does():
    pair = Pair()
    outputs = []
    for _ in range(ROUNDS):
        kernel, strides, padding = window(pair, 2)
        x, weight, bias = image(pair, 2, 3), pair.variable(*kernel, 3, 3), pair.variable(3)
        for form, order, back in (("NHWC", [0, 1, 2, 3], [0, 1, 2, 3]), ("NCHW", [0, 3, 1, 2], [0, 2, 3, 1])):
            y = tf.nn.conv2d(tf.transpose(x, order), weight, strides[1:3], padding, data_format=form)
            y = tf.nn.max_pool(tf.nn.bias_add(y, bias, form), 2, 1, "SAME", form)
            y = tf.nn.fused_batch_norm(tf.nn.avg_pool(y, 2, 1, "SAME", form), bias, bias, data_format=form)[0]
            outputs.append(tf.transpose(y, back))
    results = pair.build(outputs).run()
    torch.testing.assert_close(results[::2], results[1::2])
    pair.check()


def test_random_operations_have_tensorflows_distributions_and_torchs_seed():
    tf.set_random_seed(0)
    pair = Pair()
    shape = [tf.shape(pair.normal(2))[0], 10_000]
    pair.build(
        [
            tf.random_uniform(shape, -1, 3),
            tf.random_normal(shape, 1, 2),
            tf.truncated_normal(shape),
            tf.random_uniform(shape, -2, 3, tf.int32),
            tf.random_gamma(shape, 1.5),
            tf.random_shuffle(tf.range(1000)),
            tf.multinomial([[0.0, 1.0, -np.inf, 2.0]] * 2, 10_000),
        ]
    )
    assert {node.operation for node in pair.graph.nodes} >= RANDOM
    torch.manual_seed(0)
    pair.check()
    first, second = pair.run(), pair.run()
    torch.manual_seed(0)
    torch.testing.assert_close(pair.run(), first)
    expected = pair.session.run(list(pair.outputs.values()), {pair.inputs["input0"]: [0, 0]})
    for ours, again, theirs in zip(first, second, expected, strict=True):
        assert not ours.equal(again)
        assert (ours.shape, ours.numpy().dtype) == (theirs.shape, theirs.dtype)
        levels = np.quantile(theirs, np.linspace(0, 1, 51))
        assert max(abs((ours.numpy() <= level).mean() - (theirs <= level).mean()) for level in levels) < 0.015
