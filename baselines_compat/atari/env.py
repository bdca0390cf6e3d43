"""One Atari game behind the old env API, seeded as old gym seeded it."""

from typing import Any

import numpy as np
from ale_py import ALEInterface, ALEState, LoggerMode, roms

from baselines_compat.envs import Env, atari_ids, seeding, spaces
from baselines_compat.envs.core import Step
from baselines_compat.envs.error import UnregisteredEnv, UnsupportedMode

ALEInterface.setLoggerMode(LoggerMode.Error)


class Emulator(ALEInterface):
    """ale-py's interface, which also takes names as bytes, as atari-py did."""


def _taking_bytes(method: Any) -> Any:
    def call(self: Emulator, *args: Any) -> Any:
        return method(self, *(arg.decode() if isinstance(arg, bytes) else arg for arg in args))

    return call


for _name in ["loadROM", *(verb + kind for verb in ("get", "set") for kind in ("Int", "Float", "Bool", "String"))]:
    setattr(Emulator, _name, _taking_bytes(getattr(ALEInterface, _name)))


class AtariEnv(Env):
    """`frameskip` is a count, or a range to draw it from. Passing `seed` saves loading the ROM a second time."""

    metadata = {"render.modes": ["human", "rgb_array"]}

    def __init__(
        self,
        game: str = "pong",
        mode: int | None = None,
        difficulty: int | None = None,
        obs_type: str = "ram",
        frameskip: int | tuple[int, int] = (2, 5),
        repeat_action_probability: float = 0.0,
        full_action_space: bool = False,
        *,
        seed: int | None = None,
    ) -> None:
        if game not in atari_ids.games():
            raise UnregisteredEnv(f"ale-py has no one-player game {game!r}.")
        if obs_type not in ("ram", "image"):
            raise ValueError(f"obs_type is 'ram' or 'image', not {obs_type!r}.")
        self.game, self.game_mode, self.game_difficulty = game, mode, difficulty
        self.game_path = str(roms.get_rom_path(game))
        self.frameskip, self._obs_type = frameskip, obs_type
        self.ale: Any = Emulator()
        self.ale.setFloat("repeat_action_probability", repeat_action_probability)
        self.seed(seed)
        actions = self.ale.getLegalActionSet() if full_action_space else self.ale.getMinimalActionSet()
        self._action_set = [action.value for action in actions]
        self._meanings = [action.name for action in actions]
        self.action_space = spaces.Discrete(len(actions))
        self.observation_space = spaces.Box(0, 255, self._get_obs().shape, np.uint8)

    def seed(self, seed: int | None = None) -> list[int]:
        self.np_random, seed = seeding.np_random(seed)
        emulator_seed = seeding.hash_seed(seed + 1) % 2**31
        self.ale.setInt("random_seed", emulator_seed)
        self.ale.loadROM(self.game_path)  # The emulator reads its seed only here.
        if self.game_mode is not None:
            self.ale.setMode(self.game_mode)
        if self.game_difficulty is not None:
            self.ale.setDifficulty(self.game_difficulty)
        return [seed, emulator_seed]

    def reset(self) -> np.ndarray:
        self.ale.reset_game()
        return self._get_obs()

    def step(self, action: Any) -> Step:
        skip = self.frameskip
        frames = self.np_random.randint(*skip) if isinstance(skip, tuple | list) else skip
        joystick = self.joystick(action)
        reward = float(sum(self.ale.act(joystick) for _ in range(frames)))
        return self._get_obs(), reward, self.ale.game_over(), {"ale.lives": self.ale.lives()}

    def joystick(self, action: Any) -> int:
        """The emulator's code for an action, which may come as an array of one."""
        return self._action_set[action.item() if isinstance(action, np.ndarray) else action]

    def render(self, mode: str = "human") -> Any:
        if mode != "rgb_array":
            raise UnsupportedMode(f"Atari renders as 'rgb_array', not as {mode!r}.")
        return self._get_image()

    def get_action_meanings(self) -> list[str]:
        return list(self._meanings)

    def clone_state(self) -> np.ndarray:
        """The game's state, without the stream that makes actions stick."""
        return np.frombuffer(self.ale.cloneState(include_rng=False).serialize(), np.uint8).copy()

    def clone_full_state(self) -> np.ndarray:
        return np.frombuffer(self.ale.cloneState(include_rng=True).serialize(), np.uint8).copy()

    def restore_state(self, state: np.ndarray) -> None:
        self.ale.restoreState(ALEState(np.asarray(state, np.uint8).tobytes()))

    restore_full_state = restore_state

    def _get_image(self) -> np.ndarray:
        return self.ale.getScreenRGB()

    def _get_ram(self) -> np.ndarray:
        return self.ale.getRAM()

    def _get_obs(self) -> np.ndarray:
        return self._get_ram() if self._obs_type == "ram" else self._get_image()
