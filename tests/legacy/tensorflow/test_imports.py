"""What a script's own imports give it, and when TensorFlow is loaded. Each test needs a fresh interpreter."""

from tests.helpers import ROOT, run

HARMLESS = """
import importlib, pickle, sys
import tensorflow as tf
import tensorflow.compat.v1 as v1
import tensorflow.contrib.slim as slim
import torch
from stable_baselines import PPO2
from tensorflow.contrib import layers
from tensorflow.python.util import deprecation

deprecation._PRINT_DEPRECATION_WARNINGS = False
tf.contrib._warning = None
tf.get_logger().setLevel("INFO")
tf.logging.info("said %d", 1)
v1.logging.set_verbosity(tf.logging.ERROR)
tf.logging.warn("not said")
tf.disable_v2_behavior()
tf.reset_default_graph()
tf.app.flags.DEFINE_integer("size", 1, "")
tf.app.flags.DEFINE_string("log_dir", "own", "")
assert tf.flags.FLAGS.size == 3 and tf.__version__ == "1.15.5" and importlib.import_module("tensorflow") is tf is v1
tf.set_random_seed(5)
assert torch.initial_seed() == 5
relu = tf.nn.relu
assert relu.__name__ == "relu" and pickle.loads(pickle.dumps(relu)) is relu


def callback(locals_, globals_):
    locals_["writer"].add_summary(tf.Summary(value=[tf.Summary.Value(tag="own", simple_value=1)]), 1)


model = PPO2("MlpPolicy", "CartPole-v1", n_steps=8, policy_kwargs={"act_fun": relu}, tensorboard_log="board")
model.learn(8, callback)
model.save("model")
PPO2.load("model")
import launchers.doctor, launchers.evaluate.__main__, launchers.run_atari
assert "tensorflow" not in sys.modules
"""

THEN_A_GRAPH = """
from tensorflow.contrib.rnn import *
from tensorflow.contrib.rnn import NASCell
from tensorflow.keras.layers import Dense
from tensorflow.python.framework import ops
from tensorflow.python.keras.layers import Dense as Private
from keras.layers import Dense as Standalone
import library

assert tf.get_default_graph().seed == 5 and ops.get_default_graph() is tf.get_default_graph()
assert tf.flags.FLAGS.log_dir == "own"
assert Dense is Private is Standalone and LSTMCell is tf.nn.rnn_cell.LSTMCell and relu == tf.nn.relu
assert library.tf.__version__.startswith("2.") and not hasattr(library.tf.compat.v1, "contrib")
output = relu(layers.flatten(slim.fully_connected(tf.layers.dense(Dense(2)(tf.ones([1, 2])), 2), 2)))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    print(session.run(output).shape, [device.device_type for device in tf.config.list_physical_devices()])
try:
    NASCell(3)
except AttributeError as error:
    print(str(error).partition(" in ")[0])
"""

WORKERS = """
import gym
import tensorflow as tf
from tensorflow.keras.layers import Dense
from stable_baselines.common.vec_env import SubprocVecEnv


class Env(gym.Env):
    observation_space = action_space = gym.spaces.Box(-9, 9, (1,))

    def __init__(self, value):
        import sys
        assert sys.modules["tensorflow"].executing_eagerly() is False
        self.output = Dense(1, kernel_initializer="ones")(tf.get_variable("input", initializer=[[value]]))
        self.session = tf.Session()
        self.session.run(tf.global_variables_initializer())

    def reset(self):
        return self.session.run(self.output)[0]


print(Env(1.0).reset())
venv = SubprocVecEnv([lambda: Env(2.0), lambda: Env(3.0)], workers=1)
print(venv.reset().ravel())
import torch
print(torch.ones(9, 9).mm(torch.ones(9, 9)).max().item())
"""


def test_tensorflow_is_loaded_only_for_a_graph_and_without_a_word(tmp_path):
    (tmp_path / "old.py").write_text(HARMLESS + THEN_A_GRAPH)
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "library.py").write_text("import tensorflow as tf")
    env = {"PYTHONPATH": f"{ROOT}:{tmp_path / 'site-packages'}"}
    assert run("-m", "baselines_compat", "old.py", "--size=3", cwd=tmp_path, env=env).splitlines() == [
        "INFO:tensorflow:said 1",
        "(1, 2) ['CPU']",
        "tf.contrib.rnn.NASCell has no counterpart",
    ]


def test_a_fresh_worker_builds_a_graph_for_each_env(tmp_path):
    (tmp_path / "old.py").write_text(WORKERS)
    assert run("-m", "baselines_compat", "old.py", cwd=tmp_path) == "[1.]\n[2. 3.]\n9.0\n"
