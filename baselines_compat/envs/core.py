"""`Env` and the wrapper bases."""

from __future__ import annotations

from typing import Any

from baselines_compat.envs.error import Error

Step = tuple[Any, Any, bool, dict[str, Any]]
TRUNCATED = "TimeLimit.truncated"
CUTS_RETURN = "end-of-life"  # In an info: learn as if the episode ended here, though it goes on.
_HOOKS = ("step", "reset", "seed", "render", "close", "observation", "reward", "action")


def _calling(name: str) -> Any:
    return lambda self, *args, **kwargs: getattr(self, name)(*args, **kwargs)


class Env:
    """An environment. Subclasses set the two spaces, and define `step` and `reset`."""

    metadata: dict[str, Any] = {"render.modes": []}
    reward_range: tuple[float, float] = (-float("inf"), float("inf"))
    spec: Any = None
    action_space: Any = None
    observation_space: Any = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # The earliest envs defined `_step` and the like, for `step` to call.
        super().__init_subclass__(**kwargs)
        for name in _HOOKS:
            if callable(vars(cls).get(f"_{name}")) and getattr(getattr(cls, name, None), "__module__", "") == __name__:
                setattr(cls, name, _calling(f"_{name}"))

    def step(self, action: Any) -> Step:
        """Act once. Returns the observation, the reward, whether the episode is over, and an info dict."""
        raise NotImplementedError(f"{type(self).__name__} does not define step()")

    def reset(self) -> Any:
        """Start an episode, and return its first observation."""
        raise NotImplementedError(f"{type(self).__name__} does not define reset()")

    def render(self, mode: str = "human") -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define render()")

    def seed(self, seed: int | None = None) -> Any:
        """Seed the env's random streams, and return the list of seeds used."""

    def close(self) -> None:
        pass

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


class _Inherited:
    """An attribute that a wrapper reads from its env until it is given its own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, wrapper: Any, owner: type | None = None) -> Any:
        return getattr(Env if wrapper is None else wrapper.env, self.name, getattr(Env, self.name))


class Wrapper(Env):
    """An env that changes another. Public attributes that it lacks are read from the inner env."""

    metadata: Any = _Inherited()
    reward_range: Any = _Inherited()
    spec: Any = _Inherited()
    action_space: Any = _Inherited()
    observation_space: Any = _Inherited()

    def __init__(self, env: Any) -> None:
        from baselines_compat.envs.from_gymnasium import as_old  # It builds on this module.

        self.env = as_old(env)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}. Try env.unwrapped.{name}.")
        return getattr(self.env, name)

    @classmethod
    def class_name(cls) -> str:
        return cls.__name__

    def step(self, action: Any) -> Step:
        return self.env.step(action)

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.env.reset(*args, **kwargs)

    def render(self, mode: str = "human", *args: Any, **kwargs: Any) -> Any:
        return self.env.render(mode, *args, **kwargs)

    def seed(self, seed: int | None = None) -> Any:
        return self.env.seed(seed)

    def close(self) -> None:
        return self.env.close()

    def compute_reward(self, achieved_goal: Any, desired_goal: Any, info: Any) -> Any:
        return self.env.compute_reward(achieved_goal, desired_goal, info)

    @property
    def unwrapped(self) -> Any:
        return getattr(self.env, "unwrapped", self.env)

    def __str__(self) -> str:
        return f"<{type(self).__name__}{self.env}>"

    def __repr__(self) -> str:
        return str(self)


class ObservationWrapper(Wrapper):
    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.observation(self.env.reset(*args, **kwargs))

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        return self.observation(observation), reward, done, info

    def observation(self, observation: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define observation()")


class RewardWrapper(Wrapper):
    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        return observation, self.reward(reward), done, info

    def reward(self, reward: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define reward()")


class ActionWrapper(Wrapper):
    def step(self, action: Any) -> Step:
        return self.env.step(self.action(action))

    def action(self, action: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define action()")

    def reverse_action(self, action: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define reverse_action()")
