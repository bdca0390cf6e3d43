"""The old graph helpers where the tensorflow extra is not installed."""

import baselines.common.tf_util as U
import numpy as np
import pytest
from baselines import deepq
from baselines.common import mpi_adam, mpi_adam_optimizer, mpi_running_mean_std, mpi_util
from stable_baselines.common import tf_util

from baselines_compat.legacy.tensorflow import api

pytestmark = pytest.mark.skipif(api.is_installed(), reason="the tensorflow extra is installed")


def test_sessions_are_harmless():
    for session in (U.make_session(num_cpu=1), U.single_threaded_session(), U.get_session(), tf_util.make_session(2)):
        with session:
            U.initialize()
            with pytest.raises(NotImplementedError, match="tensorflow"):
                session.run([])
    assert U.in_session(abs)(-1) == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda: U.function([], []),
        lambda: U.flatgrad(None, []),
        lambda: U.GetFlat([]),
        lambda: mpi_adam.MpiAdam([]),
        lambda: mpi_adam_optimizer.MpiAdamOptimizer(None),
        lambda: mpi_running_mean_std.RunningMeanStd(),
        lambda: mpi_util.sync_from_root(U.get_session(), []),
        lambda: deepq.build_train(None, None, 2, None),
    ],
)
def test_a_graphs_helper_names_the_extra(use):
    with pytest.raises(NotImplementedError, match=r"baselines-compat\[tensorflow\]"):
        use()


def test_episode_rewards_are_logged():
    class Writer(list):
        def add_summary(self, summary, step):
            self.append((summary.value[0].simple_value, step))

    writer = Writer()
    left = tf_util.total_episode_reward_logger(np.array([10.0]), [[1, 2, 4]], [[False, True, False]], writer, 100)
    assert (writer, left.tolist()) == ([(11, 101)], [6])
