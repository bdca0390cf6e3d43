"""gym's own Atari wrapper, which pools the emulator's grey screens."""

from typing import Any

import cv2
import numpy as np

from baselines_compat.envs import Wrapper, spaces
from baselines_compat.envs.core import Env, Step


class AtariPreprocessing(Wrapper):
    _STATE_KEYS = """
        noop_max frame_skip screen_size terminal_on_life_loss scale_obs ale lives game_over _capture _screens
        observation_space
    """

    def __init__(
        self,
        env: Env,
        noop_max: int = 30,
        frame_skip: int = 4,
        screen_size: int = 84,
        terminal_on_life_loss: bool = False,
        grayscale_obs: bool = True,
        scale_obs: bool = False,
        grayscale_newaxis: bool = False,
    ) -> None:
        super().__init__(env)
        if frame_skip > 1 and self.unwrapped.frameskip != 1:
            raise ValueError("This env skips frames itself. Use a NoFrameskip id, or frame_skip=1.")
        self.noop_max, self.frame_skip, self.screen_size = noop_max, frame_skip, screen_size
        self.terminal_on_life_loss, self.scale_obs = terminal_on_life_loss, scale_obs
        self.ale, self.lives, self.game_over = self.unwrapped.ale, 0, False
        self._capture = self.ale.getScreenGrayscale if grayscale_obs else self.ale.getScreenRGB2
        self._screens = np.zeros((2, *self._capture().squeeze().shape), np.uint8)
        shape = (screen_size, screen_size) + ((1,) * grayscale_newaxis if grayscale_obs else (3,))
        self.observation_space = spaces.Box(0, 1, shape) if scale_obs else spaces.Box(0, 255, shape, np.uint8)

    def reset(self, **kwargs: Any) -> np.ndarray:
        self.env.reset(**kwargs)
        for _ in range(self.unwrapped.np_random.randint(1, self.noop_max + 1) if self.noop_max else 0):
            if self.env.step(0)[2]:
                self.env.reset(**kwargs)
        self.lives = self.ale.lives()
        self._screens[...] = 0
        self._capture(self._screens[0])
        return self._get_obs()

    def step(self, action: Any) -> Step:
        total = 0.0
        for frames_left in reversed(range(self.frame_skip)):
            _, reward, self.game_over, info = self.env.step(action)
            total += reward
            before, self.lives = self.lives, self.ale.lives()
            done = self.game_over or (self.terminal_on_life_loss and self.lives < before)
            if done:
                break
            if frames_left < 2:
                self._capture(self._screens[frames_left])
        return self._get_obs(), total, done, info

    def _get_obs(self) -> np.ndarray:
        frame = cv2.resize(self._screens.max(axis=0), (self.screen_size,) * 2, interpolation=cv2.INTER_AREA)
        frame = frame.reshape(self.observation_space.shape)
        return frame.astype(np.float32) / 255 if self.scale_obs else frame
