"""What gym had before 0.10, and dropped."""

import copy
import functools
from types import SimpleNamespace
from typing import Any

from baselines_compat.envs import Wrapper
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.legacy.gym.errors import UnregisteredBenchmark
from baselines_compat.legacy.gym.monitor import Monitor
from baselines_compat.support import notices
from baselines_compat.support.attributes import Computed

_BENCHMARKS = {"Atari40M": 40_000_000, "Atari200M": 200_000_000}
_GAMES = "BeamRider Breakout Enduro Pong Qbert Seaquest SpaceInvaders".split()


def leave_logging(*args: object) -> None:
    """gym used to set up the root logger as it was imported. There is now nothing to undo."""


def upload(training_dir: str, *args: object, **kwargs: object) -> None:
    notices.say_once(
        f"gym.upload sends nothing, since OpenAI's scoreboard has closed. The results are in {training_dir}."
    )


def reraise(prefix: str | None = None, suffix: str | None = None) -> None:
    """Called while an error is handled, to add advice to it."""
    raise ImportError(" ".join(filter(None, (prefix, suffix))))


def benchmark_spec(id: str) -> SimpleNamespace:
    """Scripts take their games and budgets from it."""
    if id not in _BENCHMARKS:
        raise UnregisteredBenchmark(f"Of gym's benchmarks, only {' and '.join(_BENCHMARKS)} are here, and not {id}.")
    env_ids = [f"{game}NoFrameskip-v4" for game in _GAMES]
    tasks = [SimpleNamespace(env_id=env_id, trials=2, max_timesteps=_BENCHMARKS[id]) for env_id in env_ids]
    return SimpleNamespace(id=id, env_ids=env_ids, tasks=tasks)


class Skipping(Wrapper):
    def __init__(self, env: Env, repeat_count: int) -> None:
        super().__init__(env)
        self.repeat_count, self.stepcount = repeat_count, 0

    def reset(self) -> Any:
        self.stepcount = 0
        return self.env.reset()

    def step(self, action: Any) -> Step:
        total = 0
        for _ in range(1 + self.repeat_count):
            observation, reward, done, info = self.env.step(action)
            total += reward
            self.stepcount += 1
            if done:
                break
        return observation, total, done, info | {"skip.stepcount": self.stepcount}


def SkipWrapper(repeat_count: int) -> Any:
    """`SkipWrapper(n)(env)` takes each action once, and then `n` times more."""
    return functools.partial(Skipping, repeat_count=repeat_count)


class Recording:
    """An env's `monitor`. Between `start` and `close`, the very object that `gym.make` gave is a `Monitor`."""

    def __init__(self, env: Any) -> None:
        self._env = env

    def start(self, directory: str, *args: Any, **kwargs: Any) -> None:
        self.close()
        self._become(Monitor(copy.copy(self._env), directory, *args, **kwargs))

    def close(self) -> None:
        if not isinstance(self._env, TimeLimit):
            self._env.stop_recording()
            self._become(self._env.env)

    def _become(self, other: Any) -> None:
        self._env.__class__, self._env.__dict__ = type(other), vars(other)


def _monitor_of(env: Any) -> Any:
    """One that the user's env has of its own comes first."""
    return getattr(env.unwrapped, "monitor", Recording(env))


def restore() -> None:
    TimeLimit.monitor = Monitor.monitor = Computed(_monitor_of)  # type: ignore[attr-defined]
