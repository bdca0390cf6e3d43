"""What an entry sets that no flag does. Importing this does not load torch."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from baselines_compat.algorithms.config import Config
from baselines_compat.algorithms.config.on_policy import PPOConfig
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError

PREFIX = "recipe."  # Of the names under which a run records these settings.
# A setting's factor, as a function of the share of the run that is done.
Shape = Callable[[float], float]


class RewardScaling(NamedTuple):
    gamma: float
    clip: float
    variance_floor: float


@dataclasses.dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    schedules: dict[str, Shape]  # Those that the flag --anneal cannot express.
    rewards: RewardScaling | None
    record: dict[str, Any]

    def scheduled(self, config: Config) -> Config:
        """The Config that the algorithm gets, in which the schedules start from the flags' values."""
        changes: dict[str, Any] = {
            name: functools.partial(_value, getattr(config, name), shape) for name, shape in self.schedules.items()
        }
        return dataclasses.replace(config, **changes)

    def check_ranks(self, config: Config, ranks: int) -> None:
        if self.architecture.lstm and isinstance(config, PPOConfig) and ranks > 1 and config.nminibatches > 1:
            raise UserError(
                "The policy has an LSTM, whose minibatches are whole envs and so would depend on the ranks. "
                "Use one rank, or --nminibatches 1."
            )


def _value(first: float, shape: Shape, remaining: float) -> float:
    return first * shape(1 - remaining)
