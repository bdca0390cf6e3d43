"""The fused Atari pipeline: the classic wrappers' results, without processing frames that nobody sees."""

from collections.abc import Callable
from typing import Any

from baselines_compat.atari.game import Game
from baselines_compat.atari.ids import screen_spec
from baselines_compat.atari.protocol import Protocol
from baselines_compat.atari.view import AgentView
from baselines_compat.atari.wrappers import EpisodicLifeEnv, FireResetEnv
from baselines_compat.envs.atari_ids import TODAYS_FRAME_LIMIT


def make_pipeline(
    env_id: str,
    protocol: Protocol,
    seed: int | None = None,
    monitor: Callable[[Any], Any] | None = None,
    *,
    channel_first: bool = False,
    mode: int | None = None,
    difficulty: int | None = None,
) -> AgentView:
    """One preprocessed game. `monitor` wraps it at the level of whole games and raw rewards."""
    emulator: dict[str, Any] = {"frameskip": 1, "full_action_space": protocol.full_action_space}
    emulator |= {name: value for name, value in (("mode", mode), ("difficulty", difficulty)) if value is not None}
    if protocol.sticky is not None:
        emulator["repeat_action_probability"] = protocol.sticky
    if protocol.seeding == "gymnasium":
        emulator |= {"gymnasium_seeding": True, "max_num_frames_per_episode": TODAYS_FRAME_LIMIT}
    env: Any = Game(screen_spec(env_id).make(seed=seed, **emulator), protocol)
    if monitor is not None:
        env = monitor(env)
    if protocol.life == "end":
        env = EpisodicLifeEnv(env)
    if protocol.fire and "FIRE" in env.unwrapped.get_action_meanings():
        env = FireResetEnv(env)
    return AgentView(env, protocol, channel_first)
