"""stable-baselines' schedules, arithmetic, buffers and noise."""
import numpy as np
from stable_baselines import results_plotter
from stable_baselines.common import math_util, schedules
from stable_baselines.common.buffers import PrioritizedReplayBuffer, ReplayBuffer
from stable_baselines.common.mpi_moments import mpi_moments
from stable_baselines.common.noise import NormalActionNoise, OrnsteinUhlenbeckActionNoise
from stable_baselines.common.running_mean_std import RunningMeanStd
from stable_baselines.common.segment_tree import MinSegmentTree, SumSegmentTree
from stable_baselines.common.tile_images import tile_images


def show(name, *values):
    print(name, *("{:.4f}".format(round(x, 4) + 0.0) for value in values for x in np.ravel(value).astype(float)))


rng = np.random.RandomState(0)
for name in sorted(schedules.SCHEDULES):
    show(name, [schedules.Scheduler(2.0, 100, name).value_steps(step) for step in (0, 20, 30, 50, 80, 99)])
show("linear", [schedules.LinearSchedule(10, 0.1).value(step) for step in (0, 5, 20)])
show("piecewise", [schedules.PiecewiseSchedule([(0, 1), (4, 3)], outside_value=9).value(step) for step in (-1, 1, 4)])
rewards = rng.normal(size=5)
show("discount", math_util.discount(rewards, 0.9))
show("boundaries", math_util.discount_with_boundaries(rewards, np.array([1, 0, 0, 1, 0]), 0.9))
show("explained", math_util.explained_variance(rewards, rewards**3))
show("window", *results_plotter.window_func(np.arange(5), rewards, 3, np.mean))
show("moments", *mpi_moments(rng.normal(size=(6, 2))))
show("tiles", tile_images(np.arange(10).reshape(5, 1, 2, 1)))
statistics = RunningMeanStd(shape=(2,))
for _ in range(3):
    statistics.update(rng.normal(size=(4, 2)))
show("statistics", statistics.mean, statistics.var, statistics.count)

sums, least = SumSegmentTree(8), MinSegmentTree(8)
for index, value in enumerate(rng.uniform(size=6)):
    sums[index] = least[index] = value
show("trees", sums.sum(), sums.sum(1, 4), sums.sum(0, -1), least.min(2, 5), sums.find_prefixsum_idx(1.0))
for buffer in (ReplayBuffer(4), PrioritizedReplayBuffer(4, 0.5)):
    for step in range(6):
        buffer.add(np.full(2, step), step, 1.0, np.full(2, step + 1), False)
    show("buffer", len(buffer), buffer.is_full(), [row[1] for row in buffer.storage])
    print([part.shape for part in buffer.sample(3, beta=0.5)])

np.random.seed(1)
for noise in (NormalActionNoise(np.zeros(2), 0.5), OrnsteinUhlenbeckActionNoise(np.zeros(2), np.ones(2))):
    show("noise", noise(), noise())
