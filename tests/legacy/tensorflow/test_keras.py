"""The package `keras`, against results that Keras 2.2.4 gave."""

import json
import pickle
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

from baselines_compat.legacy.tensorflow import imports
from baselines_compat.legacy.tensorflow import keras_names as names
from baselines_compat.legacy.tensorflow.keras_patches import first_values
from baselines_compat.support.errors import UserError
from tests.legacy.tensorflow.recorded import keras_cases

OLD = json.loads(Path(keras_cases.PATH).read_text())


@pytest.fixture
def keras(monkeypatch):
    monkeypatch.setattr(names, "model_sources", set())
    monkeypatch.setattr(first_values, "is_wanted", False)
    return imports.for_script("keras")


@pytest.mark.parametrize("call", keras_cases.LAYERS)
def test_a_layer_reads_its_arguments_as_it_did(keras, call):
    settings = keras_cases.settings(keras, call)
    assert {name: settings.get(name) for name in OLD[call]} == OLD[call]


@pytest.mark.parametrize("call", keras_cases.OPTIMIZERS)
def test_an_optimiser_takes_the_old_steps(keras, call):
    np.testing.assert_allclose(keras_cases.trained(keras, call), OLD[call], atol=2e-6)


@pytest.mark.parametrize("program", keras_cases.PROGRAMS)
def test_a_program_gives_the_old_result(keras, program):
    np.testing.assert_allclose(program(keras), OLD[program.__name__], atol=2e-6)


def test_calls_of_later_releases_keep_their_meaning(keras):
    tf_keras = imports.for_script("tensorflow.keras")
    later = tf_keras.layers.Conv2D(8, 3, 2), keras.layers.Conv2D(8, (3, 3), 2), keras.layers.Conv2D(8, 3, (2, 2))
    for layer in (*later, keras.layers.Conv2D(8, 3, 2, "same"), keras.layers.Conv2D(8, 3, 2, padding="same")):
        assert (layer.kernel_size, layer.strides) == ((3, 3), (2, 2))
        assert isinstance(layer, keras.layers.Conv2D)
    assert tf_keras.optimizers.Adadelta().get_config()["learning_rate"] == 0.001
    assert keras.optimizers.Adam(learning_rate=0.5).get_config()["learning_rate"] == 0.5
    assert isinstance(keras.optimizers.Adam(), keras.optimizers.Optimizer)
    own = type(keras.optimizers.Optimizer)("Own", (keras.optimizers.Optimizer,), {"_resource_apply_dense": None})
    assert own.__bases__ == (tf_keras.optimizers.Optimizer,)


def test_what_cannot_be_known_or_honoured_is_refused(keras):
    with pytest.raises(TypeError, match="init is Keras 1's name for kernel_initializer"):
        keras.layers.Dense(1, init="one", kernel_initializer="zeros")
    with pytest.raises(UserError, match="only the behaviour of mode=0"):
        keras.layers.BatchNormalization(mode=2)
    with pytest.raises(UserError, match="takes no constraints"):
        keras.optimizers.SGD().get_updates([], {"kernel": abs}, None)
    assert keras.Sequential
    with pytest.raises(UserError, match="other defaults in keras than in tf.keras"):
        imports.for_script("tensorflow.keras").Sequential().compile("adadelta", "mse")


def test_old_paths_lead_to_the_same_things(keras, tf):
    def get(path):
        module, _, name = path.rpartition(".")
        return getattr(imports.for_script(f"keras.{module}"), name)

    assert all(get(path.removeprefix("keras.")) is not None for path in names.PLACES)
    assert get("backend.tensorflow_backend.set_session") is tf.keras.backend.set_session
    assert get("layers.convolutional.Convolution2D") is keras.layers.Conv2D
    assert get("engine.topology.Container") is get("engine.training.Model") is tf.keras.Model
    assert get("engine.saving.load_model") is tf.keras.models.load_model
    assert get("engine.saving.load_weights_from_hdf5_group").__name__ == "load_weights_from_hdf5_group"
    assert get("utils.generic_utils.get_custom_objects") is tf.keras.utils.get_custom_objects
    assert get("objectives.mse") is tf.keras.losses.mse and keras.backend.tf.float32 is tf.float32
    assert get("layers.merge.Add") is tf.keras.layers.Add and keras.__version__ == "2.2.4"
    assert {"K", "merge", "Deconv2D", "Dense"} <= set(keras.layers.core.__all__)
    for thing in (keras.layers, keras.layers.Conv2D, keras.optimizers.Adam):
        assert pickle.loads(cloudpickle.dumps(thing)) is thing


@pytest.mark.parametrize(("mode", "expected"), [("sum", [6]), ("mul", [9]), ("concat", [3, 3]), (sum, [6])])
def test_merge_is_a_function_too(keras, mode, expected):
    given = keras.Input((1,))
    assert not hasattr(given, "__len__")
    merged = keras.layers.merge([given, given], mode=mode)
    assert keras.backend.function([given], [merged])([[[3]]])[0].tolist() == [expected]


def test_a_function_runs_operations_among_its_outputs_and_initialises_their_variables(keras, tf):
    weight = keras.backend.variable(1.0)
    keras.backend.function([], [tf.train.MomentumOptimizer(0.25, 0.9).minimize(weight**2)])([])
    assert keras.backend.get_value(weight) == 0.5


def test_a_saved_model_trains_on_as_the_original(keras, tmp_path):
    layers = [keras.layers.Convolution2D(2, 2, 2, input_shape=(3, 3, 1)), keras.layers.Flatten()]
    model, batch = keras.Sequential(layers), (np.ones((1, 3, 3, 1)), np.full((1, 8), 9.0))
    model.compile(keras.optimizers.Adagrad(clipnorm=1.0), "mse")
    model.train_on_batch(*batch)
    model.save(tmp_path / "model.h5")
    loaded = keras.models.load_model(tmp_path / "model.h5")
    losses = [[one.train_on_batch(*batch) for _ in range(3)] for one in (model, loaded)]
    assert losses[0] == pytest.approx(losses[1])
