"""Env ids, and how each is made."""

from __future__ import annotations

import copy
import difflib
import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from baselines_compat.envs import atari_ids
from baselines_compat.envs.error import Error, UnregisteredEnv
from baselines_compat.envs.time_limit import TimeLimit


def load(name: str) -> Any:
    """The object that `"package.module:attribute"` names."""
    module, _, attribute = name.partition(":")
    return functools.reduce(getattr, attribute.split("."), importlib.import_module(module))


@dataclass
class EnvSpec:
    id: str
    entry_point: str | Callable[..., Any] | None = None
    reward_threshold: float | None = None
    kwargs: dict[str, Any] = field(default_factory=dict)
    nondeterministic: bool = False
    max_episode_steps: int | None = None

    def make(self, **kwargs: Any) -> Any:
        """The bare env, with no time limit."""
        if self.entry_point is None:
            raise Error(f"{self.id} has no entry point.")
        create = load(self.entry_point) if isinstance(self.entry_point, str) else self.entry_point
        made = copy.copy(self)
        made.kwargs = self.kwargs | kwargs
        env = create(**made.kwargs)
        env.unwrapped.spec = made
        return env


class EnvRegistry:
    @functools.cached_property
    def env_specs(self) -> dict[str, EnvSpec]:
        return {row["id"]: EnvSpec(**row) for row in atari_ids.rows()}

    def register(self, id: str, **kwargs: Any) -> None:
        self.env_specs[id] = EnvSpec(id, **kwargs)

    def spec(self, path: str) -> EnvSpec:
        if path not in self.env_specs:
            nearest = difflib.get_close_matches(path, self.env_specs, n=1)
            raise UnregisteredEnv(f"There is no env {path!r}." + "".join(f" Did you mean {id}?" for id in nearest))
        return self.env_specs[path]

    def make(self, path: str, **kwargs: Any) -> Any:
        env = self.spec(path).make(**kwargs)
        return env if env.spec.max_episode_steps is None else TimeLimit(env)


registry = EnvRegistry()


def register(id: str, **kwargs: Any) -> None:
    registry.register(id, **kwargs)


def spec(id: str) -> EnvSpec:
    return registry.spec(id)


def make(id: str, **kwargs: Any) -> Any:
    return registry.make(id, **kwargs)
