"""`gym.wrappers`, apart from those that the core uses too."""

import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from baselines_compat.atari import wrappers as atari
from baselines_compat.envs import ActionWrapper, ObservationWrapper, RewardWrapper, Wrapper, spaces
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.error import ResetNeeded
from baselines_compat.legacy.gym.normalize import OneOrMany
from baselines_compat.support.unused_overrides import refuse_uncalled


class ClipAction(ActionWrapper):
    def action(self, action: Any) -> np.ndarray:
        return np.clip(action, self.action_space.low, self.action_space.high)


class RescaleAction(ActionWrapper):
    """Takes actions from `a` to `b`, which later releases call `min_action` and `max_action`."""

    min_action = property(lambda self: self.a)
    max_action = property(lambda self: self.b)

    def __init__(self, env: Env, a: Any = None, b: Any = None, min_action: Any = None, max_action: Any = None) -> None:
        super().__init__(env)
        a, b = min_action if a is None else a, max_action if b is None else b
        if a is None or b is None:
            raise TypeError("RescaleAction needs both min_action and max_action.")
        inner = self.env.action_space
        self.action_space = spaces.Box(a, b, inner.shape, inner.dtype)
        self.a, self.b = self.action_space.low, self.action_space.high

    def action(self, action: Any) -> np.ndarray:
        low, high = self.env.action_space.low, self.env.action_space.high
        return np.clip(low + (high - low) * ((action - self.a) / (self.b - self.a)), low, high)


class FilterObservation(ObservationWrapper):
    _STATE_KEYS = "_keys observation_space"

    def __init__(self, env: Env, filter_keys: Sequence[str] | None = None) -> None:
        refuse_uncalled(self, "_filter_observation", "Replace observation().")
        super().__init__(env)
        parts = self.env.observation_space.spaces
        self._keys = tuple(parts if filter_keys is None else filter_keys)
        if unknown := [key for key in self._keys if key not in parts]:
            raise ValueError(f"The observations have no {unknown}, only {list(parts)}.")
        self.observation_space = spaces.Dict([(key, part) for key, part in parts.items() if key in self._keys])

    def observation(self, observation: Any) -> Any:
        return type(observation)((key, part) for key, part in observation.items() if key in self._keys)


class GrayScaleObservation(ObservationWrapper):
    def __init__(self, env: Env, keep_dim: bool = False) -> None:
        super().__init__(env)
        self.keep_dim = keep_dim
        self.observation_space = spaces.Box(0, 255, self.env.observation_space.shape[:2] + (1,) * keep_dim, np.uint8)

    def observation(self, observation: Any) -> np.ndarray:
        return cv2.cvtColor(observation, cv2.COLOR_RGB2GRAY).reshape(self.observation_space.shape)


class ResizeObservation(ObservationWrapper):
    def __init__(self, env: Env, shape: int | Sequence[int]) -> None:
        super().__init__(env)
        self.shape = (shape, shape) if isinstance(shape, int) else tuple(shape)
        self.observation_space = spaces.Box(0, 255, self.shape + self.env.observation_space.shape[2:], np.uint8)

    def observation(self, observation: Any) -> np.ndarray:
        return np.atleast_3d(cv2.resize(observation, self.shape[::-1], interpolation=cv2.INTER_AREA))


class TransformObservation(ObservationWrapper):
    def __init__(self, env: Env, f: Callable[[Any], Any]) -> None:
        super().__init__(env)
        self.f = f

    def observation(self, observation: Any) -> Any:
        return self.f(observation)


class TransformReward(RewardWrapper):
    def __init__(self, env: Env, f: Callable[[Any], Any]) -> None:
        super().__init__(env)
        self.f = f

    def reward(self, reward: Any) -> Any:
        return self.f(reward)


