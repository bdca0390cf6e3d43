"""Single envs' values gathered into arrays, for any nesting of Dict and Tuple spaces."""

import copy
import itertools
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs.core import Env
from baselines_compat.envs.from_gymnasium import has_info
from baselines_compat.envs.spaces import Space, parts_of
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

FILES_PER_ENV = 4  # A monitor's, and some of its own.


class WrongActions(ValueError, IndexError, TypeError, AssertionError):
    """Not an action for each env. Which of these the old libraries raised depended on the library and the value."""


def reset(env: Env) -> Any:
    """One env's part of a vector reset."""
    if has_info(observation := env.reset(), env.observation_space):
        raise UserError(
            f"{env}.reset() returns an observation and an info, as gymnasium's envs do, but its class is an old one. "
            "Derive it from gymnasium.Env."
        )
    return observation


def step_and_reset(env: Env, action: Any) -> tuple[Any, Any, Any, dict[str, Any]]:
    """One env's part of a vector step."""
    observation, reward, done, info = env.step(action)
    if done:
        # An env may reuse its observation and its info, which reset() would then overwrite.
        info = copy.copy(info) if isinstance(info, dict) else {**info}
        info["terminal_observation"] = copy.deepcopy(observation)
        observation = env.reset()
    return observation, reward, done, info


def leaf_spaces(space: Space) -> list[Any]:
    parts = parts_of(space)
    return [space] if parts is None else [leaf for part in parts.values() for leaf in leaf_spaces(part)]


def stack(space: Space | None, values: Sequence[Any]) -> list[np.ndarray]:
    """An array for each of the space's leaves, with a row for each value."""
    if (parts := parts_of(space)) is not None:
        return [leaf for key, part in parts.items() for leaf in stack(part, [value[key] for value in values])]
    try:
        return [np.array(values)]
    except ValueError:  # The values differ in shape.
        return [np.fromiter(values, object, len(values))]


def nest(space: Any, leaves: Iterator[np.ndarray]) -> Any:
    """The arrays from `stack` in the space's own structure."""
    if (parts := parts_of(space)) is None:
        return next(leaves)
    nested = OrderedDict((key, nest(part, leaves)) for key, part in parts.items())
    return nested if isinstance(space.spaces, Mapping) else tuple(nested.values())


def column(values: Sequence[Any], dtype: Any) -> np.ndarray:
    """One number for each env, though some come as arrays of one."""
    try:
        return np.array(values, dtype).reshape(len(values))
    except ValueError:
        return np.array([np.asarray(value).item() for value in values], dtype)


def rewards_of(values: Sequence[Any]) -> np.ndarray:
    """A column, or a row for each env where a reward has several parts."""
    try:
        return column(values, np.float64)
    except ValueError:
        return np.array(values, np.float64)


def per_env(space: Any, actions: Any, count: int) -> Any:
    """Actions as a sequence with an entry for each env."""
    if isinstance(actions, Mapping):
        if parts_of(space) is None:
            return [actions[index] for index in range(count)]
        parts = {key: per_env(space[key], part, count) for key, part in actions.items()}
        return [{key: part[i] for key, part in parts.items()} for i in range(count)]
    if hasattr(actions, "__array__"):
        actions = np.asarray(actions)
    elif isinstance(actions, Iterator):
        actions = list(itertools.islice(actions, count))
    given = len(actions) if getattr(actions, "shape", hasattr(actions, "__len__")) else None
    if given == count:
        return actions
    shape = getattr(space, "shape", None)
    if count == 1 and (given is None or (shape and np.shape(actions) == shape)):
        return [actions]
    # A recurrent model answers for as many envs as it was trained on, and scripts pass all of that on.
    if given and given > count and shape is not None and np.shape(actions[0]) == shape:
        say_once(f"step() got {given} actions for {count} envs, and uses only the first {count}.")
        return actions[:count]
    raise WrongActions(f"{count} envs need {count} actions, not {1 if given is None else given}.")
