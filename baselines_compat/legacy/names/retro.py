"""gym-retro, with the names of its release for the Sonic contest. It needs the `retro` extra."""

VERSION = "0.8.0"
_OURS = "legacy.gym.retro"

MODULES: dict[str, dict[str, str]] = {
    "": {
        _OURS: "RetroEnv make get_game_path list_games list_states ACTIONS_ALL=Actions.ALL "
        "ACTIONS_FILTERED=Actions.FILTERED ACTIONS_DISCRETE=Actions.DISCRETE "
        "ACTIONS_MULTI_DISCRETE=Actions.MULTI_DISCRETE STATE_DEFAULT=State.DEFAULT STATE_NONE=State.NONE",
        "@stable_retro": "Actions Movie Observations RetroEmulator State core_path get_core_path get_romfile_system "
        "get_system_info",
    },
    "data": {
        _OURS: "get_file_path list_games list_scenarios list_states GameData=data.GameData "
        "get_romfile_path=data.get_romfile_path verify_hash=data.verify_hash",
        "@stable_retro.data": "DATA_PATH EMU_CORES EMU_EXTENSIONS EMU_INFO Integrations add_custom_integration "
        "add_integrations get_known_hashes groom_rom merge path",
    },
    "enums": {"@stable_retro": "Actions Observations State"},
    "examples.discretizer": {"legacy.baselines.retro_wrappers": "Discretizer SonicDiscretizer"},
    "import": {"@stable_retro.scripts.import_path": "main"},
    "retro_env": {_OURS: "RetroEnv"},
    "scripts.playback_movie": {_OURS: "main=playback_movie.main"},
}
