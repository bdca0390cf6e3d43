"""TensorFlow 1's API, once it is loaded."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.summary_pb2 import Summary

from baselines_compat.legacy.tensorflow import contrib, on_demand
from baselines_compat.logs.tensorboard import TensorBoardOutputFormat
from baselines_compat.parallel import cores
from baselines_compat.support import seeds
from baselines_compat.support.errors import UserError
from baselines_compat.vec import SubprocVecEnv
from tests.legacy.tensorflow.recorded import api_layers
from tests.legacy.tensorflow.session_env import SessionEnv

script_tf = on_demand.named("")


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(cores, "core_share", lambda: 3.5)
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.setenv(name, "8")


@pytest.mark.parametrize("case", api_layers.CASES)
def test_layers_have_the_old_names_and_outputs_and_are_quiet(case, caplog):
    old = json.loads(Path(api_layers.PATH).read_text())[case.__name__]
    new = api_layers.observe(script_tf, case)
    assert new["variables"] == old["variables"]
    np.testing.assert_allclose(new["output"], old["output"], atol=1e-5)
    assert "deprecated" not in caplog.text


def test_every_source_of_contrib_exists_and_a_missing_name_explains_itself(tf):
    assert all(dir(getattr(tf.contrib, name)) for name in contrib.MODULES)
    assert tf.contrib.framework.nest.flatten([1, [2]]) == [1, 2]
    with pytest.raises(AttributeError, match="tf.contrib.rnn.NASCell has no counterpart"):
        script_tf.contrib.rnn.NASCell(3)
    with pytest.raises(AttributeError, match="tf.contrib.seq2seq has no counterpart"):
        script_tf.contrib.seq2seq.BasicDecoder()


def test_a_script_gets_the_real_objects_and_modules_that_pickle(tf):
    assert script_tf.compat.v1.float32 is tf.float32 and script_tf.nn.relu is tf.nn.relu
    assert script_tf.python.keras.layers.core.Dense is tf.keras.layers.Dense
    assert script_tf.keras.engine.base_layer.Layer is tf.keras.layers.Layer
    assert pickle.loads(pickle.dumps(script_tf.contrib.layers)).flatten is tf.contrib.layers.flatten


def test_global_seeds_repeat_a_graph(tf):
    def weights(seed):
        with tf.Graph().as_default(), tf.Session() as session:
            seeds.set_global_seeds(seed)
            tf.keras.layers.Dense(2)(tf.contrib.slim.fully_connected(tf.layers.dense(tf.ones([1, 2]), 2), 2))
            session.run(tf.global_variables_initializer())
            return np.array(session.run(tf.global_variables()[::2]))

    assert (weights(1) == weights(np.int64(1))).all() and (weights(1) != weights(2)).all()


@pytest.mark.parametrize("kind", ["TensorFlow's", "ours"])
def test_a_writer_takes_every_kind_of_summary(tf, tmp_path, kind):
    writer = TensorBoardOutputFormat(tmp_path) if kind == "ours" else tf.summary.FileWriter(tmp_path)
    with tf.Session() as session:
        writer.add_summary(session.run(tf.summary.scalar("loss", 0.5)), 1)
    writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="loss", simple_value=1.5)]), 2)
    writer.add_summary(Summary(value=[Summary.Value(tag="loss", simple_value=2.5)]), global_step=3)
    writer.add_graph(tf.get_default_graph())
    writer.close()
    events = EventAccumulator(str(tmp_path)).Reload()
    assert [(event.step, event.value) for event in events.Scalars("loss")] == [(1, 0.5), (2, 1.5), (3, 2.5)]
    assert "loss" in [node.name for node in events.Graph().node]


@pytest.mark.parametrize(("asked", "given"), [(0, 3), (2, 2), (64, 3)])
def test_a_session_stays_on_the_cpu_and_within_the_ranks_cores(tf, three_cores, asked, given):
    config = tf.ConfigProto(intra_op_parallelism_threads=asked, device_count={"GPU": 1})
    with tf.device("/gpu:0"):
        total = tf.placeholder_with_default(1.0, []) + 1
    with tf.Session(config=config) as session:
        assert session.run(total) == 2
        assert (session._config.intra_op_parallelism_threads, session._config.device_count["GPU"]) == (given, 0)
    assert config.intra_op_parallelism_threads == asked


@pytest.mark.parametrize(("workers", "parent_has_a_graph"), [(1, False), (None, True)])
def test_forked_envs_run_sessions_of_their_own(tf, three_cores, workers, parent_has_a_graph):
    expected = []
    for seed in range(4):
        with tf.Graph().as_default():
            env = SessionEnv(seed)
            expected.append(env.reset())
            env.close()
    if parent_has_a_graph:
        tf.get_variable("of_the_parent", [], initializer=tf.zeros_initializer())
        expected = None  # The operations' numbers, and so their seeds, have moved.
    venv = SubprocVecEnv([lambda seed=seed: SessionEnv(seed) for seed in range(4)], "fork", workers=workers, timeout=60)
    observations = venv.reset()
    venv.close()
    assert len(set(observations.ravel())) == 4
    if expected:
        np.testing.assert_allclose(observations, expected, rtol=1e-5)


def test_a_fork_refuses_to_run_an_inherited_session_and_can_close_it(tf, three_cores):
    env = SessionEnv(0)
    venv = SubprocVecEnv([lambda: env], timeout=60)
    with pytest.raises(UserError, match="opened before this process was forked"):
        venv.reset()
    venv.close()
    assert venv.processes[0].status() == 0
    assert env.reset().shape == (1,)


def test_slims_batch_norm_takes_rows(tf):
    normalized = tf.contrib.slim.batch_norm(tf.constant([[1.0], [3.0]]), updates_collections=None, epsilon=0.0)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        assert session.run(normalized).ravel().tolist() == pytest.approx([-1, 1], abs=1e-3)


@pytest.mark.parametrize("layer", ["CuDNNLSTM", "CuDNNGRU"])
def test_a_layer_that_needs_a_gpu_is_refused_by_name(tf, layer):
    with pytest.raises(UserError, match=f"{layer} needs a GPU.*recurrent_activation"):
        getattr(tf.keras.layers, layer)(8)
