"""The emulator under a protocol: how a game starts, steps and ends."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.atari import openings
from baselines_compat.atari.protocol import Protocol
from baselines_compat.atari.screen import Screen
from baselines_compat.envs import Wrapper
from baselines_compat.envs.core import CUTS_RETURN, TRUNCATED, Step
from baselines_compat.envs.state import restore_stream, stream_state

Look = Callable[[], np.ndarray]


class Game(Wrapper):
    """Whole games with raw rewards. In place of an observation, it returns a function that makes one."""

    _STATE_KEYS = "_protocol _screen metadata _pools _limit _steps _seeded"
    on_frame: Callable[[], None] | None = None

    def __init__(self, env: Any, protocol: Protocol) -> None:
        super().__init__(env)
        self._protocol, self._screen = protocol, Screen(env.emulator, protocol)
        self.metadata = env.metadata | {"video.frames_per_second": 60 / protocol.skip}
        self._pools = protocol.pool and protocol.skip > 1
        self._limit = env.max_num_frames_per_episode or self.spec.max_episode_steps
        self._steps = 0
        self._note_seeded()

    def _note_seeded(self) -> None:
        self._seeded = (self.env.clone_full_state(), stream_state(self.env.np_random))

    def seed(self, seed: int | None = None) -> Any:
        seeds = self.env.seed(seed)
        self._note_seeded()
        return seeds

    def _draw(self, low: int, high: int) -> int:
        stream = self.env.np_random
        return int((stream.integers if isinstance(stream, np.random.Generator) else stream.randint)(low, high))

    def _opening(self) -> list[int]:
        """The joystick at each frame before the agent takes over."""
        protocol = self._protocol
        if protocol.start_max == 0:
            return []
        if protocol.start == "noops":
            return [self.env.joystick(0)] * self._draw(1, protocol.start_max + 1)
        actions = [self._draw(0, self.action_space.n) for _ in range(self._draw(0, protocol.start_max))]
        return [self.env.joystick(action) for action in actions for _ in range(protocol.skip)]

    def reset(self) -> Look:
        if self._protocol.same_seed:  # Far quicker than loading the ROM again.
            self.env.rewind(self._seeded[0])
            restore_stream(self.env.np_random, self._seeded[1])
        opening = self._opening()
        if len(opening) < (self._limit or math.inf) and openings.is_exact(self.env, opening):
            self._restart(noops=len(opening))
        else:
            self._play_opening(opening)
        if self._pools and self._protocol.final_frame == "classic":
            return self._screen.current
        self._screen.forget()
        return self._screen.pooled

    def _play_opening(self, opening: list[int]) -> None:
        self._restart()
        for joystick in opening:
            self.env.emulator.act(joystick)
            self.env.played.append(joystick)
            if self.env.emulator.game_over() or len(self.env.played) == self._limit:
                self._restart()

    def step(self, action: Any) -> Step:
        protocol, ale, played = self._protocol, self.env.emulator, self.env.played
        joystick, reward, lives = self.env.joystick(action), 0.0, ale.lives()
        for slot in range(2 - protocol.skip, 2):
            reward += ale.act(joystick)
            played.append(joystick)
            over, cut = ale.game_over(), len(played) == self._limit
            if slot >= 0 and self._pools and (protocol.final_frame == "classic" or not (over or cut)):
                self._screen.capture(slot)
            if self.on_frame is not None:
                self.on_frame()
            if over or cut:
                break
        look = self._screen.pooled
        if not self._pools:
            self._screen.capture(0)
        elif (over or cut) and protocol.final_frame == "gymnasium":
            look = self._screen.pooled_with_last
        self._steps += 1
        cut, info = cut or self._steps == protocol.max_steps, self.env.describe()
        if cut:
            info[TRUNCATED] = not over
        if protocol.life in ("cut", "flag"):
            info["life_loss"] = ale.lives() < lives
        if protocol.life == "cut":
            info[CUTS_RETURN] = info["life_loss"]
        return look, reward, over or cut, info

    def _restart(self, noops: int = 0) -> None:
        self.env.restart(noops)
        self._steps = 0

    def state_dict(self) -> dict[str, Any]:
        own = {"steps": self._steps, "screens": self._screen.state_dict(), "stream": stream_state(self.env.np_random)}
        return self.env.state_dict() | own

    def load_state_dict(self, state: dict[str, Any]) -> None:
        restore_stream(self.env.np_random, state["stream"])
        self._screen.load_state_dict(state["screens"])
        self._steps = state["steps"]
        self.env.load_state_dict(state)
