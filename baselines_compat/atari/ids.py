"""Which ids preprocessing can start from."""

import dataclasses

from baselines_compat import envs
from baselines_compat.atari import roms
from baselines_compat.atari.protocol import Protocol
from baselines_compat.envs import atari_ids
from baselines_compat.envs.registration import EnvSpec
from baselines_compat.support.errors import UserError


def frame_by_frame_spec(env_id: str) -> EnvSpec:
    """The spec of an Atari id that shows every frame or, like the `ALE/` ids, is meant to be told its skip."""
    spec = envs.spec(env_id)
    if spec.entry_point != atari_ids.ENTRY_POINT:
        raise UserError(f"{env_id} is not an Atari game. Use an id such as BreakoutNoFrameskip-v4.")
    instead = f"Use {atari_ids.title(spec.kwargs['game'])}NoFrameskip-v4."
    if spec.kwargs.get("frameskip") != 1 and not spec.id.startswith("ALE/"):
        raise UserError(f"{env_id} skips frames itself, and the preprocessing would skip them again. {instead}")
    return spec


def screen_spec(env_id: str) -> EnvSpec:
    """Refuse an id that the pipeline cannot run, without loading a game."""
    spec = frame_by_frame_spec(env_id)
    if spec.kwargs["obs_type"] == "ram":
        raise UserError(f"{env_id} shows the console's memory, not its screen. Use {env_id.replace('-ram', '')}.")
    return spec


def split_ids(env_ids: str) -> list[str]:
    return [env_id.strip() for env_id in env_ids.split(",")]


def for_games(env_ids: str, protocol: Protocol) -> tuple[list[str], Protocol]:
    """The checked ids in a list with commas, and the protocol under which one agent can play them all."""
    games = [screen_spec(env_id).id for env_id in split_ids(env_ids)]
    if len(set(games)) < len(games):
        raise UserError(f"{env_ids} names a game twice.")
    return games, dataclasses.replace(protocol, full_action_space=True) if len(games) > 1 else protocol


def dump_of(env_id: str, protocol: Protocol | None = None) -> str:
    """The digest of the ROM that an id plays here."""
    spec = envs.spec(env_id)
    is_old = not spec.id.startswith("ALE/") and (protocol is None or protocol.seeding == "gym")
    return roms.digest((roms.for_old_id if is_old else roms.shipped)(spec.kwargs["game"]))


def dumps_of(env_ids: list[str], protocol: Protocol) -> str:
    return ",".join(dump_of(env_id, protocol) for env_id in env_ids)


def recorded_dumps(env_ids: list[str], recorded: str | None) -> dict[str, str]:
    """The digest of each game's ROM, from `dumps_of`. What has no record was played before there was a choice."""
    games = [envs.spec(env_id).kwargs["game"] for env_id in env_ids]
    digests = recorded.split(",") if recorded else [roms.digest(roms.shipped(game)) for game in games]
    return dict(zip(games, digests, strict=False))
