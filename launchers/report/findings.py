"""A report's numbers: for each env and setting, and over the games."""

import argparse
import statistics
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from baselines_compat.logs import description
from launchers.presets.games import family_of, game_of, human_normalized
from launchers.report.aggregates import Estimate, aggregates
from launchers.report.published.matching import Comparison, compare
from launchers.report.published.sources import Score
from launchers.report.reading.result import Result, grouped
from launchers.report.reading.selection import Columns


class Cell(NamedTuple):
    """The runs of one setting on one env."""

    results: list[Result]
    published: Comparison | None = None  # None unless it was asked for.

    @property
    def scores(self) -> list[float]:
        return [result.score for result in self.results if result.score is not None]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def deviation(self) -> float | None:
        return statistics.stdev(self.scores) if len(self.scores) > 1 else None

    @property
    def normalized(self) -> np.ndarray | None:
        """None without a human score, or where the human had less time."""
        game = game_of(self.results[0].env_id)
        if game is None or any(result.has_long_game for result in self.results):
            return None
        return np.array([human_normalized(game, score) for score in self.scores])


@dataclass
class Column:
    """One setting."""

    label: str
    results: list[Result]
    cells: dict[str, Cell]
    normalized: list[np.ndarray]  # The scores that its aggregates are of.
    aggregates: dict[str, Estimate]

    @property
    def source(self) -> str:
        return self.results[0].source

    @property
    def steps(self) -> int:
        """Those that were asked for, or else a typical run's."""
        counted = statistics.median_low(result.steps for result in self.results)
        settings = self.results[0].settings
        return description.last_step(settings) if "num_timesteps" in settings else counted

    @property
    def step_range(self) -> tuple[int, int] | None:
        """The fewest and the most steps, where one number does not hold for all its runs."""
        fewest, most = (pick(result.steps for result in self.results) for pick in (min, max))
        is_short = any(result.is_finished is False or result.falls_short_of(most) for result in self.results)
        return (fewest, most) if is_short else None

    @property
    def published(self) -> dict[str, Score]:
        """For the envs that have one."""
        return {
            env: cell.published.score for env, cell in self.cells.items() if cell.published and cell.published.score
        }

    def compare_with_published(self, args: argparse.Namespace) -> None:
        self.cells = {
            env: Cell(cell.results, compare(cell.results, self.steps, args)) for env, cell in self.cells.items()
        }


@dataclass
class Findings:
    columns: list[Column]
    env_ids: list[str]
    games: list[str]  # The env ids that the aggregates are over.


def find(columns: Columns) -> Findings:
    """Aggregates can be compared only over the same games, so they are of those that all settings have."""
    cells = {
        label: {env_id: Cell(own) for env_id, own in grouped(results, lambda result: result.env_id).items()}
        for label, results in columns.items()
    }
    env_ids = sorted({env_id for own in cells.values() for env_id in own})
    with_games = [own for own in cells.values() if any(map(game_of, own))]
    games = [
        env_id
        for env_id in env_ids
        if game_of(env_id) and all(env_id in own and own[env_id].normalized is not None for own in with_games)
    ]
    if len(set(map(family_of, games))) > 1:  # Their games behave differently, and one game might count twice.
        games = []
    made = []
    for label, own in cells.items():
        found = [own[env_id].normalized for env_id in games if env_id in own]
        normalized = [scores for scores in found if scores is not None]
        made.append(Column(label, columns[label], own, normalized, aggregates(normalized) if normalized else {}))
    return Findings(made, env_ids, games)
