"""The layer that sees a whole episode and its raw rewards. A worker may import this."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.atari.env import AtariEnv
from baselines_compat.envs import Env, Wrapper
from baselines_compat.envs.core import TRUNCATED, Step
from launchers.presets.base import AddMonitor


class Watched(Wrapper):
    """Calls `look` at each frame of the first episode, and notes its rewards and how it ended."""

    def __init__(self, env: Env, look: Callable[[Env], None] | None, max_frames: int | None) -> None:
        super().__init__(env)
        self._game = self.unwrapped if isinstance(self.unwrapped, AtariEnv) else None
        self._max_frames = max_frames or math.inf
        self.frames: int | None = None
        self._look, self.over = look, False
        self.has_begun = False
        self.rewards: list[float] = []
        self.last_info: dict[str, Any] = {}
        self._sees_skipped_frames = hasattr(type(env), "on_frame")
        if look and self._sees_skipped_frames:
            self.env.on_frame = self._show

    def _show(self) -> None:
        if self._look and not self.over:
            self._look(self.unwrapped if self._sees_skipped_frames else self.env)

    def reset(self, **kwargs: Any) -> Any:
        self.over |= self.has_begun  # A wrapper has ended the episode. A lost life does not get this far.
        if not self.over:
            self.rewards = []
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        if not self._sees_skipped_frames:
            self._show()
        if not self.over:
            self.rewards.append(float(np.asarray(reward).item()))
            self.last_info, self.over = dict(info), bool(done)
            if self._game is not None:
                self.frames = len(self._game.played)
                if not done and self.frames >= self._max_frames:
                    self.last_info[TRUNCATED] = self.over = True
        return observation, reward, done, info


def make_watched(
    make: Callable[[AddMonitor], Env], look: Callable[[Env], None] | None, max_frames: int | None
) -> tuple[Env, Watched]:
    """An env, and the layer that it has in the place of a monitor."""
    made = []

    def watch(env: Env) -> Watched:
        made.append(Watched(env, look, max_frames))
        return made[0]

    return make(watch), made[0]
