"""Who published which scores, and how they measured them. `data/NOTICE` has the credits and licences."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from launchers.report.reading.measure import Measure


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    where: str
    seeds: int
    metric: str
    spread: str
    measure: Measure | None  # None for an evaluation of the final model.
    protocol: str = "deepmind"
    exploration_steps: int | None = None  # The length of its only schedule, if that does not follow the run's.


SOURCES = (
    Source(
        name="rl-baselines-zoo",
        file="zoo",
        where="araffin/rl-baselines-zoo, benchmark.md",
        seeds=1,
        metric="the mean return of one agent in 150,000 steps of evaluation",
        spread="the standard deviation over its episodes",
        measure=None,
    ),
    Source(
        name="OpenAI baselines",
        file="baselines",
        where="openai/baselines, the curves in benchmarks_atari10M.htm and benchmarks_mujoco1M.htm",
        seeds=6,
        metric="the training return, under a smoothing that the source does not state",
        spread="a spread that the source draws but does not define",
        measure=Measure(100),  # The window of the mean return that baselines logs.
    ),
    Source(
        name="Dopamine",
        file="dopamine",
        where="google/dopamine, the agent DQN in baselines/atari/data",
        seeds=5,
        metric="the mean training return of the last 250,000 steps",
        spread="the standard deviation over seeds",
        measure=Measure(250_000, in_steps=True),
        protocol="dopamine",
        exploration_steps=250_000,
    ),
    Source(
        name="rl-trained-agents",
        file="rl-trained-agents",
        where="DLR-RM/rl-trained-agents, the monitor file of her/FetchReach-v1_1, from stable-baselines3",
        seeds=1,
        metric="the success rate of the last 20 training episodes",
        spread="the standard deviation over those episodes",
        measure=Measure(20, success=True),
    ),
)


class Score(NamedTuple):
    source: Source
    score: float
    spread: float


@dataclass(frozen=True)
class Series:
    """The scores of one algorithm on one env, after each `every` steps up to the end of its training."""

    source: Source
    algo: str
    env: str
    every: int
    scores: list[float]
    spreads: list[float]

    @property
    def steps(self) -> range:
        return range(self.every, self.every * len(self.scores) + 1, self.every)

    def at(self, steps: int) -> Score:
        index = self.steps.index(steps)
        return Score(self.source, self.scores[index], self.spreads[index])


@functools.cache
def all_series() -> list[Series]:
    data = Path(__file__).with_name("data")
    return [
        Series(source, **json.loads(line))
        for source in SOURCES
        for line in (data / f"{source.file}.jsonl").read_text(encoding="utf-8").splitlines()
    ]
