"""Starting a game from a saved state, in place of emulating its reset and its no-ops.

A reset emulates about 70 frames, and restoring a state costs as much as two. But RAM outlasts a reset, so this is
exact only in some games. A saved state also lacks a few things, such as the sprites' masks, so each start is checked.

`ALL_GAMES=1 scripts/test tests/atari/test_openings.py` checks each of the 49 games against 240 real resets. Sticky
actions, random starts, other dumps and any ale-py but 0.12 get the real reset.
"""

import functools
import zlib
from typing import Any, NamedTuple

import ale_py
from ale_py import Action, ALEState

from baselines_compat.atari import roms, saved_state

# In these, the test of this module finds the same states and frames as after real resets, under that release.
EXACT_GAMES = frozenset(
    """
    air_raid amidar asterix atlantis atlantis2 basic_math battle_zone blackjack bowling breakout carnival casino
    centipede darkchambers defender donkey_kong double_dunk et flag_capture frogger gopher jamesbond
    journey_escape keystone_kapers king_kong klax koolaid lost_luggage miniature_golf mr_do ms_pacman
    name_this_game othello pacman pong qbert road_runner robotank skiing space_invaders tetris tic_tac_toe_3d
    trondead turmoil video_checkers video_chess video_pinball wizard_of_wor word_zapper
    """.split()
)
PROVEN_RELEASE = "0.12."
MOST_NOOPS = 30
_EMULATED = 3  # A state has no screen, so the last frames are played.


class _Opening(NamedTuple):
    state: bytes  # With the env's stream, which a start replaces.
    picture: tuple[bytes, int]
    frames: int  # How many the emulator has counted since before the reset.
    draws: int  # How many numbers the env's stream has given since then.


_openings: dict[tuple, list[_Opening]] = {}  # For each emulator and game, one for each number of no-ops.


@functools.cache
def _shipped_rom(game: str) -> str:
    return roms.digest(roms.shipped(game))


def is_exact(env: Any, opening: list[int]) -> bool:
    """`opening` has the joystick at each frame after the reset."""
    is_idle = len(opening) <= MOST_NOOPS and set(opening) == {Action.NOOP.value}
    is_proven = env.game in EXACT_GAMES and ale_py.__version__.startswith(PROVEN_RELEASE)
    is_stock = env.game_mode is None and env.game_difficulty is None and env.rom == _shipped_rom(env.game)
    # A state also lacks the held action, which matters where actions stick.
    return is_idle and is_proven and is_stock and env.emulator.getFloat("repeat_action_probability") == 0


def start(ale: Any, game: str, noops: int, before: bytes) -> None:
    """As `reset_game`, followed by 1 to `MOST_NOOPS` frames of doing nothing. `before` is the full state now."""
    now = ALEState(before)
    key, frames = (type(ale), game, now.getCurrentMode(), now.getDifficulty()), now.getFrameNumber()
    if key not in _openings:
        _openings[key] = _record(ale)
    skipped = max(noops - _EMULATED, 0)
    first, last = _openings[key][skipped], _openings[key][noops]
    stream = saved_state.advanced(saved_state.env_stream(before), first.draws)
    state = saved_state.with_frame_number(first.state, frames + first.frames)
    ale.restoreState(ALEState(saved_state.with_streams(state, env=stream)))
    _idle(ale, noops - skipped)
    if _picture(ale) != last.picture:
        ale.restoreState(now)
        ale.reset_game()
        _idle(ale, noops)


def _idle(ale: Any, frames: int) -> None:
    for _ in range(frames):
        ale.act(Action.NOOP)


def _picture(ale: Any) -> tuple[bytes, int]:
    """The state without its count of frames, and a checksum of the screen."""
    return saved_state.with_frame_number(ale.cloneState().serialize(), 0), zlib.crc32(ale.getScreen())


def _record(ale: Any) -> list[_Opening]:
    def full_state() -> bytes:
        return ale.cloneState(include_rng=True).serialize()

    frames, before, openings = ale.getFrameNumber(), saved_state.env_stream(full_state()), []
    ale.reset_game()
    for _ in range(MOST_NOOPS + 1):
        draws = saved_state.draws_between(before, saved_state.env_stream(state := full_state()))
        openings.append(_Opening(state, _picture(ale), ale.getFrameNumber() - frames, draws))
        _idle(ale, 1)
    return openings
