"""What is refused, what the check catches, and what is stored."""

import dataclasses
import gc
import inspect
import io
import json

import numpy as np
import pytest
import torch

from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.to_torch.translation import Untranslatable, describe, translate
from baselines_compat.support import archive
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs import fusion, storage
from baselines_compat.tf_graphs.data import RANDOM
from baselines_compat.tf_graphs.operations import OPERATIONS
from tests.legacy.tensorflow.test_translated_networks import gaussian, nature, nested_control
from tests.legacy.tensorflow.translated import Pair


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return f"{__file__}, line {first + next(place for place, line in enumerate(lines) if text in line)},"


def python_function(x):
    return tf.py_func(np.sin, [x], tf.float32)  # Here.


def unfed(x):
    return x * tf.placeholder(tf.float32, [])  # Here.


def side_effect(x):
    count = tf.assign_add(tf.Variable(0), 1)  # Here.
    with tf.control_dependencies([tf.group(count)]):
        return tf.identity(x)


def assignment(x):
    return x * tf.Variable(0.0, use_resource=True).assign(1.0)  # Here.


def overridden_gradient(x):
    with tf.get_default_graph().gradient_override_map({"Sign": "Identity"}):
        return tf.sign(x)  # Here.


def custom_gradient(x):
    return tf.custom_gradient(lambda y: (tf.nn.swish(y), tf.negative))(x)  # Here.


def unknown_attribute(x):
    return tf.matrix_inverse(x, adjoint=True)  # Here.


def unknown_value(x):
    return tf.space_to_depth(x[None, None], 2, data_format="NCHW")  # Here.


def unknown_type(x):
    return tf.abs(tf.cast(x, tf.complex64))  # Here.


def channel_pooling(x):
    return tf.nn.max_pool(x[None, None], [1, 1, 1, 2], [1, 1, 1, 2], "VALID")  # Here.


def noise_in_a_loop(x):
    return tf.map_fn(lambda row: row + tf.random_normal([2]), x)  # Here.


REFUSED = {
    python_function: "PyFunc .* no translation",
    unfed: "Placeholder .* nothing feeds it",
    side_effect: "AssignAdd .* changes state",
    assignment: "AssignVariableOp .* changes state",
    overridden_gradient: "Sign .* gradient of its own",
    custom_gradient: "IdentityN .* gradient of its own",
    unknown_attribute: "MatrixInverse .* adjoint=True",
    unknown_value: "SpaceToDepth .* data_format='NCHW'",
    unknown_type: "ComplexAbs .* no translation",
    channel_pooling: "MaxPool .* across channels",
    noise_in_a_loop: "RandomStandardNormal .* while loop",
}


@pytest.mark.parametrize("network", REFUSED)
def test_a_refusal_names_the_operation_and_its_line(network):
    pair = Pair()
    output = network(pair.normal(2, 2))
    with pytest.raises(Untranslatable, match=REFUSED[network]) as refusal:
        pair.build(output).check()
    assert line_of(network, "# Here.") in str(refusal.value)


def test_a_refusal_names_a_line_of_a_module_that_has_finished_running():
    module = {"tf": tf}
    exec(compile("\nphase = tf.placeholder(tf.bool)", "settings.py", "exec"), module)
    gc.collect()
    others = [compile("1", "other.py", "exec") for _ in range(100)]
    with pytest.raises(Untranslatable, match="settings.py, line 2"):
        translate({}, {"phase": module["phase"]})
    assert others


def test_defaults_are_taken_and_assertions_are_passed_over():
    pair = Pair()
    x = pair.normal(3, 2)
    count = tf.Variable(0.0)
    is_training = tf.placeholder_with_default(False, [])
    y = tf.cond(is_training, lambda: x + count.assign_add(1.0), lambda: x * tf.placeholder_with_default(2.0, []))
    with tf.control_dependencies([tf.assert_less(y, 100.0)]):
        y = -y
    pair.build(y).check()
    np.testing.assert_array_equal(pair.run()[0].detach(), -2 * pair.feeds["input0"])


def small_network(pair):
    x = tf.layers.dense(pair.normal(4, 3), 5, name="layer")
    x = tf.tanh(x)
    return tf.reduce_sum(tf.nn.dropout(x, 0.5), 1)


