"""The classic Atari wrappers, one idea each. The fused pipeline is tested against them."""

import contextlib
from collections import deque
from typing import Any

import cv2
import numpy as np

from baselines_compat import envs
from baselines_compat.atari import canvas
from baselines_compat.atari.ids import frame_by_frame_spec
from baselines_compat.envs import ObservationWrapper, RewardWrapper, Wrapper, spaces
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.time_limit import TimeLimit


class NoopResetEnv(Wrapper):
    """Starts each game with 1 to `noop_max` frames of doing nothing."""

    def __init__(self, env: Env, noop_max: int = 30) -> None:
        super().__init__(env)
        self.noop_max = noop_max
        self.noop_action = 0
        self.override_num_noops: int | None = None

    def reset(self, **kwargs: Any) -> Any:
        observation = self.env.reset(**kwargs)
        for _ in range(self.override_num_noops or self.unwrapped.np_random.randint(1, self.noop_max + 1)):
            observation, _, done, _ = self.env.step(self.noop_action)
            if done:
                observation = self.env.reset(**kwargs)
        return observation


class MaxAndSkipEnv(Wrapper):
    """Holds each action for `skip` frames, and shows the brighter of the last two, since sprites flicker."""

    _STATE_KEYS = "_skip metadata _obs_buffer"

    def __init__(self, env: Env, skip: int = 4) -> None:
        super().__init__(env)
        self._skip = skip
        if rate := self.metadata.get("video.frames_per_second"):
            self.metadata = self.metadata | {"video.frames_per_second": rate / skip}
        self._obs_buffer = np.zeros((2, *self.observation_space.shape), self.observation_space.dtype)

    def step(self, action: Any) -> Step:
        total = 0.0
        for frames_left in reversed(range(self._skip)):
            observation, reward, done, info = self.env.step(action)
            total += reward
            if frames_left < 2:
                self._obs_buffer[1 - frames_left] = observation
            if done:
                break
        return np.maximum(*self._obs_buffer), total, done, info


class EpisodicLifeEnv(Wrapper):
    """Ends the episode at each lost life, and resets the game only when it is over."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.lives = 0
        self.was_real_done = True

    def step(self, action: Any) -> Step:
        observation, reward, self.was_real_done, info = self.env.step(action)
        before, self.lives = self.lives, self.unwrapped.ale.lives()
        # Some games play on for a while at 0 lives, so the last life ends with the game.
        return observation, reward, self.was_real_done or 0 < self.lives < before, info

    def reset(self, **kwargs: Any) -> Any:
        over = self.was_real_done
        if not over:
            observation, _, over, _ = self.env.step(0)
        if over:
            observation = self.env.reset(**kwargs)
        self.lives = self.unwrapped.ale.lives()
        return observation

    def give_up(self) -> None:
        """Make the next reset start a new game."""
        self.was_real_done = True

    def state_dict(self) -> dict[str, Any]:
        return {"lives": self.lives, "was_real_done": self.was_real_done}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.lives, self.was_real_done = state["lives"], state["was_real_done"]


class FireResetEnv(Wrapper):
    """Presses FIRE after a reset, for games that wait for it."""

    def reset(self, **kwargs: Any) -> Any:
        self.env.reset(**kwargs)
        for action in (1, 2):
            observation, _, done, _ = self.env.step(action)
            if done:
                self.env.reset(**kwargs)
        return observation


class WarpFrame(ObservationWrapper):
    """Shrinks the screen, by default to 84 by 84 in grey. `dict_space_key` finds it in a dict observation."""

    _STATE_KEYS = "width height _grayscale _key observation_space"
    may_be_of_2017 = False  # Whether it is from a call of `wrap_deepmind` that would then have skipped frames.

    def __init__(
        self, env: Env, width: int = 84, height: int = 84, grayscale: bool = True, dict_space_key: str | None = None
    ) -> None:
        super().__init__(env)
        self.width, self.height, self._grayscale, self._key = width, height, grayscale, dict_space_key
        self.observation_space = spaces.Box(0, 255, (height, width, 1 if grayscale else 3), np.uint8)
        if dict_space_key is not None:
            parts = env.observation_space.spaces | {dict_space_key: self.observation_space}
            self.observation_space = spaces.Dict(parts)

    def observation(self, observation: Any) -> Any:
        frame = observation if self._key is None else observation[self._key]
        if self._grayscale:
            frame = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        frame = canvas.shrunk(self, frame, self.width, self.height)
        return frame if self._key is None else {**observation, self._key: frame}


class ClipRewardEnv(RewardWrapper):
    """Replaces each reward with its sign."""

    def reward(self, reward: Any) -> Any:
        return np.sign(reward)


class ScaledFloatFrame(ObservationWrapper):
    """Turns bytes into floats from 0 to 1."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.observation_space = spaces.Box(0, 1, env.observation_space.shape, np.float32)

    def observation(self, observation: Any) -> np.ndarray:
        return np.asarray(observation).astype(np.float32) / 255


