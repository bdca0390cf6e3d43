"""A table of figures beside their peers': the rounds that take turns, the ratios, and the musts."""

from __future__ import annotations

import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from benchmarks.measure import Process, close_all


class Row(NamedTuple):
    """`ours` and `peer` give a figure each time that they are called. A must is for their ratio, if there is one."""

    name: str
    ours: Callable[[], float]
    peer: Callable[[], float] | None = None
    at_least: float | None = None
    at_most: float | None = None


def task_rows(tasks: Iterable[str], ours: Process, peer: Process | None) -> list[Row]:
    """For two processes that each `serve` these tasks."""
    return [Row(task, ours.doing(task), peer and peer.doing(task)) for task in tasks]


class Table(NamedTuple):
    """Neighbouring rows that have the same peer take turns with it, and it is measured once in each round."""

    title: str
    peer: str
    rows: Sequence[Row]
    unit: str = "steps/s"
    rounds: int = 3
    mean_at_least: float | None = None  # With this, a last row has the geometric mean of the ratios.

    def print(self, pattern: str = "", rounds: int | None = None) -> None:
        rows, rounds = [row for row in self.rows if re.search(pattern, row.name)], rounds or self.rounds
        if not rows:
            return
        _line(f"\n| {self.title}, {rounds} round{'s' * (rounds > 1)}", self.unit, self.peer, "Ratio", "Must")
        print("|---|--:|--:|--:|---|")
        every_ratio = []
        for row, own, peer in _in_turn(rows, rounds):
            ratios = [a / b for a, b in zip(own, peer, strict=False)]
            verdict = _verdict(ratios or own, row.at_least, row.at_most)
            _line(f"| {row.name}", _summary(own), _summary(peer), _summary(ratios), verdict)
            every_ratio.append(ratios)
        close_all()
        if self.mean_at_least is not None:
            means = [statistics.geometric_mean(ratios) for ratios in zip(*every_ratio, strict=True)]
            _line("| Geometric mean", "", "", _summary(means), _verdict(means, self.mean_at_least, None))


def _in_turn(rows: Iterable[Row], rounds: int) -> Iterator[tuple[Row, list[float], list[float]]]:
    """Each row with its figures and its peer's, one for each round."""
    for peer, group in itertools.groupby(rows, lambda row: row.peer):
        neighbours = list(group)
        figures = {measure: [] for measure in (peer, *(row.ours for row in neighbours)) if measure}
        for _, measure in itertools.product(range(rounds), figures):
            figures[measure].append(measure())
        for measure in figures:
            if isinstance(measure, Process):
                measure.close()
        for row in neighbours:
            yield row, figures[row.ours], figures.get(peer, [])


def _line(*cells: str) -> None:
    print(*cells, sep=" | ", end=" |\n", flush=True)


def _summary(values: Sequence[float]) -> str:
    if not values:
        return ""
    median = statistics.median(values)
    form = ",.0f" if median >= 100 else ".2f" if median >= 0.1 else ".2g"
    return f"{median:{form}}" + (f" ({min(values):{form}}–{max(values):{form}})" if len(values) > 1 else "")


def _verdict(values: Sequence[float], at_least: float | None, at_most: float | None) -> str:
    median = statistics.median(values)
    if at_least is not None:
        return f"at least {at_least:g}: {'met' if median >= at_least else 'MISSED'}"
    if at_most is not None:
        return f"at most {at_most:g}: {'met' if median <= at_most else 'MISSED'}"
    return ""
