"""baselines' wrappers for console games."""

import importlib
from collections import deque
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from baselines_compat.atari.wrappers import ClipRewardEnv, ScaledFloatFrame, WarpFrame
from baselines_compat.envs import spaces
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.envs.wrapper import ActionWrapper, ObservationWrapper, Wrapper
from baselines_compat.legacy.baselines.wrappers import FrameStack
from baselines_compat.support import notices

_GENESIS_BUTTONS = "B A MODE START UP DOWN LEFT RIGHT C Y X Z".split()
_SONIC_MOVES = [move.split("+") for move in "LEFT RIGHT LEFT+DOWN RIGHT+DOWN DOWN DOWN+B B".split()]


def retro() -> Any:
    notices.require("stable_retro", "retro")
    return importlib.import_module("baselines_compat.legacy.gym.retro")


def make_retro(*, game: str, state: Any = None, max_episode_steps: int | None = 4500, **kwargs: Any) -> Env:
    env = StochasticFrameSkip(retro().make(game, state or retro().State.DEFAULT, **kwargs), n=4, stickprob=0.25)
    return env if max_episode_steps is None else TimeLimit(env, max_episode_steps)


def wrap_deepmind_retro(env: Env, scale: bool = True, frame_stack: int = 4) -> Env:
    env = ClipRewardEnv(WarpFrame(env))
    env = FrameStack(env, frame_stack) if frame_stack > 1 else env
    return ScaledFloatFrame(env) if scale else env


class StochasticFrameSkip(Wrapper):
    """Holds an action for `n` frames. With probability `stickprob`, the last action lasts through the first of them."""

    def __init__(self, env: Env, n: int, stickprob: float) -> None:
        super().__init__(env)
        self.n, self.stickprob, self.rng = n, stickprob, np.random.RandomState()
        self.curac: Any = None

    def seed(self, seed: int | None = None) -> None:
        self.rng.seed(seed)

    def reset(self, **kwargs: Any) -> Any:
        self.curac = None
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        total = 0
        for frame in range(self.n):
            if frame or self.curac is None or self.rng.rand() > self.stickprob:
                self.curac = action
            observation, reward, done, info = self.env.step(self.curac)
            total += reward
            if done:
                break
        return observation, total, done, info


class Discretizer(ActionWrapper):
    """Each action presses one of the `combos`, which are lists of buttons."""

    def __init__(self, env: Env, combos: Sequence[Sequence[str]]) -> None:
        super().__init__(env)
        buttons = getattr(self.unwrapped, "buttons", _GENESIS_BUTTONS)
        self.masks = np.zeros((len(combos), self.action_space.n), bool)
        for mask, combo in zip(self.masks, combos, strict=True):
            mask[[buttons.index(button) for button in combo]] = True
        self.action_space = spaces.Discrete(len(combos))

    def action(self, action: Any) -> np.ndarray:
        return self.masks[action].copy()


class SonicDiscretizer(Discretizer):
    def __init__(self, env: Env) -> None:
        super().__init__(env, _SONIC_MOVES)


class AllowBacktracking(Wrapper):
    """Rewards only what takes the episode's return to a new height."""

    _STATE_KEYS = "_cur_x _max_x"
    _cur_x = _max_x = 0

    def reset(self, **kwargs: Any) -> Any:
        self._cur_x = self._max_x = 0
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self._cur_x += reward
        record, self._max_x = self._max_x, max(self._max_x, self._cur_x)
        return observation, self._max_x - record, done, info


class PartialFrameStack(ObservationWrapper):
    """The latest frame, after one channel of each of the `k - 1` before it."""

    def __init__(self, env: Env, k: int, channel: int = 1) -> None:
        super().__init__(env)
        self.k, self.channel = k, channel
        self.frames: deque[np.ndarray] = deque(maxlen=k)
        height, width, depth = env.observation_space.shape
        self.observation_space = spaces.Box(0, 255, (height, width, depth + k - 1), env.observation_space.dtype)

    def reset(self) -> Any:
        self.frames.clear()
        return super().reset()

    def observation(self, frame: np.ndarray) -> np.ndarray:
        self.frames.extend([frame] * (1 if self.frames else self.k))
        return np.dstack([*(earlier[:, :, self.channel] for earlier in list(self.frames)[:-1]), frame])


class Downsample(ObservationWrapper):
    def __init__(self, env: Env, ratio: int) -> None:
        super().__init__(env)
        height, width, depth = env.observation_space.shape
        self.observation_space = spaces.Box(0, 255, (height // ratio, width // ratio, depth), np.uint8)

    def observation(self, frame: np.ndarray) -> np.ndarray:
        return np.atleast_3d(cv2.resize(frame, self.observation_space.shape[1::-1], interpolation=cv2.INTER_AREA))


class Rgb2gray(ObservationWrapper):
    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.observation_space = spaces.Box(0, 255, (*env.observation_space.shape[:2], 1), np.uint8)

    def observation(self, frame: np.ndarray) -> np.ndarray:
        return np.atleast_3d(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY))


class MovieRecord(Wrapper):
    """Records every `k`th episode."""

    def __init__(self, env: Env, savedir: str, k: int) -> None:
        super().__init__(env)
        self.savedir, self.k, self.epcount = savedir, k, 0

    def reset(self) -> Any:
        self.unwrapped.movie = None
        self.unwrapped.movie_path = None if self.epcount % self.k else self.savedir
        self.epcount += 1
        return self.env.reset()
