"""On the old stack, with baselines ea25b9e on PYTHONPATH: a ppo1 policy's checkpoint and dump, and its answer."""

import json
import os
import pathlib

import numpy as np
import tensorflow as tf
from baselines.common import tf_util
from baselines.ppo1.mlp_policy import MlpPolicy
from gym import spaces

folder = pathlib.Path(__file__).with_name("checkpoint")
tf.set_random_seed(0)
np.random.seed(0)
policy = MlpPolicy("pi", spaces.Box(-8, 8, (3,)), spaces.Box(-2, 2, (1,)), hid_size=4, num_hid_layers=1)
tf_util.initialize()
policy.ob_rms.update(np.random.normal(2, 3, (10, 3)))
tf_util.save_state(str(folder / "state"))
tf_util.save_variables(str(folder / "dump"))
os.remove(folder / "state.meta")
os.remove(folder / "checkpoint")
action, value = policy.act(False, np.ones(3))
(folder / "answer.json").write_text(json.dumps([action.item(), float(value)]) + "\n")
