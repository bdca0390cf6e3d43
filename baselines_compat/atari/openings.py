"""Starting a game from a saved state, in place of emulating its reset and its no-ops.

A reset emulates about 70 frames, and restoring a state costs as much as two. But RAM outlasts a reset, so this is
exact only in some games. A saved state also lacks a few things, such as the sprites' masks, so each start is checked.

`ALL_GAMES=1 scripts/test tests/atari/test_openings.py` checks each of the 49 games against 240 real resets. Sticky
actions, random starts and any ale-py but 0.12 get the real reset.
"""

import zlib
from typing import Any, NamedTuple

import ale_py
from ale_py import Action, ALEState

from baselines_compat.atari import saved_state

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
    state: bytes
    screen: int  # Its checksum.
    frames: int  # The emulator's count, over all games.


_openings: dict[tuple, list[_Opening]] = {}  # For each game, mode and difficulty, one for each number of no-ops.


def is_exact(env: Any, opening: list[int]) -> bool:
    """`opening` has the joystick at each frame after the reset."""
    is_idle = len(opening) <= MOST_NOOPS and set(opening) == {Action.NOOP.value}
    is_proven = env.game in EXACT_GAMES and ale_py.__version__.startswith(PROVEN_RELEASE)
    is_stock = env.game_mode is None and env.game_difficulty is None
    # A state also lacks the held action, which matters where actions stick.
    return is_idle and is_proven and is_stock and env.emulator.getFloat("repeat_action_probability") == 0


def start(ale: Any, game: str, noops: int) -> None:
    """As `reset_game`, followed by 1 to `MOST_NOOPS` frames of doing nothing."""
    before = ale.cloneState()
    key = (game, before.getCurrentMode(), before.getDifficulty())
    if key not in _openings:
        _openings[key] = _record(ale)
    skipped = max(noops - _EMULATED, 0)
    first, last = (_later(_openings[key][count], before.getFrameNumber()) for count in (skipped, noops))
    ale.restoreState(ALEState(first.state))
    _idle(ale, noops - skipped)
    if _now(ale) != last:
        ale.restoreState(before)
        ale.reset_game()
        _idle(ale, noops)


def _idle(ale: Any, frames: int) -> None:
    for _ in range(frames):
        ale.act(Action.NOOP)


def _now(ale: Any) -> _Opening:
    return _Opening(ale.cloneState().serialize(), zlib.crc32(ale.getScreen()), ale.getFrameNumber())


def _later(opening: _Opening, frames: int) -> _Opening:
    """The same opening, in an emulator that has played so many more frames."""
    total = opening.frames + frames
    return _Opening(saved_state.with_frame_number(opening.state, total), opening.screen, total)


def _record(ale: Any) -> list[_Opening]:
    earlier, openings = ale.getFrameNumber(), []
    ale.reset_game()
    for _ in range(MOST_NOOPS + 1):
        openings.append(_later(_now(ale), -earlier))
        _idle(ale, 1)
    return openings
