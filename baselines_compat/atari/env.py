"""One Atari game behind the old env API, seeded as old gym seeded it."""

import contextlib
from typing import Any

import ale_py
import numpy as np
from ale_py import Action, ALEState

from baselines_compat.atari import openings, roms, saved_state
from baselines_compat.atari.emulator import Emulator
from baselines_compat.atari.interface import ALEInterface
from baselines_compat.atari.old_emulator import OldEmulator
from baselines_compat.envs import Env, atari_ids, display, seeding, spaces
from baselines_compat.envs.core import TRUNCATED, Step
from baselines_compat.envs.error import UnregisteredEnv, UnsupportedMode
from baselines_compat.envs.state import CannotRestore
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

ACTION_MEANING = {action.value: name for name, action in Action.__members__.items()}
_MISREAD = (SystemError, RuntimeError, ValueError, MemoryError)  # What becomes of the exceptions of C++.


def _check_offered(name: str, value: int, offered: list[int]) -> None:
    if value not in offered:
        raise UserError(f"This game has no {name} {value}. Choose from {', '.join(map(str, offered))}.")


class AtariEnv(Env):
    """`frameskip` is a count, or a range to draw it from. Passing `seed` saves loading the ROM a second time."""

    metadata = {"render.modes": ["human", "rgb_array"]}
    _STATE_KEYS = """
        game game_mode game_difficulty frameskip _obs_type _gymnasium_seeding max_num_frames_per_episode
        render_mode metadata _action_set _meanings action_space observation_space np_random state_dict()
    """
    # An env that a checkpoint has made gets these from `load_state_dict`.
    emulator: Any = None
    game_path = ""
    played: Any = None
    _atari_py: Any = None
    _before_reset: np.ndarray | None = None
    _began_with_two_streams = False  # A game that an earlier release saved did, and is played again so.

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
        max_num_frames_per_episode: int | None = None,
        render_mode: str | None = None,
        seed: int | None = None,
        gymnasium_seeding: bool = False,
    ) -> None:
        if game not in atari_ids.games():
            raise UnregisteredEnv(f"ale-py has no one-player game {game!r}.")
        if obs_type not in ("ram", "image", "rgb", "grayscale"):
            raise ValueError(f"obs_type is 'ram', 'image' or 'grayscale', not {obs_type!r}.")
        self.game, self.game_mode, self.game_difficulty = game, mode, difficulty
        self.frameskip, self._obs_type, self._gymnasium_seeding = frameskip, obs_type, gymnasium_seeding
        self.max_num_frames_per_episode, self.render_mode = max_num_frames_per_episode, render_mode
        self.metadata = self.metadata | {"video.frames_per_second": 60 / (np.mean(frameskip) // 1)}
        self._open_emulator(repeat_action_probability)
        self._tell_differences()
        self.seed(seed)
        actions = self.emulator.getLegalActionSet() if full_action_space else self.emulator.getMinimalActionSet()
        self._action_set = [action.value for action in actions]
        self._meanings = [action.name for action in actions]
        self.action_space = spaces.Discrete(len(actions))
        self.observation_space = spaces.Box(0, 255, self._get_obs().shape, np.uint8)

    @property
    def _is_old(self) -> bool:
        """The `ALE/` ids and gymnasium's protocols never ran on atari-py."""
        return not (self._gymnasium_seeding or self.max_num_frames_per_episode)

    def _open_emulator(self, sticky: float) -> None:
        self.game_path = roms.for_old_id(self.game) if self._is_old else roms.shipped(self.game)
        self.emulator = OldEmulator() if self._is_old else Emulator()
        self.emulator.setFloat("repeat_action_probability", sticky)
        self._atari_py = ALEInterface(self.emulator)

    def _tell_differences(self) -> None:
        if self._is_old and (difference := roms.difference(self.game, self.game_path)):
            say_once(f"{atari_ids.title(self.game)} {difference}")
        elif not self._is_old and roms.folder():
            say_once(f"{roms.VARIABLE} does not apply to ALE/ ids or to protocols that follow gymnasium.")

    @property
    def rom(self) -> str:
        """The digest of the dump that is played."""
        return roms.digest(self.game_path)

    @property
    def ale(self) -> Any:
        """The emulator as scripts know it."""
        return self._atari_py if self._is_old else self.emulator

    def seed(self, seed: int | None = None) -> list[int]:
        self.np_random: Any
        if self._gymnasium_seeding:
            words = np.random.SeedSequence(seed).generate_state(2)
            seed, emulator_seed = int(words[0]), int(words.view(np.int32)[1])
            self.np_random = np.random.default_rng(seed)
        else:
            self.np_random, seed = seeding.np_random(seed)
            emulator_seed = seeding.hash_seed(seed + 1) % 2**31
        self._load(emulator_seed)
        return [seed, emulator_seed]

    def _load(self, emulator_seed: int) -> None:
        self.played = bytearray()  # The joystick at each frame of this game.
        self._before_reset = None
        self.emulator.setInt("random_seed", emulator_seed)
        self.emulator.loadROM(self.game_path)  # The emulator reads its seed only here.
        if self.game_mode is not None:
            _check_offered("mode", self.game_mode, self.emulator.getAvailableModes())
            self.emulator.setMode(self.game_mode)
        if self.game_difficulty is not None:
            _check_offered("difficulty", self.game_difficulty, self.emulator.getAvailableDifficulties())
            self.emulator.setDifficulty(self.game_difficulty)

    def reset(self) -> np.ndarray:
        self.restart()
        return self._get_obs()

    def restart(self, noops: int = 0) -> None:
        """Only a game whose openings are exact may be given `noops`."""
        self._before_reset, self._began_with_two_streams = self.clone_full_state(), False
        if noops:
            openings.start(self.emulator, self.game, noops, self._before_reset.tobytes())
        else:
            self.emulator.reset_game()
        self.played[:] = [Action.NOOP.value] * noops

    def step(self, action: Any) -> Step:
        skip = self.frameskip
        frames = self.np_random.randint(*skip) if isinstance(skip, tuple | list) else skip
        joystick = self.joystick(action)
        reward = float(sum(self.emulator.act(joystick) for _ in range(frames)))
        self.played.extend([joystick] * frames)
        done, info = self.emulator.game_over(), self.describe()
        if self.max_num_frames_per_episode and info["episode_frame_number"] >= self.max_num_frames_per_episode:
            done, info[TRUNCATED] = True, not done
        if self.render_mode == "human":
            self.render()
        return self._get_obs(), reward, done, info

    def describe(self) -> dict[str, Any]:
        """A step's info. The `ALE/` ids, which alone count frames, had more in it."""
        info = {"ale.lives": self.emulator.lives()}
        if self.max_num_frames_per_episode:
            frames = {
                "episode_frame_number": self.emulator.getEpisodeFrameNumber(),
                "frame_number": self.emulator.getFrameNumber(),
            }
            info |= frames | {"lives": info["ale.lives"]}
        return info

    def joystick(self, action: Any) -> int:
        """The emulator's code for an action, which may come as an array of one."""
        return self._action_set[action.item() if isinstance(action, np.ndarray) else action]

    def render(self, mode: str = "human") -> Any:
        if mode not in self.metadata["render.modes"]:
            raise UnsupportedMode(f"Atari renders as 'human' or 'rgb_array', not as {mode!r}.")
        return self._get_image() if "rgb_array" in (mode, self.render_mode) else display.show(self._get_image)

    def get_action_meanings(self) -> list[str]:
        return list(self._meanings)

    def clone_state(self, include_rng: bool = False) -> np.ndarray:
        """The game's state, by default without the stream that makes actions stick."""
        return self.emulator.encodeState(self.emulator.cloneState(include_rng=include_rng))

    def clone_full_state(self) -> np.ndarray:
        return self.clone_state(include_rng=True)

    def restore_state(self, state: np.ndarray) -> None:
        self.emulator.restoreState(self.emulator.decodeState(state))

    restore_full_state = restore_state

    def rewind(self, state: np.ndarray) -> None:
        """Go back to a state that a reset is to follow. Of another ale-py's, take what outlasts the reset."""
        data = state.tobytes()
        if not self.emulator.can_read(data):
            self._load(self.emulator.getInt("random_seed"))
            data = saved_state.carry_over(data, self.clone_full_state().tobytes())
        self.emulator.restoreState(ALEState(data))

    def state_dict(self) -> dict[str, Any]:
        game = {"before_reset": self._before_reset, "played": np.array(self.played), "ram": self.emulator.getRAM()}
        sticky, seed = self.emulator.getFloat("repeat_action_probability"), self.emulator.getInt("random_seed")
        game |= {"rom": self.rom, "has_two_streams": self._began_with_two_streams}
        return game | {"ale_py": ale_py.__version__, "sticky": sticky, "seed": seed}

    def _require_dump(self, state: dict[str, Any]) -> None:
        if (saved := state.get("rom") or roms.digest(roms.shipped(self.game))) != self.rom:
            raise UserError(
                f"This game of {self.game} was saved on the dump {saved}, but {self.game_path} is {self.rom}. "
                f"Set {roms.VARIABLE} as it was then."
            )

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if self.emulator is None:
            self._open_emulator(state["sticky"])
        self._require_dump(state)
        # Without a reset to start from, the game is as its seed left it. Earlier releases did not save that.
        if "seed" in state and (state["before_reset"] is None or self.played is None):
            self.emulator.setFloat("repeat_action_probability", state["sticky"])
            self._load(state["seed"])
        # A clone lacks the held sticky action, the screen and some games' counters. A reset sets them all,
        # so the game is played again from there. With ALL_GAMES=1, tests/atari/test_state.py checks every game.
        if state["before_reset"] is not None:
            try:
                self.rewind(state["before_reset"])
            except _MISREAD:
                self._load(self.emulator.getInt("random_seed"))
            self._restart_as_saved(state)
        for joystick in state["played"][len(self.played) :].tolist():
            self.emulator.act(joystick)
            self.played.append(joystick)
        if not np.array_equal(self.emulator.getRAM(), state["ram"]):
            self.restart()
            writer = state.get("ale_py", "0.12")
            say_once(
                f"A game of {self.game}, saved under ale-py {writer}, went another way when it was played again "
                f"under {ale_py.__version__}. A new game takes its place."
            )
            raise CannotRestore

    def _restart_as_saved(self, state: dict[str, Any]) -> None:
        if not state.get("has_two_streams", True):
            return self.restart()
        self._before_reset, self._began_with_two_streams = self.clone_full_state(), True
        Emulator.reset_game(self.emulator)
        self.played.clear()

    def __getstate__(self) -> dict[str, Any]:
        sticky = self.emulator.getFloat("repeat_action_probability")
        emulator = (sticky, self.emulator.getInt("random_seed"), self.clone_full_state())
        own = {name: value for name, value in vars(self).items() if name not in ("emulator", "_atari_py")}
        return own | {"ale": emulator, "_replay": self.state_dict()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        sticky, emulator_seed, game = state["ale"]
        vars(self).update(state)
        replay = vars(self).pop("_replay", None)
        del vars(self)["ale"]
        self._open_emulator(sticky)
        self._require_dump(replay or {})
        self._load(emulator_seed)
        is_same_release = replay is None or replay["ale_py"] == ale_py.__version__
        if is_same_release and self.emulator.can_read(game.tobytes()):
            self.restore_full_state(game)
            self.played += state.get("played", b"")
            self._before_reset = state.get("_before_reset")
            self._began_with_two_streams = (replay or {}).get("has_two_streams", True)
        elif replay is not None:
            with contextlib.suppress(CannotRestore):
                self.load_state_dict(replay)
        else:
            self.rewind(game)
            self.restart()
            say_once(f"A game of {self.game} was pickled under another ale-py. A new game takes its place.")

    def _get_image(self) -> np.ndarray:
        return self.emulator.getScreenRGB2()

    def _get_ram(self) -> np.ndarray:
        return self.emulator.getRAM()

    def _get_obs(self) -> np.ndarray:
        if self._obs_type == "grayscale":
            return self.emulator.getScreenGrayscale()
        return self._get_ram() if self._obs_type == "ram" else self._get_image()
