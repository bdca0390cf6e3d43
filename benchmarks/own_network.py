"""A Nature CNN written by hand in TensorFlow, beside the stock one: PPO2's steps/s on Breakout, in the same run.

python -m baselines_compat benchmarks/own_network.py [ROUNDS]

On two EPYC cores, the Nature CNN in TensorFlow runs at 1.07 (0.91 to 1.23) times the built-in one's speed, and at 0.99
(0.72 to 1.48) with its own `step`, as the median and range of 15 updates.
"""

import statistics
import sys
import time

import tensorflow as tf
from stable_baselines import PPO2
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.policies import ActorCriticPolicy
from stable_baselines.common.vec_env import VecFrameStack

STEPS = 1024


def nature_cnn(images):
    for filters, kernel, stride in ((32, 8, 4), (64, 4, 2), (64, 3, 1)):
        images = tf.layers.conv2d(images, filters, kernel, stride, activation=tf.nn.relu)
    return tf.layers.dense(tf.layers.flatten(images), 512, tf.nn.relu)


class OwnPolicy(ActorCriticPolicy):
    def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=False):
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse=reuse, scale=True)
        with tf.variable_scope("model", reuse=reuse):
            features = nature_cnn(self.processed_obs)
            self._value_fn = tf.layers.dense(features, 1, name="vf")
            heads = self.pdtype.proba_distribution_from_latent(features, features, init_scale=0.01)
        self._proba_distribution, self._policy, self.q_value = heads
        self._setup_init()

    def step(self, obs, state=None, mask=None, deterministic=False):
        actions, values, neglogp = self.sess.run([self.action, self.value_flat, self.neglogp], {self.obs_ph: obs})
        return actions, values, None, neglogp

    def value(self, obs, state=None, mask=None):
        return self.sess.run(self.value_flat, {self.obs_ph: obs})


CASES = {
    "stock": ("CnnPolicy", None),
    "cnn_extractor": ("CnnPolicy", {"cnn_extractor": nature_cnn}),
    "policy class": (OwnPolicy, None),
}


def warm_model(policy, policy_kwargs):
    env = VecFrameStack(make_atari_env("BreakoutNoFrameskip-v4", 8, seed=0), 4)
    return PPO2(policy, env, policy_kwargs=policy_kwargs, seed=0).learn(STEPS)


def speed(model):
    start = time.perf_counter()
    model.learn(STEPS)
    return STEPS / (time.perf_counter() - start)


if __name__ == "__main__":
    models = {name: warm_model(*case) for name, case in CASES.items()}
    # The models take turns after each update, so that a drift in the machine's speed meets them all.
    count = int(sys.argv[1]) if sys.argv[1:] else 15
    rounds = [{name: speed(model) for name, model in models.items()} for _ in range(count)]
    for name in CASES:
        ratios = [speeds[name] / speeds["stock"] for speeds in rounds]
        rate = statistics.median(speeds[name] for speeds in rounds)
        print(f"{name}: {rate:.0f} steps/s, {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")
