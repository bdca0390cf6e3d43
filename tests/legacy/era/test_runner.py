"""`python -m baselines_compat`."""

import importlib.util

import pytest

from tests.helpers import finish, need, run, start

SCRIPT = """
import importlib.util
import sys
import gym
import numpy as np
import tensorflow as tf
from stable_baselines.common.vec_env import SubprocVecEnv

tf.compat.v1.logging.set_verbosity(tf.logging.ERROR)
tf.set_random_seed(0)
tf.app.flags.DEFINE_integer("size", 1, "")
config = tf.ConfigProto(allow_soft_placement=True)
config.gpu_options.allow_growth = True


class Old(gym.Env):
    observation_space = action_space = gym.spaces.Box(-np.infty, np.infty, (1,))

    def _reset(self):
        return np.zeros(1, np.float)


with tf.Session(config=config):
    print(SubprocVecEnv([Old]).reset(), tf.app.flags.FLAGS.size, sys.argv[1:])
from tensorboard.compat import tf as seen_by_tensorboard
print(importlib.util.find_spec("tensorflow"), seen_by_tensorboard.__version__)
tf.placeholder(tf.float32)
"""


def test_harmless_uses_pass_and_a_graph_is_refused(tmp_path):
    need(importlib.util.find_spec("tensorflow") is None, "an environment without TensorFlow")
    (tmp_path / "old.py").write_text(SCRIPT)
    for target in (["old.py"], ["-m", "old"]):
        output = run("-m", "baselines_compat", *target, "--size=3", "a b", cwd=tmp_path, status=1)
        assert "[[0.]] 3 ['--size=3', 'a b']" in output and "None stub" in output
        assert "NeedsGraph: tf.placeholder belongs to a TensorFlow graph" in output
        assert "pip install 'baselines-compat[tensorflow]'" in output


def test_a_tensorflow_without_the_rest_of_the_extra_is_left_alone(tmp_path):
    (tmp_path / "tensorflow.py").write_text("__version__ = 'as installed'")
    (tmp_path / "old.py").write_text("import tensorflow as tf; print(tf.__version__)")
    need(importlib.util.find_spec("tf_slim") is None, "an environment without the tensorflow extra")
    assert run("-m", "baselines_compat", "old.py", cwd=tmp_path) == "as installed\n"


def test_render_without_a_display_warns_once():
    script = "import gym; env = gym.make('CartPole-v0'); env.reset(); env.render(); env.render(); print('went on')"
    output = run("-c", script, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    assert output.count("no display") == 1 and "went on" in output


def test_ranks_never_share_a_log_file(tmp_path, mpi):
    script = """
from stable_baselines import logger
from stable_baselines.common.cmd_util import make_mujoco_env, make_robotics_env
logger.configure(".", ["csv"])
for env in (make_robotics_env("FetchReach-v0", 0, rank=7), make_mujoco_env("Reacher-v2", 0)):
    env.reset()
    while not env.step(env.action_space.sample())[2]:
        pass
from mpi4py import MPI
MPI.COMM_WORLD.Barrier()  # Only ranks that live at the same time can notice each other's seeds.
"""
    output = run("-c", script, ranks=2, mpi=mpi, cwd=tmp_path)
    monitors = ["0.monitor.csv", "1.monitor.csv", "7.monitor.csv", "7.rank001.monitor.csv"]
    assert sorted(path.name for path in tmp_path.iterdir()) == [*monitors, "progress-rank001.csv", "progress.csv"]
    assert output.count("same") == 1
    from stable_baselines.bench import load_results

    results = load_results(tmp_path)
    assert list(results.l) == [50] * 4 and results.is_success.count() == 2


@pytest.mark.parametrize(("failure", "status", "said"), [("1 / 0", 1, "ZeroDivisionError"), ("exit(3)", 3, "with 3")])
def test_a_rank_that_fails_ends_the_job(tmp_path, failure, status, said):
    script = f"from mpi4py import MPI\nif MPI.COMM_WORLD.Get_rank():\n    {failure}\nMPI.COMM_WORLD.Barrier()"
    (tmp_path / "old.py").write_text(script)
    output = finish(start("-m", "baselines_compat", "old.py", ranks=2, cwd=tmp_path), status, timeout=60)
    assert "rank 1 " in output and said in output
