"""An env that builds in the default graph and runs the default session, as if it had a process to itself."""

import gym
import numpy as np

from baselines_compat.legacy.tensorflow.api import tf

SIZE = 400  # A product this large is split among threads.


class SessionEnv(gym.Env):
    observation_space = action_space = gym.spaces.Box(-np.inf, np.inf, (1,))

    def __init__(self, seed):
        tf.set_random_seed(seed)
        self._inputs = tf.placeholder(tf.float32, [None, SIZE])
        self._output = tf.reduce_max(tf.matmul(self._inputs, tf.get_variable("weights", [SIZE, SIZE])))
        config = tf.ConfigProto(intra_op_parallelism_threads=2, inter_op_parallelism_threads=2)
        self._session = tf.InteractiveSession(config=config)
        tf.global_variables_initializer().run()

    def reset(self):
        return np.array([self._output.eval({self._inputs: np.ones((SIZE, SIZE))})])

    def close(self):
        self._session.close()
