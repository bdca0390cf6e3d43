"""What stands between the emulator and the agent."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Protocol:
    start_max: int = 30
    fire: bool = True
    skip: int = 4
    size: int = 84
    scale: bool = False
    stack: int = 4
    clip_rewards: bool = True
    episode_life: bool = True
