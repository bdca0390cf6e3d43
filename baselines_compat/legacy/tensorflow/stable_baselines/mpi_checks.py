"""What `mpirun python -m` runs for stable-baselines' MPI modules: a check that the ranks work together."""

import numpy as np

from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.mpi_adam import MpiAdam
from baselines_compat.legacy.tensorflow.running_stats import RunningMeanStd
from baselines_compat.legacy.tensorflow.sessions import in_session, initialize
from baselines_compat.legacy.tensorflow.variables import flatgrad
from baselines_compat.parallel import world

_LEARNING_RATE = 0.1


def _all_ranks_batches() -> np.ndarray:
    return np.random.default_rng(0).normal(size=(world.current().size, 8, 3)).astype(np.float32)


@in_session
def check_adam() -> None:
    """`MpiAdam` on each rank's batch must follow TensorFlow's Adam on all of them."""
    batches = _all_ranks_batches()
    shared, alone = tf.Variable(tf.ones(3)), tf.Variable(tf.ones(3))
    gradient = flatgrad(tf.reduce_mean(tf.square(shared - batches[world.current().rank])), [shared])
    step = tf.train.AdamOptimizer(_LEARNING_RATE).minimize(tf.reduce_mean(tf.square(alone - batches)))
    adam = MpiAdam([shared])
    initialize()
    for _ in range(10):
        adam.update(gradient.eval(), _LEARNING_RATE)
        step.run()
    np.testing.assert_allclose(shared.eval(), alone.eval(), atol=1e-5)
    print(f"MpiAdam on {len(batches)} ranks agrees with Adam on one.")


@in_session
def check_statistics() -> None:
    batches = _all_ranks_batches()
    statistics = RunningMeanStd(epsilon=0, shape=batches.shape[2:])
    initialize()
    statistics.update(batches[world.current().rank])
    np.testing.assert_allclose(statistics.mean.eval(), batches.mean(axis=(0, 1)), atol=1e-5)
    np.testing.assert_allclose(statistics.std.eval(), batches.std(axis=(0, 1)), atol=1e-5)
    print(f"RunningMeanStd on {len(batches)} ranks agrees with numpy.")