class TimeAwareObservation(ObservationWrapper):
    """Appends the episode's step count."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        inner, self.t = self.env.observation_space, 0
        self.observation_space = spaces.Box(np.append(inner.low, 0), np.append(inner.high, np.inf))

    def reset(self, **kwargs: Any) -> Any:
        self.t = 0
        return super().reset(**kwargs)

    def step(self, action: Any) -> Step:
        self.t += 1
        return super().step(action)

    def observation(self, observation: Any) -> np.ndarray:
        return np.append(observation, self.t)


class LazyFrames(atari.LazyFrames):
    """Frames along a new first axis. Sharing saves more than `lz4_compress` did, so that has no effect."""

    def __init__(self, frames: Sequence[np.ndarray], lz4_compress: bool = False) -> None:
        super().__init__(list(frames))
        self.dtype = np.asarray(frames[0]).dtype

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._frames, dtype)

    def __eq__(self, other: object) -> Any:
        return np.asarray(self) == other

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self._frames), *self.frame_shape)

    @property
    def frame_shape(self) -> tuple[int, ...]:
        return np.shape(self._frames[0])


class FrameStack(atari.FrameStack):
    """The last `num_stack` observations along a new first axis."""

    def __init__(self, env: Env, num_stack: int, lz4_compress: bool = False) -> None:
        refuse_uncalled(self, "_get_observation observation", "Put an ObservationWrapper around the stack.")
        super().__init__(env, num_stack)
        inner, self.num_stack = self.env.observation_space, num_stack
        self.observation_space = spaces.Box(inner.low, inner.high, (num_stack, *inner.shape), inner.dtype)

    def _get_ob(self) -> LazyFrames:
        return LazyFrames(self.frames)


class RecordEpisodeStatistics(OneOrMany):
    """The running totals are numbers for a single env, and arrays for a vector env."""

    episode_count = 0
    episode_returns = property(lambda self: np.atleast_1d(self.episode_return))
    episode_lengths = property(lambda self: np.atleast_1d(self.episode_length))

    def __init__(self, env: Env, deque_size: int = 100) -> None:
        super().__init__(env)
        self.t0 = time.time()
        self.return_queue: deque[float] = deque(maxlen=deque_size)
        self.length_queue: deque[int] = deque(maxlen=deque_size)
        self._clear_totals()

    def _clear_totals(self) -> None:
        self.episode_return: Any = np.zeros(self.num_envs, np.float32) if self.is_vector_env else 0.0
        self.episode_length: Any = np.zeros(self.num_envs, np.int32) if self.is_vector_env else 0

    def reset(self, **kwargs: Any) -> Any:
        self._clear_totals()
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self.episode_return += reward
        self.episode_length += 1
        if self.is_vector_env:
            info = list(info)
            for i in np.flatnonzero(done):
                info[i] = info[i] | {"episode": self._record(self.episode_return[i], self.episode_length[i])}
                self.episode_return[i] = self.episode_length[i] = 0
        elif done:
            info["episode"] = self._record(self.episode_return, self.episode_length)
            self._clear_totals()
        return observation, reward, done, info

    def _record(self, episode_return: float, length: int) -> dict[str, Any]:
        self.return_queue.append(episode_return)
        self.length_queue.append(length)
        self.episode_count += 1
        return {"r": episode_return, "l": length, "t": round(time.time() - self.t0, 6)}


class OrderEnforcing(Wrapper):
    _STATE_KEYS = "_has_reset"
    _has_reset = False

    def reset(self, **kwargs: Any) -> Any:
        self._has_reset = True
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        if not self._has_reset:
            raise ResetNeeded("Call reset() before the first step().")
        return self.env.step(action)


class PixelObservationWrapper(ObservationWrapper):
    """A dict with a rendering under each of `pixel_keys`. Unless `pixels_only`, the env's own observation stays."""

    _STATE_KEYS = "_pixels_only _render_kwargs observation_space"

    def __init__(
        self,
        env: Env,
        pixels_only: bool = True,
        render_kwargs: dict[str, dict[str, Any]] | None = None,
        pixel_keys: Sequence[str] = ("pixels",),
    ) -> None:
        refuse_uncalled(self, "_add_pixel_observation", "Replace observation().")
        super().__init__(env)
        self._pixels_only = pixels_only
        self._render_kwargs = {key: {"mode": "rgb_array"} | (render_kwargs or {}).get(key, {}) for key in pixel_keys}
        parts = self._kept(self.env.observation_space)
        if taken := [key for key in pixel_keys if key in parts]:
            raise ValueError(f"The observations already have {taken}. Choose other pixel_keys.")
        for key, image in self._render().items():
            low, high = (0, 255) if image.dtype.kind in "iu" else (-np.inf, np.inf)
            parts[key] = spaces.Box(low, high, image.shape, image.dtype)
        self.observation_space = spaces.Dict(parts)

    def _kept(self, whole: Any) -> OrderedDict:
        """The parts that stay of an observation, or of its space."""
        if self._pixels_only:
            return OrderedDict()
        return OrderedDict(whole.items() if isinstance(self.env.observation_space, spaces.Dict) else {"state": whole})

    def _render(self) -> dict[str, np.ndarray]:
        return {key: self.env.render(**kwargs) for key, kwargs in self._render_kwargs.items()}

    def observation(self, observation: Any) -> OrderedDict:
        return self._kept(observation) | self._render()
