"""What stands between the emulator and the agent."""

import dataclasses
from typing import Any

from baselines_compat.support.errors import UserError


def _field(default: Any, help: str, allowed: Any = (False, True)) -> Any:
    return dataclasses.field(default=default, metadata={"help": help, "allowed": allowed})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Protocol:
    """How an Atari game is preprocessed, as a frozen dataclass. The defaults are the protocol `deepmind`."""

    start: str = _field("noops", "how a game starts: frames of nothing, or random steps", ("noops", "random"))
    start_max: int = _field(30, "the most frames or steps in such a start; 0 for none", range(1001))
    fire: bool = _field(True, "press FIRE after a reset")
    sticky: float | None = _field(
        None, "the chance that an action sticks for a frame; unless it is set, the id decides", None
    )
    full_action_space: bool = _field(False, "offer all 18 actions")
    skip: int = _field(4, "frames in a step", range(1, 1001))
    pool: bool = _field(True, "show the maximum of a step's last two frames, and not the last")
    color: str = _field("grey", "OpenCV's grey, the emulator's, or colour", ("grey", "emulator-grey", "rgb"))
    size: int = _field(84, "the side of a frame", range(1, 257))
    resize: str = _field("area", "how frames shrink; bilinear is antialiased", ("area", "bilinear"))
    scale: bool = _field(False, "give floats from 0 to 1, and not bytes")
    normalize: bool = _field(False, "normalise each pixel by running statistics")
    stack: int = _field(4, "frames in an observation", range(1, 65))
    zero_pad: bool = _field(False, "start a stack with zeros, and not with copies of its first frame")
    clip_rewards: bool = _field(True, "give the reward's sign")
    life: str = _field(
        "end",
        "a lost life ends the episode, cuts the return with no reset, sets info['life_loss'], or is ignored",
        ("end", "cut", "flag", "ignore"),
    )
    max_steps: int = _field(0, "steps after which a game is cut; 0 leaves it to the id", range(10**9))
    same_seed: bool = _field(False, "seed the env again at every reset")
    seeding: str = _field("gym", "whose seeding and frame limit to follow", ("gym", "gymnasium"))
    final_frame: str = _field("classic", "whose frame to show as a game ends", ("classic", "dopamine", "gymnasium"))

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, allowed = getattr(self, field.name), field.metadata["allowed"]
            if isinstance(allowed, range):
                fits = hasattr(value, "__index__") and int(value) in allowed
                allowed = f"a whole number from {allowed[0]} to {allowed[-1]:,}"
            elif allowed is None:
                fits, allowed = value is None or 0 <= value <= 1, "a chance from 0 to 1"
            else:
                fits, allowed = value in allowed, " or ".join(map(repr, allowed))
            if not fits:
                raise UserError(f"A protocol's {field.name} is {allowed}, not {value!r}.")

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.size, self.size, self.stack * (3 if self.color == "rgb" else 1)


_TODAY = Protocol(seeding="gymnasium", fire=False)
PROTOCOLS = {
    "deepmind": Protocol(),
    "sb3": Protocol(seeding="gymnasium"),
    "dopamine": dataclasses.replace(
        _TODAY, start_max=0, sticky=0.25, color="emulator-grey", zero_pad=True, clip_rewards=False, life="ignore",
        final_frame="dopamine",
    ),
    "torchrl": dataclasses.replace(
        _TODAY, start="random", pool=False, resize="bilinear", scale=True, normalize=True, life="cut", max_steps=4500
    ),
    "world-model": dataclasses.replace(
        _TODAY, full_action_space=True, color="rgb", size=64, stack=1, clip_rewards=False, life="flag",
        final_frame="gymnasium",
    ),
}  # fmt: skip


def get_protocol(protocol: str | Protocol = "deepmind", **changes: Any) -> Protocol:
    """A protocol by its name, with any fields changed.

    A stack starts with copies of its first frame, unless `zero_pad` is set. Unlike TorchRL, `torchrl` rounds frames to
    bytes and draws its random start from the env's own stream. On its own it normalises by statistics that slowly
    forget, and in `run_atari` the network normalises by those of all envs and steps.
    """
    if not isinstance(protocol, Protocol) and protocol not in PROTOCOLS:
        raise UserError(f"There is no protocol {protocol!r}. There are: {', '.join(PROTOCOLS)}.")
    return dataclasses.replace(protocol if isinstance(protocol, Protocol) else PROTOCOLS[protocol], **changes)


def deepmind_with(
    episode_life: bool = True, clip_rewards: bool = True, frame_stack: bool = False, scale: bool = False
) -> Protocol:
    """The protocol that `wrap_deepmind` gives with these arguments."""
    life, stack = "end" if episode_life else "ignore", 4 if frame_stack else 1
    return Protocol(life=life, clip_rewards=bool(clip_rewards), stack=stack, scale=bool(scale))
