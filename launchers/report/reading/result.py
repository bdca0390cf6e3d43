"""The unit of a report."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from baselines_compat.logs.curves import Curve

EVALUATION, TRAINING = "evaluation", "training"
# Steps that were counted in monitors are taken for equal to others within this share.
STEP_TOLERANCE = 0.05

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Result:
    """One run on one env."""

    folder: Path
    env_id: str
    name: str  # What its column is called, unless another has that name too.
    settings: dict[str, Any]  # All that its column's runs share.
    seed: str | None
    steps: int
    unsure_steps: int = 0  # The most that episodes under way may add to steps that were counted in monitors.
    is_finished: bool | None = None  # None where nothing tells, as of an old run.
    versions: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)  # The flags that a script was not given.
    code: dict[str, str] = field(default_factory=dict)  # The digests of the user's files that it loaded.
    began_with: str | None = None  # The steps or envs that it had before it was given others.
    gap: str | None = None  # What its monitor files lack.
    curve: Curve | None = None
    # The score is training's until the model has been played.
    score: float | None = None
    episodes: int = 0
    cut_by_horizon: int = 0
    has_long_game: bool = False  # Whether its score may have a game that is longer than the human's.
    model: Path | None = None
    statistics: Path | None = None  # VecNormalize's, for an old model.

    def falls_short_of(self, steps: int) -> bool:
        return self.steps + self.unsure_steps < (1 - STEP_TOLERANCE) * steps

    @property
    def source(self) -> str:
        return TRAINING if self.model is None else EVALUATION


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
