"""Ids from other registries: gymnasium's, with the suites that shimmy adds to it, and a real gym's."""

import functools
import importlib
import os
import sys
from typing import Any

from baselines_compat.envs import display
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.suites.revived import import_quietly

_ROBOTICS = ("Fetch", "Hand", "Adroit", "PointMaze", "AntMaze", "Franka")


def _registries(env_id: str) -> dict[str, Any]:
    import gymnasium

    if env_id not in gymnasium.registry:
        if env_id.startswith("dm_control/"):
            importlib.import_module("baselines_compat.envs.suites.mujoco_py")  # It finds a way to draw.
            if not display.available():
                os.environ.setdefault("MUJOCO_GL", "off")
            import_quietly("dm_control.suite", "dm-control")
        if "/" in env_id:
            importlib.import_module("shimmy")
        elif env_id.startswith(_ROBOTICS):
            import_quietly("gymnasium_robotics", "robotics")
    real_gym = getattr(sys.modules.get("gym.envs.registration"), "registry", None)
    return {"gymnasium": gymnasium.registry} | ({"gym": real_gym} if isinstance(real_gym, dict) else {})


def ids() -> list[str]:
    return [id for registry in _registries("").values() for id in registry]


def row(env_id: str) -> dict[str, Any] | None:
    """The arguments of `register` for an id that another registry has."""
    for library, registry in _registries(env_id).items():
        if (spec := registry.get(env_id)) is not None:
            copied = ("max_episode_steps", "reward_threshold", "nondeterministic")
            make = functools.partial(_make, library, spec)
            return {"id": env_id, "entry_point": make} | {name: getattr(spec, name) for name in copied}
    return None


def _make(library: str, spec: Any, **kwargs: object) -> Any:
    _registries(spec.id)  # In a worker, this loads what the entry point needs.
    # The time limit is ours, so that `env.env` is the env without it, as scripts expect.
    limit = {"max_episode_steps": -1} if library == "gymnasium" else {}
    return as_old(importlib.import_module(library).make(spec, disable_env_checker=True, **limit, **kwargs))
