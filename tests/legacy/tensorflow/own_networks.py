"""What scripts pass to baselines' learners, with TensorFlow code of their own."""

import numpy as np
import tensorflow as tf
from baselines.a2c.utils import batch_to_seq, fc, lstm, seq_to_batch
from baselines.common import models
from baselines.common import tf_util as U
from baselines.common.distributions import make_pdtype
from baselines.common.mpi_running_mean_std import RunningMeanStd


@models.register("gated")
def gated(width=8):
    def network(x):
        return models.mlp(1, width)(x) * tf.sigmoid(fc(x, "gate", width))

    return network


def q_func(observations, num_actions, scope, reuse=False):
    with tf.variable_scope(scope, reuse=reuse):
        return tf.contrib.layers.fully_connected(tf.sin(fc(observations, "in", 8)), int(num_actions), None)


def recurrent(x, nenv=1):
    steps = x.shape[0].value // nenv
    masks, state = tf.placeholder(tf.float32, [x.shape[0]]), tf.placeholder(tf.float32, [nenv, 8])
    outputs, next_state = lstm(batch_to_seq(x, nenv, steps), batch_to_seq(masks, nenv, steps), state, "lstm", 4)
    return seq_to_batch(outputs), {"S": state, "M": masks, "state": next_state, "initial_state": np.zeros((nenv, 8))}


class Ppo1Policy:
    recurrent = False

    def __init__(self, name, ob_space, ac_space):
        self.calls = 0
        with tf.variable_scope(name):
            self.scope = tf.get_variable_scope().name
            ob = U.get_placeholder("ob", tf.float32, [None, *ob_space.shape])
            self.ob_rms = RunningMeanStd(shape=ob_space.shape)
            scaled = (ob - self.ob_rms.mean) / self.ob_rms.std
            self.vpred = U.dense(tf.nn.elu(U.dense(scaled, 8, "vf1")), 1, "vf2")[:, 0]
            self.pdtype = make_pdtype(ac_space)
            hidden = tf.nn.elu(U.dense(scaled, 8, "pol1"))
            # With large weights here, the first change of the statistics can overflow PPO's ratio.
            flat = U.dense(hidden, self.pdtype.param_shape()[0], "pol2", U.normc_initializer(0.01))
            self.pd = self.pdtype.pdfromflat(flat)
        stochastic = tf.placeholder(tf.bool, ())
        self._act = U.function([stochastic, ob], [U.switch(stochastic, self.pd.sample(), self.pd.mode()), self.vpred])

    def act(self, stochastic, ob):
        self.calls += 1
        actions, values = self._act(stochastic, ob[None])
        return actions[0], values[0]


class EarlyPolicy:
    def __init__(self, sess, ob_space, ac_space, nbatch, nsteps, reuse=False):
        self.X = tf.placeholder(tf.float32, [nbatch, *ob_space.shape])
        with tf.variable_scope("model", reuse=reuse):
            latent, tensors = recurrent(self.X, nbatch // nsteps)
            self.pd = make_pdtype(ac_space).pdfromflat(fc(latent, "pi", ac_space.n))
            self.vf = fc(latent, "v", 1)
        self.S, self.M, self.initial_state = tensors["S"], tensors["M"], tensors["initial_state"]
        action = self.pd.sample()
        fetches = [action, self.vf[:, 0], tensors["state"], self.pd.neglogp(action)]
        self.step = lambda ob, state, mask: sess.run(fetches, {self.X: ob, self.S: state, self.M: mask})
        self.value = lambda ob, state, mask: self.step(ob, state, mask)[1]


class Tower:
    """An actor or a critic for the early DDPG."""

    def __init__(self, name):
        self.name = name

    def __call__(self, *inputs, reuse=False):
        with tf.variable_scope(self.name, reuse=reuse):
            return tf.tanh(tf.layers.dense(tf.layers.dense(tf.concat(inputs, 1), 8, tf.nn.elu), 1))
