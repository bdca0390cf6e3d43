"""Checkpoints for envs that cannot save themselves."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.envs import seeding
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.from_gymnasium import FromGymnasium, has_info
from baselines_compat.envs.independence import is_independent
from baselines_compat.envs.state import CannotRestore
from baselines_compat.envs.wrapper import Wrapper

MAX_STEPS = 100_000


class Replayable(Wrapper):
    """Seeds each episode by its number, and keeps its actions, so that it can be played again."""

    SAVES_ALL_AS = "Replayable"

    def __init__(self, env: Env, seed: int) -> None:
        super().__init__(env)
        self._seed, self._episode = seed, 0
        self._actions: list[Any] = []
        self._observation: Any = None
        self._streams: Any = contextlib.nullcontext if is_independent(env) else self._own_global_streams

    @contextlib.contextmanager
    def _own_global_streams(self) -> Iterator[None]:
        # Many home-made envs draw from the global streams, which the envs of one worker would share.
        outer_numpy, outer_python = np.random.get_bit_generator(), random.getstate()  # type: ignore[attr-defined]
        np.random.set_bit_generator(self._numpy)  # type: ignore[attr-defined]
        random.setstate(self._python)
        try:
            yield
        finally:
            self._python: tuple = random.getstate()
            np.random.set_bit_generator(outer_numpy)  # type: ignore[attr-defined]
            random.setstate(outer_python)

    def reset(self) -> Any:
        self._episode += 1
        return self._begin_episode()

    def _begin_episode(self) -> Any:
        seed = seeding.hash_seed(self._seed * 2**40 + self._episode, max_bytes=4) // 2
        if self._streams is not contextlib.nullcontext:
            self._numpy, self._python = np.random.MT19937(seed), random.Random(seed).getstate()
        self._actions = []
        with self._streams():
            self.env.seed(seed)
            self._observation = self.env.reset()
        if has_info(self._observation, self.observation_space) and not isinstance(self.unwrapped, FromGymnasium):
            self._adapt()
            return self._begin_episode()
        return self._observation

    def _adapt(self) -> None:
        """The env's class is an old one, but its first reset has shown that it was written for today's API."""
        holder: Any = self
        while isinstance(holder.env, Wrapper):
            holder = holder.env
        holder.env = FromGymnasium(holder.env)

    def step(self, action: Any) -> Step:
        if len(self._actions) <= MAX_STEPS:
            self._actions.append(np.array(action))
        with self._streams():
            self._observation, reward, done, info = self.env.step(action)
        return self._observation, reward, done, info

    def state_dict(self) -> dict[str, Any]:
        episode = {"episode": self._episode, "actions": np.array(self._actions)}
        return episode | {"observation": np.array(self._observation)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        is_at_that_start = state["episode"] == self._episode == 1 and not self._actions
        if not is_at_that_start:
            self._episode = state["episode"]
            self._begin_episode()
        if not self._arrives_at(state):
            raise CannotRestore

    def _play(self, actions: Any) -> bool:
        """Returns whether the episode goes on after all of them."""
        return not any(self.step(action)[2] for action in actions)

    def _arrives_at(self, state: dict[str, Any]) -> bool:
        """Play the state's episode, which has just begun. Returns whether it has come to the same observation."""
        is_replayed = len(state["actions"]) <= MAX_STEPS and self._play(state["actions"])
        saved = state["observation"]
        if getattr(self._observation, "dtype", None) == np.float32:
            saved = np.asarray(saved, np.float32)  # An earlier release may have observed this env in float64.
        return is_replayed and np.array_equal(self._observation, saved)
