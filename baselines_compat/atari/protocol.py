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


def deepmind_with(
    episode_life: bool = True, clip_rewards: bool = True, frame_stack: bool = False, scale: bool = False
) -> Protocol:
    """The protocol that `wrap_deepmind` gives with these arguments."""
    return Protocol(episode_life=episode_life, clip_rewards=clip_rewards, stack=4 if frame_stack else 1, scale=scale)
