"""PPO2 on Breakout with a CNN written in TensorFlow, beside the stock one."""

from benchmarks import work
from benchmarks.measure import ROOT, Process
from benchmarks.table import Row, Table

PYTHON = (ROOT / ".venv/with-tensorflow/bin/python", "-m", "baselines_compat")  # `scripts/setup.sh` makes it.


def learn(case: str) -> None:
    import tensorflow as tf
    from stable_baselines import PPO2
    from stable_baselines.common.cmd_util import make_atari_env
    from stable_baselines.common.policies import ActorCriticPolicy
    from stable_baselines.common.vec_env import VecFrameStack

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

    env = VecFrameStack(make_atari_env(work.BREAKOUT, work.ENVS, seed=0), 4)
    own = {"cnn_extractor": nature_cnn} if case == "cnn_extractor" else None
    work.learning(
        PPO2(OwnPolicy if case == "policy class" else "CnnPolicy", env, policy_kwargs=own, seed=0), 1024, 1024
    )


def tables():
    stock = Process(PYTHON, learn, ("stock",))
    rows = [Row(case, Process(PYTHON, learn, (case,)), stock) for case in ("cnn_extractor", "policy class")]
    yield Table("A Nature CNN in TensorFlow", "The stock one", rows, rounds=15)
