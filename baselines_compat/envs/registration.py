"""Env ids, and how each is made."""

from __future__ import annotations

import copy
import difflib
import functools
import importlib
import itertools
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from baselines_compat.envs import atari_ids, old_ids, other_registries
from baselines_compat.envs.error import DeprecatedEnv, Error, UnregisteredEnv
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.support import notices

_LIMIT_TAG = "wrapper_config.TimeLimit.max_episode_steps"


def load(name: str) -> Any:
    """The object that `"package.module:attribute"` names."""
    module, _, attribute = name.partition(":")
    return functools.reduce(getattr, attribute.split("."), importlib.import_module(module))


def _is_env_class(found: Any) -> bool:
    return isinstance(found, type) and hasattr(found, "step") and hasattr(found, "reset")


def portable(spec: Any) -> Any:
    """A copy of our spec or gymnasium's for a worker, which cannot import the script to find an entry point in it."""
    spec = copy.copy(spec)
    if isinstance(spec.entry_point, str) and spec.entry_point.startswith("__main__:"):
        spec.entry_point = load(spec.entry_point)
    return spec


class EnvSpec:
    """`difference` says how the env departs from the one that old gym had under this id."""

    def __init__(
        self,
        id: str,
        entry_point: str | Callable[..., Any] | None = None,
        reward_threshold: float | None = None,
        kwargs: dict[str, Any] | None = None,
        nondeterministic: bool = False,
        tags: dict[str, Any] | None = None,
        max_episode_steps: int | None = None,
        *,
        timestep_limit: int | None = None,
        difference: str | None = None,
        trials: int = 100,
        local_only: bool = False,
        order_enforce: bool = True,
    ) -> None:
        self.id, self.entry_point, self.kwargs = id, entry_point, dict(kwargs or {})
        self.reward_threshold, self.nondeterministic, self.trials = reward_threshold, nondeterministic, trials
        self.difference, self.tags = difference, dict(tags or {})
        self.max_episode_steps = max_episode_steps or timestep_limit or self.tags.get(_LIMIT_TAG)
        if self.max_episode_steps:
            self.tags[_LIMIT_TAG] = self.max_episode_steps

    # Other releases' names for the same things.
    _entry_point = property(lambda self: self.entry_point)
    _kwargs = property(lambda self: self.kwargs)
    _env_name = property(lambda self: re.sub(r"-v\d+$", "", self.id))
    timestep_limit = property(
        lambda self: self.max_episode_steps, lambda self, steps: setattr(self, "max_episode_steps", steps)
    )

    def make(self, **kwargs: object) -> Any:
        """The bare env, with no time limit."""
        if self.entry_point is None:
            raise Error(f"{self.id} has no entry point.")
        create = load(self.entry_point) if isinstance(self.entry_point, str) else self.entry_point
        made = copy.copy(self)
        made.kwargs = self.kwargs | kwargs
        env = as_old(create(**made.kwargs))
        getattr(env, "unwrapped", env).spec = made
        if self.difference:
            notices.say_once(f"{self.id} {self.difference}")
        return env

    def make_limited(self, **kwargs: object) -> Any:
        env = self.make(**kwargs)
        # The last releases wrapped every env, and scripts for the ALE/ ids peel that layer off with `.env`.
        wrapped = self.max_episode_steps or self.id.startswith("ALE/")
        return TimeLimit(env, self.max_episode_steps) if wrapped else env

    def __repr__(self) -> str:
        return f"EnvSpec({self.id})"


class EnvRegistry:
    def __init__(self) -> None:
        self.added: dict[str, EnvSpec] = {}
        # In a worker: ways to get the specs that its parent added, tried only when one is asked for.
        self.inherited: dict[str, Callable[[], EnvSpec]] = {}

    @functools.cached_property
    def env_specs(self) -> dict[str, EnvSpec]:
        # The old ids come last, and so win: ale-py has a cartridge called Blackjack, which old gym lacked.
        return {row["id"]: EnvSpec(**row) for row in itertools.chain(atari_ids.rows(), old_ids.rows())}

    def all(self) -> Iterable[EnvSpec]:
        return self.env_specs.values()

    def register(self, id: str, **kwargs: Any) -> None:
        self.env_specs[id] = self.added[id] = EnvSpec(id, **kwargs)

    def spec(self, path: str) -> EnvSpec:
        """The spec of `Id-v0`, or of `package:Id-v0` or `package.module:Class` once that is imported."""
        module, _, env_id = path.rpartition(":")
        if module:
            try:
                importlib.import_module(module)
            except ModuleNotFoundError as error:
                raise UnregisteredEnv(f"{path} needs the module {error.name}, which is not installed.") from error
        if env_id in self.inherited:
            self.env_specs[env_id] = self.inherited.pop(env_id)()
        if env_id in self.env_specs:
            return self.env_specs[env_id]
        # gym raised Atari's version from 3 to 4 for a new emulator, and left the settings as they were.
        later = self.env_specs.get(re.sub("-v3$", "-v4", env_id))
        if later and later.entry_point == atari_ids.ENTRY_POINT:
            notices.say_once(f"{env_id} runs as {later.id}, which has the same settings on a later emulator.")
            return later
        if env_id in old_ids.GONE:
            raise DeprecatedEnv(f"{env_id} was dropped from gym, and has no successor.")
        # gymnasium's ids need no version, and so may be a class's name.
        if (
            module
            and _is_env_class(getattr(sys.modules[module], env_id, None))
            and env_id not in other_registries.ids()
        ):
            return EnvSpec(path, path)
        if row := other_registries.row(env_id):
            return EnvSpec(**row)
        if module and env_id.isidentifier():
            raise UnregisteredEnv(f"There is no env {env_id!r}, and {module} has no such class with step and reset.")
        nearest = difflib.get_close_matches(env_id, [*self.env_specs, *other_registries.ids()], n=1)
        raise UnregisteredEnv(f"There is no env {env_id!r}." + "".join(f" Did you mean {id}?" for id in nearest))

    def make(self, path: str, **kwargs: object) -> Any:
        return self.spec(path).make_limited(**kwargs)


registry = EnvRegistry()


def register(id: str, **kwargs: object) -> None:
    """Add an id, with the arguments of `EnvSpec`. `local_only` and `order_enforce` have no effect."""
    registry.register(id, **kwargs)


def spec(id: str) -> EnvSpec:
    return registry.spec(id)


def make(id: str, **kwargs: object) -> Any:
    """The env of an old gym id, a gymnasium id or one of your own, with the old API. `kwargs` go to its class.

    That includes shimmy's ids, such as `dm_control/...`.
    """
    return registry.make(id, **kwargs)
