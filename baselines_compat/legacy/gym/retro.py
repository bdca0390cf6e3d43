"""gym-retro, on its successor stable-retro."""

import copy
from typing import Any

import numpy as np
import stable_retro
from stable_retro import Actions, Observations, State, data
from stable_retro.scripts import playback_movie  # noqa: F401  It needs the old names of games.

from baselines_compat.envs import display, seeding
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.from_gymnasium import old_space
from baselines_compat.envs.state import CannotRestore
from baselines_compat.support.notices import say_once

_VERSION = "-v0"  # stable-retro has added this to the names of its games.
_REVISED = """MortalKombatII-Genesis Pong-Atari2600 SamuraiShodown-Genesis SuperMarioBros3-Nes
TeenageMutantNinjaTurtlesIITheArcadeGame-Nes""".split()
_todays_file_path = data.get_file_path


def get_file_path(game: str, file: str, inttype: Any = data.Integrations.DEFAULT) -> str | None:
    return _todays_file_path(game, file, inttype) or _todays_file_path(game + _VERSION, file, inttype)


data.get_file_path = get_file_path  # stable-retro finds each file of a game through this.


def get_game_path(game: str) -> str:
    return data.get_romfile_path(game).rpartition("/")[0]


def list_games(inttype: Any = data.Integrations.DEFAULT) -> list[str]:
    return sorted({game.removesuffix(_VERSION) for game in data.list_games(inttype)})


def list_states(game: str, inttype: Any = data.Integrations.DEFAULT) -> list[str]:
    return sorted({*data.list_states(game, inttype), *data.list_states(game + _VERSION, inttype)})


def list_scenarios(game: str, inttype: Any = data.Integrations.DEFAULT) -> list[str]:
    return sorted({*data.list_scenarios(game, inttype), *data.list_scenarios(game + _VERSION, inttype)})


def make(game: str, state: Any = State.DEFAULT, inttype: Any = data.Integrations.DEFAULT, **kwargs: Any) -> "RetroEnv":
    return RetroEnv(game, state, inttype=inttype, **kwargs)


class RetroEnv(Env, stable_retro.RetroEnv):
    """A saved state lacks the variables of a scenario's script, so an episode is restored by playing it again."""

    metadata = {"render.modes": ["human", "rgb_array"], "video.frames_per_second": 60.0}
    BUTTONS = property(lambda self: self.buttons)
    np_random: Any = None
    _STATE_KEYS = "action_space observation_space multi_rewards np_random state_dict()"

    def __init__(
        self,
        game: str,
        state: Any = State.DEFAULT,
        scenario: str | None = None,
        info: str | None = None,
        use_restricted_actions: Any = Actions.FILTERED,
        record: Any = False,
        players: int = 1,
        inttype: Any = data.Integrations.STABLE,
        obs_type: Any = Observations.IMAGE,
    ) -> None:
        self.em: Any = None
        self.data: Any = None
        self._start: bytes | None = None
        self._actions: list[Any] = []
        try:
            data.get_romfile_path(game, inttype)
        except FileNotFoundError as error:
            raise FileNotFoundError(f"{error}. To add your ROMs, run: python -m retro.import FOLDER") from None
        if isinstance(state, str) and not get_file_path(game, state.removesuffix(".state") + ".state", inttype):
            raise FileNotFoundError(f"{game} has no state {state!r}, but only {list_states(game, inttype)}.")
        if game in _REVISED:
            say_once(f"stable-retro has revised {game}, so its rewards, infos or first state differ from gym-retro's.")
        options = (use_restricted_actions, record, players, inttype, obs_type)
        stable_retro.RetroEnv.__init__(self, game, state, scenario, info, *options, render_mode=None)
        self.observation_space, self.action_space = old_space(self.observation_space), old_space(self.action_space)
        self.multi_rewards = True
        RetroEnv.seed(self)

    def seed(self, seed: int | None = None) -> list[int]:
        self.np_random, seed = seeding.np_random(seed)
        return [seed, seeding.hash_seed(seed + 1) % 2**31]

    def reset(self) -> Any:
        self._start, self._actions = self.initial_state or self.em.get_state(), []
        return stable_retro.RetroEnv.reset(self)[0]

    def step(self, a: Any) -> Step:
        kept = copy.copy(a)
        observation, reward, done, _, info = stable_retro.RetroEnv.step(self, a)
        self._actions.append(kept)
        return observation, reward, done, info

    def render(self, mode: str = "human", close: bool = False) -> Any:
        if close:
            return None
        frame = self.get_screen() if self.img is None else self.img
        return frame if mode == "rgb_array" else display.show(lambda: frame)

    def close(self) -> None:
        """A process can have only one emulator at a time."""
        stable_retro.RetroEnv.close(self)

    def __getstate__(self) -> Any:
        raise TypeError("An emulator cannot be copied. Use env.em.get_state(), or make the env in the worker.")

    def state_dict(self) -> dict[str, Any]:
        if self._start is None or not hasattr(self, "em"):
            return {}
        return {"start": self._start, "actions": np.array(self._actions), "ram": self.get_ram()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if not state:
            return
        self._start, self._actions = state["start"], list(state["actions"])
        self.em.set_state(self._start)
        self._press([np.zeros(self.num_buttons, np.uint8)] * self.players)
        self.data.reset()
        self.data.update_ram()
        for action in self._actions:
            self._press(self.action_to_array(copy.copy(action)))
            self.data.update_ram()
        if not np.array_equal(self.get_ram(), state["ram"]):
            raise CannotRestore

    def _press(self, masks: list[np.ndarray]) -> None:
        for player, mask in enumerate(masks):
            self.em.set_button_mask(mask, player)
        self.em.step()
