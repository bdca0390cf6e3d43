"""Refusing what an env gives, where learning from it would give wrong numbers in silence."""

from typing import Any, NoReturn

import numpy as np

from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once


class BadValue(UserError):
    """`env` counts the envs of one batch. Whoever knows their numbers and the step says so in `at`."""

    def __init__(self, env: int, problem: str, step: int | None = None) -> None:
        super().__init__(env, problem, step)
        self.env, self.problem, self.step = env, problem, step

    def __str__(self) -> str:
        when = "" if self.step is None else f", after {self.step:,} steps of training,"
        return f"Env {self.env}{when} gave {self.problem}."

    def at(self, first_env: int, step: int) -> "BadValue":
        return BadValue(first_env + self.env, self.problem, step)

    def given(self, actions: np.ndarray) -> "BadValue":
        """An env is not to blame for its answer to an action that is not finite."""
        if actions.dtype.kind != "f" or self.env >= len(actions) or np.isfinite(actions[self.env]).all():
            return self
        cause = f"The policy had given it the action {actions[self.env]}, so training has probably diverged"
        return BadValue(self.env, f"{self.problem}. {cause}", self.step)


def fitted(batch: Any, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Observations in their space's shape and type. Only axes of length 1 and a float's precision may change."""
    batch = np.asarray(batch)
    if batch.shape[1:] != shape or batch.dtype.kind not in "biuf":
        batch = np.array([_reshaped(env, row, shape) for env, row in enumerate(batch)])
    if batch.dtype == dtype or dtype.kind == "f":
        return batch.astype(dtype, copy=False)
    with np.errstate(invalid="ignore"):
        cast = batch.astype(dtype)
    if (is_same := cast == batch).all():
        return cast
    # A wrapper that turns pixels grey often leaves fractions, and the old stack dropped those.
    if dtype == np.uint8 and len(shape) > 1 and batch.min() >= 0 and 1 < batch.max() < 256:
        say_once("The env's pixels have fractions, which are dropped, since its space is of uint8.")
        return cast
    _refuse(batch, is_same, "an observation", f", which its space's {dtype} cannot hold. Correct the space's dtype")


def require_finite(batch: np.ndarray, what: str) -> None:
    # This runs at every step, and on a few numbers counting is much quicker than all().
    if batch.dtype.kind == "f" and np.count_nonzero(is_finite := np.isfinite(batch)) < batch.size:
        _refuse(batch, is_finite, what, "")


def require_finite_last(env: int, observation: np.ndarray) -> None:
    """Only for one that is learnt from. A simulator that diverges often ends with a NaN that nobody uses."""
    if observation.dtype.kind == "f" and not (is_finite := np.isfinite(observation)).all():
        raise BadValue(env, f"a last observation with the value {observation[~is_finite][0]}")


def _reshaped(env: int, observation: Any, shape: tuple[int, ...]) -> np.ndarray:
    try:
        array = np.array(observation.tolist() if getattr(observation, "dtype", None) == np.object_ else observation)
    except ValueError:
        raise BadValue(env, f"an observation with parts of unequal length: {observation!r:.100}") from None
    if array.dtype.kind not in "biuf":
        raise BadValue(env, f"an observation that is not made of numbers: {observation!r:.100}")
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        raise BadValue(env, f"an observation of shape {array.shape}, where its space has {shape}")
    return array.reshape(shape)


def _refuse(batch: np.ndarray, is_good: np.ndarray, what: str, reason: str) -> NoReturn:
    env, *index = np.argwhere(~is_good)[0].tolist()
    place = f" at {index}" if index else ""
    raise BadValue(env, f"{what} with the value {batch[env][tuple(index)]}{place}{reason}")
