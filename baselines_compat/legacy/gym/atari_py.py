"""`atari_py`, on ale-py and its ROMs."""

import os

from ale_py import roms

from baselines_compat.atari.interface import ALEInterface
from baselines_compat.envs import atari_ids

__all__ = ["ALEInterface", "get_game_path", "get_games_dir", "list_games"]

list_games = atari_ids.games


def get_games_dir() -> str:
    return os.path.dirname(str(roms.get_rom_path("pong")))


def get_game_path(game_name: str) -> str:
    """Scripts ask whether the path exists, so an unknown game has one too."""
    return os.path.join(get_games_dir(), f"{game_name}.bin")
