"""The bases of wrappers."""

from typing import Any

from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.from_gymnasium import as_old


class _Inherited:
    """An attribute that a wrapper reads from its env until it is given its own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.default = name, getattr(Env, name)

    def __get__(self, wrapper: Any, owner: type | None = None) -> Any:
        return getattr(Env if wrapper is None else wrapper.env, self.name, self.default)


class Wrapper(Env):
    """An env that changes another. Public attributes that it lacks are read from the inner env."""

    metadata: Any = _Inherited()
    reward_range: Any = _Inherited()
    spec: Any = _Inherited()
    action_space: Any = _Inherited()
    observation_space: Any = _Inherited()

    def __init__(self, env: Any) -> None:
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
