"""The fused Atari pipeline: the classic wrappers' results, without processing frames that nobody sees."""

from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.atari.ids import frame_by_frame_spec
from baselines_compat.atari.protocol import Protocol
from baselines_compat.atari.screen import Screen
from baselines_compat.atari.wrappers import EpisodicLifeEnv, FireResetEnv
from baselines_compat.envs import Wrapper, spaces
from baselines_compat.envs.core import TRUNCATED, Step
from baselines_compat.envs.registration import EnvSpec
from baselines_compat.envs.stacking import push
from baselines_compat.envs.state import CannotRestore, restore_stream, stream_state
from baselines_compat.errors import UserError

Look = Callable[[], np.ndarray]


class Game(Wrapper):
    """Whole games with raw rewards. In place of an observation, it returns a function that makes one."""

    def __init__(self, env: Any, protocol: Protocol) -> None:
        super().__init__(env)
        self._protocol = protocol
        self._screen = Screen(env.ale, protocol)
        self._limit = self.spec.max_episode_steps
        self._before_reset = env.clone_full_state()
        self._played = bytearray()  # The joystick at each frame of this game.

    def reset(self) -> Look:
        self._restart()
        for _ in range(self.env.np_random.randint(1, self._protocol.start_max + 1)):
            self.env.ale.act(0)
            self._played.append(0)
            if self.env.ale.game_over() or len(self._played) == self._limit:
                self._restart()
        return self._screen.current

    def step(self, action: Any) -> Step:
        ale, joystick, reward = self.env.ale, self.env.joystick(action), 0.0
        for slot in range(2 - self._protocol.skip, 2):
            reward += ale.act(joystick)
            self._played.append(joystick)
            if slot >= 0:
                self._screen.capture(slot)
            over, cut = ale.game_over(), len(self._played) == self._limit
            if over or cut:
                break
        info = self.env.describe()
        if cut:
            info[TRUNCATED] = not over
        return self._screen.pooled, reward, over or cut, info

    def _restart(self) -> None:
        self._before_reset = self.env.clone_full_state()
        self.env.ale.reset_game()
        self._played.clear()

    def state_dict(self) -> dict[str, Any]:
        return {
            "before_reset": self._before_reset,
            "played": np.array(self._played),
            "ram": self.env.ale.getRAM(),
            "screens": self._screen.state_dict(),
            "stream": stream_state(self.env.np_random),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # A clone lacks the held sticky action, the screen and some games' counters. A reset sets them all,
        # so the game is played again from there.
        restore_stream(self.env.np_random, state["stream"])
        self._screen.load_state_dict(state["screens"])
        self.env.restore_full_state(state["before_reset"])
        self._restart()
        self._played += state["played"].tobytes()
        for joystick in self._played:
            self.env.ale.act(joystick)
        if not np.array_equal(self.env.ale.getRAM(), state["ram"]):
            raise CannotRestore


class AgentView(Wrapper):
    """What the agent gets from a `Game`: stacked frames and clipped rewards."""

    def __init__(self, env: Any, protocol: Protocol) -> None:
        super().__init__(env)
        self.protocol = protocol
        shape = (protocol.size, protocol.size, protocol.stack)
        self._stack = np.zeros(shape, np.uint8)
        scaled = protocol.scale
        self.observation_space = spaces.Box(0, 1 if scaled else 255, shape, np.float32 if scaled else np.uint8)

    def reset(self) -> np.ndarray:
        self._stack = np.tile(self.env.reset()(), self.protocol.stack)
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
        return self._stack.astype(np.float32) / 255 if self.protocol.scale else self._stack.copy()


def check_id(env_id: str) -> EnvSpec:
    """Refuse an id that the pipeline cannot run, without loading a game."""
    spec = frame_by_frame_spec(env_id)
    if spec.kwargs["obs_type"] == "ram":
        raise UserError(f"{env_id} shows the console's memory, not its screen. Use {env_id.replace('-ram', '')}.")
    return spec


def make_pipeline(
    env_id: str, protocol: Protocol, seed: int | None = None, monitor: Callable[[Any], Any] | None = None
) -> AgentView:
    """One preprocessed game. `monitor` wraps it at the level of whole games and raw rewards."""
    env: Any = Game(check_id(env_id).make(seed=seed), protocol)
    if monitor is not None:
        env = monitor(env)
    if protocol.episode_life:
        env = EpisodicLifeEnv(env)
    if protocol.fire and "FIRE" in env.unwrapped.get_action_meanings():
        env = FireResetEnv(env)
    return AgentView(env, protocol)
