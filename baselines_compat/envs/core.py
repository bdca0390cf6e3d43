"""`Env`, the base of every env and wrapper."""

from __future__ import annotations

from typing import Any

from baselines_compat.envs import early_hooks
from baselines_compat.envs.error import Error

Step = tuple[Any, Any, bool, dict[str, Any]]
TRUNCATED = "TimeLimit.truncated"
CUTS_RETURN = "end-of-life"  # In an info: learn as if the episode ended here, though it goes on.


class Env:
    """An environment. Subclasses set the two spaces, and define `step` and `reset`."""

    metadata: dict[str, Any] = {"render.modes": []}
    reward_range: tuple[float, float] = (-float("inf"), float("inf"))
    spec: Any = None
    action_space: Any = None
    observation_space: Any = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        early_hooks.connect(cls)

    def step(self, action: Any) -> Step:
        """Act once. Returns the observation, the reward, whether the episode is over, and an info dict."""
        raise NotImplementedError(f"{type(self).__name__} does not define step()")

    def reset(self) -> Any:
        """Start an episode, and return its first observation."""
        raise NotImplementedError(f"{type(self).__name__} does not define reset()")

    def render(self, mode: str = "human") -> Any:
        """Show the env, or with `rgb_array` return its picture."""
        raise NotImplementedError(f"{type(self).__name__} does not define render()")

    def seed(self, seed: int | None = None) -> Any:
        """Seed the env's random streams, and return the list of seeds used."""

    def close(self) -> None:
        """Free whatever the env holds."""

    @property
    def unwrapped(self) -> Any:
        return self

    def __str__(self) -> str:
        name = type(self).__name__
        return f"<{name} instance>" if self.spec is None else f"<{name}<{self.spec.id}>>"

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class GoalEnv(Env):
    """An env whose observations hold `observation`, `achieved_goal` and `desired_goal`."""

    def reset(self) -> Any:
        parts = getattr(self.observation_space, "spaces", {})
        for key in ("observation", "achieved_goal", "desired_goal"):
            if key not in parts:
                raise Error(f"A GoalEnv needs a Dict observation space with the key {key!r}.")

    def compute_reward(self, achieved_goal: Any, desired_goal: Any, info: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define compute_reward()")
