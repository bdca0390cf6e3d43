"""Every family of Atari ids, for every game that ale-py ships."""

import itertools
from collections.abc import Iterator
from typing import Any

ENTRY_POINT = "baselines_compat.atari:AtariEnv"
TODAYS_FRAME_LIMIT = 108_000
# These need two players, and ale-py ends the process if asked to load one.
_UNPLAYABLE = {"combat", "joust", "maze_craze", "warlords"}


def games() -> list[str]:
    from ale_py import roms

    return [game for game in roms.get_all_rom_ids() if game not in _UNPLAYABLE]


def title(game: str) -> str:
    """`space_invaders` as ids spell it: `SpaceInvaders`."""
    return game.title().replace("_", "")


def rows() -> Iterator[dict[str, Any]]:
    """The arguments of `register` for each id."""
    for game, (ram, obs_type) in itertools.product(games(), [("", "image"), ("-ram", "ram")]):
        name, shared = title(game) + ram, {"game": game, "obs_type": obs_type}
        # At a skip of 4, Space Invaders' blinking lasers are never on screen.
        skip = 3 if game == "space_invaders" else 4
        for version, sticky, limit in [("v0", {"repeat_action_probability": 0.25}, 10_000), ("v4", {}, 100_000)]:
            kwargs = shared | sticky
            yield _row(f"{name}-{version}", limit, kwargs)
            yield _row(f"{name}Deterministic-{version}", 100_000, kwargs | {"frameskip": skip})
            yield _row(f"{name}NoFrameskip-{version}", skip * 100_000, kwargs | {"frameskip": 1})
        v5 = {"frameskip": 4, "repeat_action_probability": 0.25, "max_num_frames_per_episode": TODAYS_FRAME_LIMIT}
        yield _row(f"ALE/{name}-v5", None, shared | v5)


def _row(id: str, limit: int | None, kwargs: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": id,
        "entry_point": ENTRY_POINT,
        "max_episode_steps": limit,
        "kwargs": kwargs,
        "nondeterministic": id.startswith("ElevatorAction-ram"),
    }
