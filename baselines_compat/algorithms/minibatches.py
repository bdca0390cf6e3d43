"""Ways to deal a segment's samples out. Each gives a row of sample numbers for each minibatch of each epoch."""

import numpy as np

from baselines_compat.support.errors import UserError


def check_equal_shares(steps: int, minibatches: int) -> None:
    if steps % minibatches:
        raise UserError(
            f"--n-steps {steps} is no multiple of --nminibatches {minibatches}, "
            "and each minibatch takes an equal share from every env."
        )


def equal_shares(streams: list[np.random.Generator], steps: int, epochs: int, minibatches: int) -> np.ndarray:
    """Each minibatch takes as much from every env, so it does not matter which rank holds one."""
    in_order = np.tile(np.arange(steps), (epochs, 1))
    samples = [stream.permuted(in_order, axis=1) * len(streams) + env for env, stream in enumerate(streams)]
    return np.stack(samples, axis=-1).reshape(epochs * minibatches, -1)


def shuffled(stream: np.random.Generator, samples: int, epochs: int, size: int) -> np.ndarray:
    """All samples are shuffled together, as in the old libraries. What does not fill a minibatch is left out."""
    orders = stream.permuted(np.tile(np.arange(samples), (epochs, 1)), axis=1)
    return orders[:, : samples // size * size].reshape(-1, size)


def whole_envs(stream: np.random.Generator, steps: int, envs: int, epochs: int, size: int) -> np.ndarray:
    """For an LSTM, each minibatch has all the steps of some envs, in order."""
    chosen = shuffled(stream, envs, epochs, size // steps)
    return (chosen[:, None, :] + envs * np.arange(steps)[:, None]).reshape(-1, size)
