"""Today's envs behind the old API. That covers gymnasium's, and those of a real gym 0.26."""

import inspect
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from baselines_compat.envs import display, seeding, spaces
from baselines_compat.envs.core import TRUNCATED, Env, Step
from baselines_compat.support.notices import say_once


def _is_of_today(env: Any) -> bool:
    """Whether it derives from the `Env` of gymnasium, or of a real gym 0.26."""
    bases = {cls.__module__ for cls in type(env).__mro__ if cls.__name__ == "Env"}
    if Env.__module__ in bases:  # It is an adapter already.
        return False
    return "gymnasium.core" in bases or ("gym.core" in bases and sys.modules["gym"].__version__.startswith("0.26"))


def _parameters(method: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(method).parameters
    except (TypeError, ValueError):
        return {}


def as_old(env: Any) -> Any:
    """`env` itself, unless it may have today's API. The adapter then goes by what the env returns."""
    bare = getattr(env, "unwrapped", env)
    parameters = _parameters(getattr(bare, "reset", None))
    takes_todays_arguments = "seed" in parameters and "options" in parameters and "return_info" not in parameters
    return FromGymnasium(env) if _is_of_today(env) or takes_todays_arguments else env


def has_info(result: Any, space: Any) -> bool:
    """Whether a reset has returned today's pair, and not just an observation."""
    is_pair = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
    return is_pair and not (spaces.kind_of(space) == "Tuple" and space.contains(result))


def old_space(space: Any) -> Any:
    if isinstance(space, spaces.Space) or np.any(getattr(space, "start", 0)):
        return space
    converted = spaces.convert(space, spaces, old_space)
    return space if converted is None else converted


class FromGymnasium(Env):
    """The adapter passes for the bare env: that env's attributes are read and assigned through it."""

    _STATE_KEYS = "_takes_seed observation_space action_space spec metadata _next_seed"
    _next_seed: Any
    _takes_seed = True
    _OWN = frozenset(("metadata", "spec", "action_space", "observation_space", "reward_range"))

    def __init__(self, env: Any) -> None:
        vars(self).update(_inner=env, _bare=getattr(env, "unwrapped", env), _next_seed=None)
        parameters = _parameters(env.reset).values()
        if not any(each.name == "seed" or each.kind is each.VAR_KEYWORD for each in parameters):
            self._takes_seed = False
        if type(env).__module__.startswith("gym."):  # A real gym's env checker needs a name that numpy 2 dropped.
            vars(np).setdefault("bool8", np.bool_)
        self.observation_space, self.action_space = old_space(env.observation_space), old_space(env.action_space)
        self.spec = getattr(env, "spec", None)
        metadata = getattr(env, "metadata", {})
        self.metadata = metadata | {
            "render.modes": list(metadata.get("render_modes", metadata.get("render.modes", [])))
        }
        if "render_fps" in metadata:
            self.metadata["video.frames_per_second"] = metadata["render_fps"]

    def __getattr__(self, name: str) -> Any:
        if "_inner" not in vars(self) or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._inner if hasattr(self._inner, name) else self._bare, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._OWN and name not in vars(self) and hasattr(vars(self).get("_bare"), name):
            setattr(self._bare, name, value)
        else:
            super().__setattr__(name, value)

    def seed(self, seed: int | None = None) -> list[int]:
        """Takes effect at the next reset, and at once in an env that may be seeded only in the old way."""
        self._next_seed = seeding.create_seed(seed, max_bytes=4 if seed is None else 8)
        if hasattr(self._bare, "seed") and not (_is_of_today(self._bare) and self._takes_seed):
            self._bare.seed(self._next_seed)
        return [self._next_seed]

    def reset(self, **kwargs: Any) -> Any:
        if (seed := self._next_seed) is not None:
            self._next_seed = None
        result = self._inner.reset(**{"seed": seed} | kwargs if self._takes_seed else kwargs)
        return self._observe(result[0] if has_info(result, self.observation_space) else result)

    def step(self, action: Any) -> Step:
        if type(action).__name__ == "Tensor" and not action.ndim:  # Before torch 0.4, an element was a number.
            action = action.item()
        result = self._inner.step(action)
        if len(result) == 4:
            return result
        observation, reward, terminated, truncated, info = result
        if truncated:
            info = {**info, TRUNCATED: not terminated}
        return self._observe(observation), reward, bool(terminated or truncated), info

    def _observe(self, observation: Any) -> Any:
        return observation

    def render(self, mode: str = "human", **options: Any) -> Any:
        if options.get("close"):  # Before gym 0.9.6, that closed the window.
            return None
        if ignored := [name for name in options if name != "close"]:
            say_once(f"render() does not use {' or '.join(ignored)}. An env that offers this takes it in gym.make().")
        if mode == "human":  # It is the default, so a `render_mode` that the env was made with comes first.
            mode = getattr(self._bare, "render_mode", None) or mode
        if mode != "human":
            return self._render_as(mode)
        if "ansi" in self.metadata["render.modes"]:
            return print(self._render_as("ansi"), end="")
        return display.show(lambda: self._render_as("rgb_array"))

    def _render_as(self, mode: str) -> Any:
        # Today's envs fix their mode when they are made, where old ones took it with each call.
        before, self._bare.render_mode = getattr(self._bare, "render_mode", None), mode
        try:
            return self._bare.render(mode) if "mode" in _parameters(self._bare.render) else self._bare.render()
        finally:
            self._bare.render_mode = before

    def close(self) -> None:
        self._inner.close()
