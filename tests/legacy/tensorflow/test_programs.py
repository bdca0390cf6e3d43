"""Running translated graphs: layouts, devices, the shortcut for frames, and K-FAC's view of them."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest
import torch
from torch import nn

from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.to_torch.translation import translate
from baselines_compat.networks import patches
from baselines_compat.optimization.fisher import Fisher
from baselines_compat.support import compiled
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.program import Program
from tests.helpers import need
from tests.legacy.tensorflow.test_translated_networks import gaussian, nature
from tests.legacy.tensorflow.translated import Pair


@pytest.mark.parametrize("layout", ["same", "kernel", "flat"])
def test_any_layout_gives_the_same_results(layout):
    pair = Pair()
    outputs = tf.nest.flatten([nature(pair), gaussian(pair)])
    chosen = translate(pair.inputs, {tensor.name: tensor for tensor in outputs}).variables
    known = {name: dataclasses.replace(old, layout=layout) for name, old in chosen.items() if len(old.shape) > 1}
    assert max(pair.build(outputs, known).differences()) < 1e-5
    for name, variable in known.items():
        assert pair.graph.variables[name] == variable
        stored = pair.parameters[name].detach().numpy()
        variable.old_view(stored)[...] = 7
        assert (stored == 7).all()


def test_a_program_needs_only_its_own_inputs_and_can_be_copied():
    pair = Pair()
    x, y = pair.normal(3, 2), pair.feed(np.int32([1, 2]))
    pair.build([tf.reshape(x, [tf.shape(x)[0], 1, -1]) * tf.ones_like(x[:, None]), y + 1, tf.zeros(tf.shape(y))])
    program = Program(pair.graph, ["output1", "output2"])
    for each in (program, program, copy.deepcopy(program), pickle.loads(pickle.dumps(program))):
        more, zeros = each({"input1": torch.tensor([3.0])}, {})
        assert (more.dtype, more.tolist(), zeros.tolist()) == (torch.int32, [4], [0])
        zeros += 1
    with pytest.raises(UserError, match="input 'input0'"):
        pair.program({"input1": torch.ones(1)}, {})


def test_a_program_that_has_acted_can_be_differentiated_twice():
    pair = Pair()
    x, weight = pair.normal(3, 2), pair.variable(2, 2)
    loss = tf.reduce_sum(tf.tanh(tf.matmul(x, weight)) * tf.fill(tf.shape(x), 2.0) * [1.0, 3.0])
    curvature = tf.gradients(tf.gradients(loss, weight)[0] ** 2, weight)[0]
    pair.build(loss)
    with torch.inference_mode():
        pair.run()
    (ours,) = pair.parameters.values()
    (slope,) = torch.autograd.grad(pair.run(), ours, create_graph=True)
    expected = pair.session.run(curvature, {x: pair.feeds["input0"]})
    np.testing.assert_allclose(torch.autograd.grad(slope.square().sum(), ours)[0].T, expected, rtol=1e-4)


def test_a_program_stays_on_its_inputs_device_and_reads_no_values_there():
    pair = Pair()
    x = nature(pair)
    x = tf.reshape(x, [tf.shape(x)[0], -1]) / tf.to_float(tf.size(x)) + tf.random_normal(tf.shape(x))
    pair.build([tf.concat([x, tf.zeros(tf.shape(x))], 1), tf.one_hot(tf.argmax(x, 1), 3), tf.shape(x)])
    inputs, variables = ({name: x.to("meta") for name, x in part.items()} for part in (pair.tensors(), pair.parameters))
    assert all(result.is_meta for result in pair.program(inputs, variables))


@pytest.mark.parametrize("activation", ["relu", "leaky_relu", "tanh"])
def test_only_frames_of_bytes_are_convolved_by_distinct_patches(monkeypatch, activation):
    need(compiled.pixels, "the compiled loops")
    layers = []
    apply = patches._apply
    monkeypatch.setattr(patches, "_apply", lambda layer, rows: layers.append(layer) or apply(layer, rows))
    images = np.full((3, 60, 60, 2), 87, np.uint8)
    images[:, 1, 2, 0] = 1, 2, 255
    pair = Pair()
    assert max(pair.build(nature(pair, images, getattr(tf.nn, activation))).differences()) < 1e-5
    assert len(layers) == 3
    from_floats = pair.program({"input0": torch.tensor(images).float()}, pair.parameters)
    assert len(layers) == 3
    torch.testing.assert_close(from_floats, pair.run())


def test_kfac_sees_every_parameter_of_the_usual_layers():
    pair = Pair()
    x = tf.contrib.layers.layer_norm(nature(pair))
    state = tf.matmul(x, pair.variable(3, 4)) + tf.matmul(tf.tanh(x), pair.variable(3, 4)) + pair.variable(4)
    images = tf.layers.conv2d(pair.normal(3, 5, 6, 2), 3, 2, 2, "same")
    images = tf.nn.conv2d(tf.transpose(images, [0, 3, 1, 2]), pair.variable(2, 2, 3, 2), 1, "SAME", data_format="NCHW")
    pair.build([state * pair.variable(4), gaussian(pair), images + pair.variable(1, 2, 1, 1)])
    fisher = Fisher(list(pair.parameters.values()), joint_bias=False, channel_bias=True)
    with fisher:
        outputs = pair.program({name: x.detach().float() for name, x in pair.tensors().items()}, pair.parameters)
    assert fisher.factors(sum(output.square().sum() for output in outputs)).isfinite().all()
    seen = set().union(*fisher.blocks)
    assert [name for name, value in pair.parameters.items() if value not in seen] == []


def test_kfac_finds_the_factors_of_torchs_own_layers():
    pair = Pair()
    x = tf.layers.dense(pair.normal(6, 3), 4, bias_initializer=tf.random_normal_initializer(seed=0))
    pair.build(tf.contrib.layers.layer_norm(x))
    weight, bias, shift, gain = pair.parameters.values()

    def by_torch():
        x = nn.functional.linear(pair.tensors()["input0"], weight, bias)
        return nn.functional.layer_norm(x, [4], gain, shift, 1e-12)

    found = []
    for forward in (lambda: pair.run()[0], by_torch):
        with Fisher([weight, bias, shift, gain], joint_bias=True, channel_bias=True) as fisher:
            output = forward()
        found.append(fisher.factors(output.sin().sum()))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)
