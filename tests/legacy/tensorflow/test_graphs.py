"""The helpers of scripts that have their own losses, optimisers and sessions."""

import json
from collections import OrderedDict
from pathlib import Path

import baselines.common.tf_util as U
import numpy as np
import pytest
from baselines.a2c import utils as a2c_utils
from baselines.common.mpi_running_mean_std import RunningMeanStd
from stable_baselines.common import tf_util

from baselines_compat.support.errors import UserError
from tests.helpers import run
from tests.legacy.tensorflow.recorded import graph_cases

RECORDED = Path(graph_cases.__file__).parent
(ALONE,) = json.loads((RECORDED / "graphs.json").read_text())


def assert_close(found, expected, where=""):
    if isinstance(expected, dict | list):
        assert len(found) == len(expected), where
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_close(found[key], expected[key], f"{where}/{key}")
    elif isinstance(expected, str):
        assert found == expected, where
    else:
        assert found == pytest.approx(expected, rel=1e-5, abs=1e-6), where


@pytest.mark.parametrize("name", graph_cases.CASES)
def test_numbers_and_names_are_the_old_stacks(tf, name):
    assert_close(graph_cases.run(tf, name), ALONE[name])


ON_RANKS = """
import sys
import tensorflow as tf
from baselines.common.mpi_adam import MpiAdam
from stable_baselines.common import mpi_adam, mpi_running_mean_std
from tests.legacy.tensorflow.recorded import graph_cases

graph_cases.main(sys.argv[1])
mpi_adam.main()
mpi_running_mean_std.main()
tf.reset_default_graph()
with tf.Session():
    adam = MpiAdam([tf.Variable([float(graph_cases.rank())])])
    graph_cases.start(tf, salt=str(graph_cases.rank()))
    try:
        adam.update([1.0], 0.1)
    except AssertionError as error:
        print(error)
"""


def test_two_ranks_agree_with_the_old_stack_and_notice_different_weights(tmp_path):
    (tmp_path / "ranks.py").write_text(ON_RANKS)
    output = run("-m", "baselines_compat", "ranks.py", "found.json", ranks=2, cwd=tmp_path)
    expected = json.loads((RECORDED / "graphs_on_ranks.json").read_text())
    assert_close(json.loads((tmp_path / "found.json").read_text()), expected)
    assert output.count("The weights of rank 1 differ") == 2
    assert output.count("on 2 ranks agrees") == 4


def test_a_function_takes_givens_and_names_and_keeps_its_outputs_structure(tf):
    x, y = tf.placeholder(tf.int32, (), "x"), tf.placeholder(tf.int32, (), "inner/y")
    call = U.function([x, y], OrderedDict(total=x + y, parts=[x, y]), givens={y: 10})
    assert call(1) == OrderedDict(total=11, parts=[1, 10])
    assert call(y=2, x=3)["total"] == call(3, 2)["total"] == 5
    with pytest.raises(TypeError, match="no input named 'z'"):
        call(1, z=2)
    with pytest.raises(TypeError, match="2 inputs"):
        call(1, 2, 3)


def test_only_baselines_reshapes_an_argument(tf):
    rows = tf.placeholder(tf.float32, (None, 3))
    assert U.function([rows], rows)(np.ones(3)).shape == (1, 3)
    with pytest.raises(ValueError, match="shape"):
        tf_util.function([rows], rows)(np.ones(3))


def test_a_placeholder_is_shared_by_name_within_its_graph(tf):
    first = U.get_placeholder("ob", tf.float32, [None, 2])
    with tf.Graph().as_default():
        assert U.get_placeholder("ob", tf.int32, [1]) is not first
    assert U.get_placeholder("ob", "float32", (None, 2)) is U.get_placeholder_cached("ob") is first
    with pytest.raises(UserError, match="'ob' is already"):
        U.get_placeholder("ob", tf.float32, [4, 2])


def test_initialize_spares_what_has_been_trained(tf):
    first = tf.Variable(1.0)
    U.initialize()
    U.set_value(first, 5.0)
    second = tf.Variable(2.0)
    U.initialize()
    assert U.eval([first, second]) == [5, 2]


def test_each_release_of_make_session_gives_a_real_one(tf):
    graph = tf.Graph()
    for session in (U.make_session(1), U.make_session(tf.ConfigProto()), tf_util.single_threaded_session()):
        with session:
            assert U.get_session() is session
            assert tf.constant(3).eval() == 3
    assert tf_util.make_session(1, True, graph) is tf.get_default_session()
    assert U.get_session().graph is graph
    assert U.in_session(lambda: tf.get_default_session())() is not U.get_session()


def test_the_libraries_differ_in_mse_and_in_the_key_of_find_trainable_variables(tf):
    from stable_baselines.a2c import utils as stable_utils

    inside, outside = tf.Variable([1.0, 3.0], name="model/w"), tf.Variable(0.0, name="other")
    U.initialize()
    assert U.eval(a2c_utils.mse(inside, outside)).tolist() == [0.5, 4.5]
    assert U.eval(stable_utils.mse(inside, outside)) == 5
    assert a2c_utils.find_trainable_variables("model") == [inside]
    assert stable_utils.find_trainable_variables("model") == [inside, outside]
    assert U.eval(tf_util.huber_loss(tensor=inside)).tolist() == [0.5, 2.5]


def test_statistics_refuse_a_batch_of_another_shape(tf):
    statistics = RunningMeanStd(shape=(3,))
    U.initialize()
    with pytest.raises(ValueError, match="does not fit"):
        statistics.update(np.ones(3))


@pytest.mark.parametrize("library", graph_cases.LIBRARIES)
def test_epsilon_is_the_share_of_random_actions(tf, library):
    tf.set_random_seed(0)
    U.get_session()
    act = graph_cases.build_dqn(tf, library)[0]
    U.initialize()
    observations = np.ones((4000, 3))
    greedy = act(observations, stochastic=False)[0]
    act(observations, update_eps=0.4)
    shares = np.bincount(act(observations)) / len(observations)
    assert shares == pytest.approx(0.1 + 0.6 * np.eye(4)[greedy], abs=0.03)


@pytest.mark.parametrize("library", graph_cases.LIBRARIES)
def test_parameter_noise_has_its_scale_and_shrinks_above_the_threshold(tf, library):
    tf.set_random_seed(0)
    U.get_session()
    act = graph_cases.build_dqn(tf, library, param_noise=True)[0]
    graph_cases.start(tf)
    act(np.ones((1, 3)), reset=True, update_param_noise_threshold=1e-12, update_param_noise_scale=True)
    clean = U.GetFlat(tf.trainable_variables("deepq/(q_func|model)"))()
    noisy = U.GetFlat(tf.trainable_variables("deepq/perturbed"))()
    assert np.std(noisy - clean) == pytest.approx(0.01, rel=0.3)
    assert graph_cases.values(tf)["deepq/param_noise_scale:0"] == pytest.approx(0.01 / 1.01)


def test_a_q_function_that_ignores_its_scope_is_refused(tf):
    from baselines.deepq import build_train

    def q_function(observations, num_actions, scope, reuse=False):
        return tf.layers.dense(observations, num_actions, name="shared", reuse=tf.AUTO_REUSE)

    with pytest.raises(UserError, match="under the scope that it is given"):
        build_train(lambda name: U.BatchInput((3,), name=name), q_function, 2, tf.train.AdamOptimizer())


def test_the_early_make_session_takes_its_graph_by_position(tf):
    graph = tf.Graph()
    session = U.make_session(1, False, graph)
    assert session.graph is graph and session is not tf.get_default_session()
