"""Ways to deal a rollout's samples out. Each gives a row of sample numbers for each minibatch of each epoch."""

import numpy as np

from baselines_compat.agents.on_policy.rollout import Rollout
from baselines_compat.agents.on_policy.streams import MINIBATCHES, Streams


def equal_shares(rollout: Rollout, streams: Streams, epochs: int, size: int) -> np.ndarray:
    """Each minibatch takes as much from every env, so it does not matter which rank holds one."""
    steps, envs = rollout.rewards.shape
    in_order = np.tile(np.arange(steps), (epochs, 1))
    shuffled = [
        stream.permuted(in_order, axis=1) * envs + env
        for env, stream in enumerate(streams.per_env(MINIBATCHES, rollout.number))
    ]
    return np.stack(shuffled, axis=-1).reshape(-1, size)


def _shuffle(rollout: Rollout, streams: Streams, epochs: int, count: int, size: int) -> np.ndarray:
    stream = streams.per_env(MINIBATCHES, rollout.number)[0]
    return stream.permuted(np.tile(np.arange(count), (epochs, 1)), axis=1)[:, : count // size * size].reshape(-1, size)


def shuffled(rollout: Rollout, streams: Streams, epochs: int, size: int) -> np.ndarray:
    """The whole batch is shuffled, or for an LSTM whole envs. What does not fill a minibatch is left out."""
    steps, envs = rollout.rewards.shape
    if rollout.recall is None:
        return _shuffle(rollout, streams, epochs, steps * envs, size)
    chosen = _shuffle(rollout, streams, epochs, envs, size // steps)
    return (chosen[:, None, :] + envs * np.arange(steps)[:, None]).reshape(-1, size)
