"""atari-py, the emulator under gym up to 0.19."""

VERSION = "0.2.6"

MODULES: dict[str, dict[str, str]] = {
    "": {"legacy.gym.atari_py": "ALEInterface get_game_path list_games"},
    "ale_python_interface": {"legacy.gym.atari_py": "ALEInterface"},
    "games": {"legacy.gym.atari_py": "get_game_path get_games_dir list_games"},
}