class LazyFrames:
    """A stack that shares its frames with its neighbours until it is used as an array."""

    _STATE_KEYS = "_frames"

    def __init__(self, frames: list[np.ndarray]) -> None:
        self._frames = frames

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        first = self._frames[0]
        if type(first) is np.ndarray and first.shape[2:] == (1,) and first.dtype.char in "Bf" and len(self._frames) > 1:
            with contextlib.suppress(cv2.error):  # It refuses frames of unlike types, and too many.
                return np.asarray(cv2.merge(self._frames), dtype)  # numpy would copy one pixel at a time.
        return np.concatenate(self._frames, axis=-1, dtype=dtype, casting="unsafe")

    _force = __array__

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self._frames[0].shape[:-1], self.count())

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def count(self) -> int:
        return sum(frame.shape[-1] for frame in self._frames)

    def frame(self, i: int) -> np.ndarray:
        return self[..., i]


class FrameStack(Wrapper):
    """Shows the last `n_frames` frames along the last axis. An episode starts with copies of its first."""

    def __init__(self, env: Env, n_frames: int) -> None:
        super().__init__(env)
        self.n_frames = n_frames
        self.frames: deque[np.ndarray] = deque(maxlen=n_frames)
        *size, channels = env.observation_space.shape
        self.observation_space = spaces.Box(0, 255, (*size, channels * n_frames), env.observation_space.dtype)

    def reset(self, **kwargs: Any) -> Any:
        self.frames.extend([self.env.reset(**kwargs)] * self.n_frames)
        return self._get_ob()

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self.frames.append(observation)
        return self._get_ob(), reward, done, info

    def _get_ob(self) -> Any:
        return LazyFrames(list(self.frames))


def make_atari(env_id: str, max_episode_steps: int | None = None) -> Any:
    """The game with random starts and four frames to a step."""
    frame_by_frame_spec(env_id)
    env = MaxAndSkipEnv(NoopResetEnv(envs.make(env_id, frameskip=1)))
    return env if max_episode_steps is None else TimeLimit(env, max_episode_steps)


def wrap_deepmind(
    env: Env, episode_life: bool = True, clip_rewards: bool = True, frame_stack: bool = False, scale: bool = False
) -> Any:
    """The rest of the preprocessing that DQN made usual, around the result of `make_atari`."""
    if episode_life:
        env = EpisodicLifeEnv(env)
    if "FIRE" in env.unwrapped.get_action_meanings():
        env = FireResetEnv(env)
    env = warp = WarpFrame(env)
    warp.may_be_of_2017 = not (frame_stack or scale)  # These two came later.
    if scale:
        env = ScaledFloatFrame(env)
    if clip_rewards:
        env = ClipRewardEnv(env)
    return FrameStack(env, 4) if frame_stack else env
