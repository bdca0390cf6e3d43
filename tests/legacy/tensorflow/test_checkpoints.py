"""`save_state`, `save_variables` and their loaders, on a script's own variables."""

import json
import pickle
import zipfile
from pathlib import Path

import baselines.common.tf_util as U
import numpy as np
import pytest
from baselines.common.running_mean_std import TfRunningMeanStd
from baselines.ppo1.mlp_policy import MlpPolicy
from gym import spaces

from baselines_compat.legacy.baselines import variables
from baselines_compat.legacy.tensorflow import checkpoints
from baselines_compat.support.errors import UserError

OLD = Path(__file__).parent / "recorded/checkpoint"
OLD_ANSWER = pytest.approx(json.loads((OLD / "answer.json").read_text()), rel=1e-5)


@pytest.fixture(autouse=True)
def no_earlier_models(monkeypatch):
    monkeypatch.setattr(variables, "_models", {})


@pytest.fixture
def own(tf):
    made = [tf.Variable([1.0, 2.0], name="net/w"), tf.Variable(3, name="step"), tf.Variable(-np.inf, name="best")]
    U.initialize()
    return made


def spoil(own):
    for variable in own:
        U.set_value(variable, np.zeros(variable.shape))


def listed(own):
    return [value.tolist() for value in U.eval(own)]


def stock_policy():
    return MlpPolicy("pi", spaces.Box(-8, 8, (3,)), spaces.Box(-2, 2, (1,)), hid_size=4, num_hid_layers=1)


def answer(policy):
    action, value = policy.act(False, np.ones(3))
    return [action.item(), float(value)]


@pytest.mark.parametrize(("save", "load"), [(U.save_state, U.load_state), (U.save_variables, U.load_variables)])
def test_own_variables_and_a_stock_policy_come_back_from_one_file(own, tmp_path, save, load):
    saved = answer(stock_policy())
    save(tmp_path / "folder/file")
    spoil(own)
    policy = stock_policy()
    load(tmp_path / "folder/file")
    assert listed(own) == [[1, 2], 3, -np.inf]
    assert answer(policy) == saved
    assert all(name.endswith((".json", ".npy")) for name in zipfile.ZipFile(tmp_path / "folder/file").namelist())


def test_a_saver_and_save_state_read_each_others_checkpoints(tf, own, tmp_path):
    U.save_state(tmp_path / "model")
    spoil(own)
    saver = tf.train.Saver()
    saver.restore(U.get_session(), tf.train.latest_checkpoint(tmp_path))
    assert listed(own) == [[1, 2], 3, -np.inf]
    U.set_value(own[1], 4)
    saver.save(U.get_session(), str(tmp_path / "model"))
    spoil(own)
    U.load_state(tmp_path / "model")
    assert listed(own) == [[1, 2], 4, -np.inf]


def test_only_the_listed_variables_are_loaded(own, tmp_path):
    U.save_variables(tmp_path / "part", own[:2])
    spoil(own)
    with pytest.raises(UserError, match="lack best:0"):
        U.load_variables(tmp_path / "part")
    assert listed(own) == [[0, 0], 0, 0]
    U.load_variables(tmp_path / "part", variables=own[:1])
    assert listed(own) == [[1, 2], 0, 0]


def test_a_list_of_arrays_is_loaded_in_order(own, tmp_path):
    (tmp_path / "list").write_bytes(pickle.dumps([np.array([5.0, 6.0]), np.array(7), np.array(8.0)]))
    U.load_variables(tmp_path / "list")
    assert listed(own) == [[5, 6], 7, 8]


def test_another_shape_is_refused_and_changes_nothing(own):
    with pytest.raises(UserError, match=r"best:0 has the shape \(\)"):
        checkpoints.assign({"net/w:0": [9, 9], "step:0": 9, "best:0": [9]})
    assert listed(own) == [[1, 2], 3, -np.inf]


def test_nan_is_not_saved_over_a_good_file(own, tmp_path):
    U.set_value(own[0], [np.nan, 1])
    with pytest.raises(UserError, match="NaN.*net/w:0"):
        U.save_state(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_loaded_statistics_take_effect(tmp_path):
    statistics = TfRunningMeanStd(epsilon=0, scope="seen")
    statistics.update(np.array([1.0, 3.0]))
    U.save_variables(tmp_path / "file")
    statistics.update(np.array([50.0]))
    U.load_variables(tmp_path / "file")
    assert (statistics.mean, statistics.var, statistics.count) == (2, 1, 2)


@pytest.mark.parametrize("name", ["state", "dump"])
def test_the_old_stacks_files_load_into_a_stock_policy(name):
    policy = stock_policy()
    U.load_state(OLD / name)
    assert answer(policy) == OLD_ANSWER


@pytest.mark.parametrize("name", ["state", "dump"])
def test_the_old_stacks_files_load_into_an_own_graph_and_go_on_to_a_stock_policy(tf, tmp_path, name):
    for variable, array in checkpoints.read_checkpoint(OLD / "state").items():
        tf.Variable(np.zeros_like(array), name=variable.removesuffix(":0"))
    U.load_state(OLD / name)
    U.save_variables(tmp_path / "file")
    U.get_session().close()
    tf.reset_default_graph()
    policy = stock_policy()
    U.load_variables(tmp_path / "file")
    assert answer(policy) == OLD_ANSWER


def test_a_damaged_checkpoint_is_named(own, tmp_path):
    (tmp_path / "model.index").write_bytes(b"cut off")
    with pytest.raises(UserError, match="model cannot be read"):
        U.load_state(tmp_path / "model")


def test_the_variables_of_a_keras_layer_are_saved_too(tf, tmp_path):
    layer = tf.keras.layers.Dense(2, bias_initializer="ones")
    layer.build((None, 3))
    U.initialize()
    U.save_variables(str(tmp_path / "saved"))
    spoil([layer.bias])
    U.load_variables(str(tmp_path / "saved"))
    assert listed([layer.bias]) == [[1, 1]]
