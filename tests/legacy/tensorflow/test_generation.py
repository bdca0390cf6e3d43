"""Scripts for TensorFlow 2, and how they are told from those for TensorFlow 1."""

import sys
import types

import pytest

from baselines_compat.legacy.tensorflow import generation
from baselines_compat.support.errors import UserError
from tests.helpers import ROOT, run

EAGER = """
import pickle
import keras
import tensorflow as tf
import tensorflow.compat.v1 as v1
from tensorflow.keras.optimizers import SGD, schedules
from tensorflow.python.keras.layers import Dense

assert tf.__version__.startswith("2.") and tf.executing_eagerly() and tf.compat.v1 is v1
assert Dense is tf.keras.layers.Dense is keras.layers.Dense and tf.optimizers.SGD is SGD
assert pickle.loads(pickle.dumps(tf.nn)) is tf.nn and issubclass(tf.estimator.SessionRunHook, v1.train.SessionRunHook)
assert schedules.ExponentialDecay(1.0, 1, 0.5)(2).numpy() == 0.25 and not hasattr(tf, "placeholder")
shared, draws = tf.keras.initializers.GlorotUniform(), []
for _ in range(2):
    tf.random.set_seed(1)
    draws += [shared((1, 1)).numpy().item(), shared((1, 1)).numpy().item(), Dense(1)(tf.ones((1, 1))).numpy().item()]
assert draws[:3] == draws[3:] and draws[0] != draws[1]

class Weighted(keras.Model):
    def call(self, inputs):
        column, vector, row = inputs
        self.add_loss(tf.reduce_sum(weighted := column * vector + row))
        return weighted

model, batch = Weighted(), [tf.constant([[1.0], [2.0]]), tf.constant([1.0, -1.0]), tf.constant([[3.0]])]
model.compile("sgd")
assert model.predict_on_batch(batch).tolist() == [[4], [1]] and model.train_on_batch(batch) == 5
layer = Dense(1, kernel_initializer="ones", use_bias=False)
optimizer = SGD(lr=0.25)

@tf.function
def train(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(layer(x))
        if loss > 0:
            loss *= 2
    optimizer.apply_gradients(zip(tape.gradient(loss, layer.weights), layer.weights))

train(tf.ones((1, 1)))
print(layer.kernel.numpy().item(), layer.kernel.get_shape()[0])
"""


def test_an_eager_script_trains_with_keras_2s_layers_and_learning_rate(tmp_path):
    (tmp_path / "main.py").write_text(EAGER)
    printed = run("-m", "baselines_compat", "main.py", cwd=tmp_path, env={"PYTHONPATH": str(ROOT)})
    assert printed.endswith("0.5 1\n")


@pytest.mark.parametrize(
    ("script", "helper", "is_2"),
    [
        ("tf.keras.Sequential()", "", False),
        ("model(x).numpy()", "", True),
        ("import torch; model(x).numpy()", "", False),
        ("tf.GradientTape()  # tf.Session", "tf.Session()", True),
        ("tf.GradientTape(); tf.compat.v1.Session()", "", True),
        ("tf.GradientTape(); tf.enable_eager_execution()", "", False),
        ("from stable_baselines import PPO2; tf.random.set_seed(0)", "", False),
        ("from agents.deep import first", "from tensorflow import function", True),
        ("import agents.deep.first; tf.function", "import tensorflow.contrib.slim", False),
    ],
)
def test_the_code_that_a_script_may_import_tells_its_tensorflow(script, helper, is_2, tmp_path, monkeypatch):
    (folder := tmp_path / "agents" / "deep").mkdir(parents=True)
    (folder / "first.py").write_text("def later():\n    from . import helper")
    (folder / "helper.py").write_text(helper)
    (tmp_path / "main.py").write_text(script)
    modules = {"__main__": types.SimpleNamespace(__file__=str(tmp_path / "main.py"), __name__="__main__")}
    monkeypatch.setattr(generation, "sys", types.SimpleNamespace(modules=modules, path=[str(tmp_path), *sys.path]))
    assert generation.is_2.__wrapped__() == is_2
    monkeypatch.setenv(generation.VARIABLE, "1" if is_2 else "2")
    assert generation.is_2.__wrapped__() != is_2


def test_a_version_that_never_was_is_refused(monkeypatch):
    monkeypatch.setenv(generation.VARIABLE, "3")
    with pytest.raises(UserError, match="must be 1 or 2"):
        generation.is_2.__wrapped__()
