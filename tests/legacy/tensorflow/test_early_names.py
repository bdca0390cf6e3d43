"""The names and classes of TensorFlow 0.12 and 1."""

import numpy as np
import pytest

from baselines_compat.legacy.tensorflow import early_names, on_demand
from baselines_compat.support.errors import UserError
from tests.helpers import run
from tests.legacy.tensorflow.translated import Pair

script_tf = on_demand.named("")
ROWS = [[1.0, 2.0], [3.0, 4.0]]
TFLEARN = """
import tflearn
import tensorflow as tf

given = tflearn.input_data([None, 2])
output = tflearn.fully_connected(given, 1, weights_init=tf.ones_initializer())
tflearn.lstm(tflearn.reshape(tflearn.fully_connected(given, 2, weights_init="xavier"), [-1, 2, 1]), 2)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    print(session.run(output, {given: [[1, 3]]}))
"""


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("tf.sub(tf.mul(x, x), tf.neg(x))", [[2, 6], [12, 20]]),
        ("tf.pack(tf.unpack(x, axis=1))", [[1, 3], [2, 4]]),
        ("tf.select(x > 2, x, -x)", [[-1, -2], [3, 4]]),
        ("tf.batch_matmul(x[None], x[None], adj_y=True)", [[[5, 11], [11, 25]]]),
        ("tf.concat(1, [x, x])", [[1, 2, 1, 2], [3, 4, 3, 4]]),
        ("tf.concat([x, x], 1)", [[1, 2, 1, 2], [3, 4, 3, 4]]),
        ("tf.concat(concat_dim=0, values=[x, x])", ROWS * 2),
        ("tf.split(1, 2, x)", [[[1], [3]], [[2], [4]]]),
        ("tf.split(x, 2, 1)", [[[1], [3]], [[2], [4]]]),
        ("tf.nn.sparse_softmax_cross_entropy_with_logits(x, [1, 0])", np.log1p(np.exp([-1, 1]))),
        ("tf.nn.sparse_softmax_cross_entropy_with_logits([1, 0], x)", np.log1p(np.exp([-1, 1]))),
        ("tf.nn.sigmoid_cross_entropy_with_logits(x, targets=x * 0)", np.log1p(np.exp(ROWS))),
    ],
)
def test_a_call_has_the_meaning_of_its_release(tf, call, expected):
    with tf.Session() as session:
        np.testing.assert_allclose(session.run(eval(call, {"tf": script_tf, "x": tf.constant(ROWS)})), expected, 1e-6)


def test_an_order_that_cannot_be_known_is_refused():
    with pytest.raises(UserError, match="Write logits= and labels="):
        script_tf.nn.softmax_cross_entropy_with_logits(ROWS, ROWS)


def test_early_summaries_keep_their_tags(tf):
    assert all(callable(early_names.find(path)) for path in early_names._PLACES)
    with tf.Session() as session, tf.name_scope("scope"):
        script_tf.scalar_summary("total reward", 2.0)
        (value,) = tf.Summary.FromString(session.run(script_tf.merge_all_summaries())).value
    assert (value.tag, value.simple_value) == ("total reward", 2.0)


def test_tensors_and_variables_have_their_old_classes(tf):
    assert type(tf.placeholder(tf.float32)) is script_tf.Tensor
    layer = tf.keras.layers.Dense(1)
    layer.build((None, 1))
    assert isinstance(layer.kernel, script_tf.Variable)
    is_tensor = tf.py_function(lambda x: isinstance(x, script_tf.Tensor), [1.0], tf.bool)
    with tf.Session() as session:
        assert session.run(is_tensor)


def test_hyperparameters_keep_their_types():
    settings = script_tf.contrib.training.HParams(a=1, b=2.0, c="x", d=[1, 2], e=True, f=None)
    settings.parse("a=3,b=1,c=hi there,d=[3,4],e=false")
    assert str(settings) == "a=3,b=1.0,c=hi there,d=[3, 4],e=False,f=None"
    assert settings.parse_json('{"b": 5, "f": 1}').to_json(sort_keys=True).startswith('{"a": 3, "b": 5.0')
    for text in ("a=0.5", "z=1", "a", "e=maybe", "a=[1]"):
        with pytest.raises(ValueError, match="0.5|no hyperparameter z|name=value|cannot be"):
            settings.parse(text)


def test_an_installed_tflearn_builds_a_graph(tmp_path):
    (tmp_path / "old.py").write_text(TFLEARN)
    assert run("-m", "baselines_compat", "old.py", cwd=tmp_path).splitlines()[-1] == "[[4.]]"


def test_a_variable_of_a_keras_layer_can_be_a_translated_output(tf):
    layer = tf.keras.layers.Dense(1, kernel_initializer="ones")
    layer.build((None, 2))
    assert Pair().build(layer.kernel).run()[0].tolist() == [[1], [1]]
