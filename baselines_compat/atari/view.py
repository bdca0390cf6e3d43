"""What the agent gets from a `Game`."""

from typing import Any

import cv2
import numpy as np

from baselines_compat.atari.protocol import Protocol
from baselines_compat.envs import Wrapper, spaces
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.stacking import push

VARIANCE_FLOOR = 1e-4
_DECAY = 0.9999


class PixelStatistics:
    """A mean and variance for each pixel, which slowly forget. They stay as they are while `frozen`."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.frozen, self.count = False, 0.0
        self.mean, self.square = np.zeros((2, shape[0], np.prod(shape[1:])), np.float32)

    def normalize(self, observation: np.ndarray) -> None:
        """In place."""
        x = observation.reshape(self.mean.shape)
        if not self.frozen:
            self.count = self.count * _DECAY + 1
            cv2.accumulateWeighted(x, self.mean, 1 / self.count)
            cv2.accumulateWeighted(x * x, self.square, 1 / self.count)
        variance = self.mean * self.mean
        cv2.max(np.subtract(self.square, variance, out=variance), VARIANCE_FLOOR, variance)  # type: ignore[call-overload]
        x -= self.mean
        x /= np.sqrt(variance, out=variance)


class AgentView(Wrapper):
    """Stacked frames and clipped rewards."""

    _STATE_KEYS = "protocol _axes _stack statistics observation_space"

    def __init__(self, env: Env, protocol: Protocol, channel_first: bool) -> None:
        super().__init__(env)
        self.protocol, self._axes = protocol, (2, 0, 1) if channel_first else (0, 1, 2)
        self._stack = np.zeros(protocol.shape, np.uint8)
        shape = self._stack.transpose(self._axes).shape
        self.statistics = PixelStatistics(shape) if protocol.normalize else None
        low, high = (-np.inf, np.inf) if protocol.normalize else (0, 1 if protocol.scale else 255)
        self.observation_space = spaces.Box(
            low, high, shape, np.float32 if protocol.scale or protocol.normalize else np.uint8
        )

    def reset(self) -> np.ndarray:
        frame = self.env.reset()()
        self._stack = np.tile(frame, self.protocol.stack)
        if self.protocol.zero_pad:
            self._stack[..., : -frame.shape[-1]] = 0
        return self._observation()

    def step(self, action: Any) -> Step:
        look, reward, done, info = self.env.step(action)
        self._stack = look() if self.protocol.stack == 1 else push(self._stack, look())
        if self.protocol.clip_rewards:
            reward = float((reward > 0) - (reward < 0))
        return self._observation(), reward, done, info

    def state_dict(self) -> dict[str, Any]:
        return {"stack": self._stack}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._stack = state["stack"]

    def _observation(self) -> np.ndarray:
        observation = self._stack.transpose(self._axes).astype(self.observation_space.dtype, order="C")
        if self.protocol.scale:
            observation /= 255
        if self.statistics is not None:
            self.statistics.normalize(observation)
        return observation
