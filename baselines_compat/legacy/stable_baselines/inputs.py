"""The observations, masks and actions that a script passes to a model's methods."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.envs import checks
from baselines_compat.envs.spaces import Space, classes_of, kind_of
from baselines_compat.experience.segment import observation_dtype
from baselines_compat.support.errors import FailedCheck, NotFound, UserError
from baselines_compat.support.notices import say_once

LOGP_NEEDS_ACTIONS = "action_probability() takes logp only with actions. Pass those, or leave logp out."


def note_action_mask(mask: Any, batch: np.ndarray) -> None:
    if mask is not None and np.size(mask) not in (1, len(batch)):
        say_once("predict()'s mask marks the episodes that start, for an LSTM. It does not mask actions.")


def as_batch(observation: ArrayLike, space: Space) -> tuple[np.ndarray, bool]:
    """The observations as a batch, and whether they came as one."""
    if space is None:
        raise UserError("The model has no spaces yet. Give it an env, or load a saved one.")
    if isinstance(observation, tuple) and observation and isinstance(observation[-1], dict):
        raise UserError("That is the observation and the info from gymnasium's reset(). Pass the observation alone.")
    if isinstance(observation, dict):
        raise UserError(f"The observation is a dict, but the model takes {space}. Wrap the env as it was in training.")
    observation = np.asarray(observation)
    batched = observation.shape != space.shape
    if batched and not (observation.ndim and observation.shape[1:] == space.shape):
        raise UserError(f"The observation has shape {observation.shape}. It needs {space.shape}, or a batch of those.")
    batch = observation if batched else observation[None]
    if (dtype := observation_dtype(space)).kind != "f":
        try:
            batch = checks.fitted(batch, space.shape, dtype)
        except checks.BadValue as error:
            raise UserError(f"The model was given {error.problem}.") from None
    return batch, batched


def as_rows(observations: ArrayLike, space: Space) -> np.ndarray:
    """A batch, from observations that may be flattened or have spare axes. No row is cut across two of them."""
    given, size = np.asarray(observations), math.prod(space.shape)
    if size > 1 and size not in np.cumprod(given.shape[::-1]):
        raise UserError(f"The observations have shape {given.shape}. They need to be a batch of {space.shape}.")
    return given.reshape(-1, *space.shape)


def action_rows(actions: ArrayLike, count: int, space: Space) -> np.ndarray:
    """A row for each of `count` actions, whose probabilities are wanted. One action of a Box stands for all."""
    given = np.asarray(actions)
    if kind_of(space) == "Box" and given.size == math.prod(space.shape):
        return np.tile(given.reshape(1, -1), (count, 1))
    if given.size != count * math.prod(space.shape):
        raise FailedCheck(f"{count} observations need actions of shape {(count, *space.shape)}, not {given.shape}.")
    rows = given.reshape(count, -1)
    classes = classes_of(space)
    if classes is not None and ((rows < 0) | (rows >= np.ravel(classes))).any():
        raise NotFound(f"The actions {given.tolist()!s:.100} are not all in {space}.")
    return rows
