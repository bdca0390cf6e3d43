"""One episode of a user's env, in a fresh worker. Its globals then touch neither the training nor another episode."""

import functools
from collections.abc import Callable
from typing import Any

from baselines_compat.envs import Env, Wrapper
from baselines_compat.envs.core import TRUNCATED, Step
from baselines_compat.vec import SubprocVecEnv
from launchers.evaluate.watched import make_watched
from launchers.presets.base import AddMonitor


class _Served(Wrapper):
    """The worker's side. No info travels, since one may hold anything."""

    def __init__(self, make: Callable[[AddMonitor], Env], max_frames: int | None) -> None:
        env, self._watched = make_watched(make, None, max_frames)
        super().__init__(env)

    def begin(self) -> Any:
        observation = self.env.reset()
        self._watched.has_begun = True
        return observation, self._watched.over

    def advance(self, action: Any) -> tuple[Step, bool]:
        observation, reward, done, _ = self.env.step(action)
        return (observation, reward, done, {}), self._watched.over

    def notes(self) -> tuple[list[float], int | None, dict[str, Any]]:
        watched = self._watched
        ending = {key: watched.last_info[key] for key in (TRUNCATED, "is_success") if key in watched.last_info}
        return watched.rewards, watched.frames, ending


class WorkerEnv:
    """Stands in for the env, and for what watches it. Its notes come when it is closed."""

    def __init__(self, make: Callable[[AddMonitor], Env], max_frames: int | None, timeout: float) -> None:
        self._worker = SubprocVecEnv([functools.partial(_Served, make, max_frames)], workers=1, timeout=timeout)
        self.action_space = self._worker.action_space
        self.over = False

    def reset(self) -> Any:
        ((observation, self.over),) = self._worker.env_method("begin")
        return observation

    def step(self, action: Any) -> Step:
        ((step, self.over),) = self._worker.env_method("advance", action)
        return step

    def close(self) -> None:
        if not self._worker.closed:
            ((self.rewards, self.frames, self.last_info),) = self._worker.env_method("notes")
        self._worker.close()
