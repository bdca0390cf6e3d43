"""What a file's entry sets that no flag does. Importing this does not load torch."""

import dataclasses
from typing import Any

from baselines_compat.algorithms.config import Config
from baselines_compat.networks.architecture import Architecture

PREFIX = "recipe."


@dataclasses.dataclass(frozen=True)
class Normalization:
    """The arguments of `VecNormalize`."""

    norm_obs: bool = True
    norm_reward: bool = True
    clip_obs: float = 10.0
    clip_reward: float = 10.0
    gamma: float = 0.99
    epsilon: float = 1e-8


@dataclasses.dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    normalization: Normalization | None

    def network(self) -> Architecture:
        if (scaling := self.normalization) is None or not scaling.norm_obs:
            return self.architecture
        clip = (-scaling.clip_obs, scaling.clip_obs)
        return dataclasses.replace(self.architecture, normalize=True, clip=clip, variance_floor=scaling.epsilon)

    def flat(self, config: Config) -> dict[str, Any]:
        """For a run's record: whatever no flag tells, where it is not the usual value."""
        flags = config.flags()
        unflagged = {name: value for name, value in _unusual(config).items() if name not in (*flags, "one_copy")}
        network = {f"network.{name}": value for name, value in _unusual(self.architecture).items()}
        arguments = _unusual(self.normalization or Normalization())
        scaling = {f"normalize.{name}": value for name, value in arguments.items()}
        return {PREFIX + name: _plain(value) for name, value in (unflagged | network | scaling).items()}


def _unusual(settings: Any) -> dict[str, Any]:
    usual = vars(type(settings)())
    return {name: value for name, value in vars(settings).items() if value != usual[name]}


def _plain(value: object) -> object:
    return ",".join(map(str, value)) if isinstance(value, tuple) else value