@pytest.mark.parametrize(
    "broken", [lambda x: x.tanh() * 1.001, lambda x: x.tanh().flip(0), lambda x: x.tanh()[:1], lambda x: x * np.nan]
)
def test_the_check_names_a_broken_operation(monkeypatch, broken):
    monkeypatch.setitem(OPERATIONS, "Tanh", dataclasses.replace(OPERATIONS["Tanh"], function=broken))
    pair = Pair()
    with pytest.raises(UserError, match="Tanh .* another result") as error:
        pair.build(small_network(pair)).check()
    assert line_of(small_network, "tf.tanh") in str(error.value)


def test_the_check_sees_into_fused_layers_and_loops(monkeypatch):
    monkeypatch.setitem(OPERATIONS, "Tanh", dataclasses.replace(OPERATIONS["Tanh"], function=torch.sin))
    monkeypatch.setitem(fusion._SCALINGS, "RealDiv", (torch.Tensor.mul_, 1))
    for network in (nature, nested_control):
        pair = Pair()
        with pytest.raises(UserError, match="another result"):
            pair.build(network(pair)).check()


def test_rounding_does_not_trip_the_check():
    pair = Pair()
    x = 1e4 * pair.normal(16, 64)
    for _ in range(30):
        x = 1e3 * tf.sin(tf.matmul(x, pair.variable(64, 64)))
    centred = x - tf.reduce_mean(x, 1, keepdims=True)
    cancelled = tf.reduce_sum(centred, 1)
    pair.build([cancelled, tf.argmax(cancelled), tf.floor(x)]).check()


def is_random(graph, outputs):
    nodes, _ = graph.reach(outputs)
    return any(node.operation in RANDOM for node in nodes)


def test_a_graph_is_cut_at_any_tensor_and_lists_what_it_needs():
    pair = Pair()
    first, unused, second = pair.variable(2, 3), pair.variable(1, 3), pair.variable(3)
    noise = tf.random_normal([3])
    hidden = tf.matmul(pair.normal(4, 2), first)
    outputs = {"noisy": hidden + second * noise, "mean": hidden}
    whole = translate(pair.inputs, outputs)
    assert list(whole.variables) == [first.name, second.name]
    assert whole.variables_of(["mean"]) == [first.name]
    assert is_random(whole, ["noisy"]) and not is_random(whole, ["mean"])
    cut = translate({"noise": noise, "hidden": hidden}, outputs)
    assert list(cut.variables) == [second.name] and not is_random(cut, outputs)
    assert describe(unused).shape == (1, 3)


@pytest.fixture
def stored():
    pair = Pair()
    return storage.to_json(translate(pair.inputs, {"mean": gaussian(pair)[0], "loop": nested_control(pair)[0]}))


def test_a_stored_graph_is_the_same_each_time_and_has_no_paths():
    def build():
        pair = Pair()
        with tf.Graph().as_default():
            outputs = [nature(pair), nested_control(pair)[0], tf.constant([np.inf, 1]), tf.constant(np.arange(99))]
            return translate(pair.inputs, dict(zip("abcd", outputs, strict=True)))

    file = io.BytesIO()
    archive.write(file, "model", 1, storage.to_json(build()))
    entries = archive.unzip(file, "model")
    assert storage.from_json(archive.decode(entries, "model", "model", 1)) == build()
    assert len(entries) == 3 and b".py" not in entries["model.json"] and b"Infinity" not in entries["model.json"]


def test_a_damaged_graph_is_refused(stored):
    def node(graph, operation):
        return next(node for node in graph["nodes"] if node["operation"] == operation)

    damages = [
        lambda graph: node(graph, "Tanh").update(operation="__import__"),
        lambda graph: node(graph, "Tanh").update(inputs=["nothing:0"]),
        lambda graph: node(graph, "Tanh").update(inputs=[]),
        lambda graph: node(graph, "Tanh").update(attributes={"out": 1}),
        lambda graph: node(graph, "MatMul")["attributes"].update(transpose_a="yes"),
        lambda graph: node(graph, "Const")["attributes"]["value"].update(dtype="object"),
        lambda graph: node(graph, "Const")["attributes"]["value"].update(elements=[1] * 77),
        lambda graph: node(graph, "While")["inputs"].pop(),
        lambda graph: node(graph, "LoopVariable").update(loop="nothing"),
        lambda graph: graph["nodes"].reverse(),
        lambda graph: graph["outputs"].update(mean="nothing:0"),
        lambda graph: graph["variables"]["dense/kernel:0"].update(layout="other"),
        lambda graph: graph.pop("inputs"),
        lambda graph: graph.update(nodes=[1]),
    ]
    storage.from_json(stored)
    for damage in damages:
        graph = json.loads(json.dumps(stored))
        damage(graph)
        with pytest.raises(UserError, match="stored graph is damaged"):
            storage.from_json(graph)
