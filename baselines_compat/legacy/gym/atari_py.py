"""`atari_py`, on ale-py and the ROMs of the old ids.

It is atari-py 0.2.6's API. `list_games` has all of ale-py's games for one player. A cloned state is an object that
needs no `deleteState`, and an encoded one has ale-py's format. A gym env's `unwrapped.ale` has this interface too, but
ale-py's shapes under `ALE/` ids and gymnasium's seeding.
"""

import os

from baselines_compat.atari import roms
from baselines_compat.atari.interface import ALEInterface
from baselines_compat.envs import atari_ids

__all__ = ["ALEInterface", "get_game_path", "get_games_dir", "list_games"]

list_games = atari_ids.games


def get_games_dir() -> str:
    return str(roms.folder() or os.path.dirname(roms.shipped("pong")))


def get_game_path(game_name: str) -> str:
    """Scripts ask whether the path exists, so an unknown game has one too."""
    if game_name in list_games():
        return roms.for_old_id(game_name)
    return os.path.join(get_games_dir(), f"{game_name}.bin")
