"""Figures at the width of a paper's page: learning curves, aggregates, and a performance profile."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from baselines_compat.support import files
from launchers.report import aggregates
from launchers.report.findings import Column, Findings
from launchers.report.output.curve_figure import learning_curves
from launchers.report.output.formats import TITLES
from launchers.report.output.sheet import PAGE_INCHES, STYLE, Sheet, Styles, styles_of, with_seeds

KINDS = ("pdf", "png")


def _name(column: Column) -> str:
    return with_seeds(column.label, map(len, column.normalized))


def _caption(mark: str, columns: list[Column]) -> str:
    games = len(columns[0].normalized)
    over = f"{games} game{'s' * (games > 1)}"
    return (
        f"Over {over}. A {mark} is a {aggregates.CONFIDENCE:.0%} stratified bootstrap interval, which needs two seeds."
    )


def intervals(columns: list[Column], styles: Styles, args: argparse.Namespace) -> Figure:
    sheet = Sheet(PAGE_INCHES, 0.75 + 0.28 * len(columns), args)
    for axes, name in zip(sheet.panels.subplots(1, len(aggregates.NAMES), sharey=True), aggregates.NAMES, strict=True):
        for row, column in enumerate(columns):
            value, low, high = column.aggregates[name]
            if low is not None and high is not None:
                axes.barh(row, high - low, 0.6, low, color=styles[column.label]["color"], alpha=0.75)
            axes.vlines(value, row - 0.3, row + 0.3, color="black")
        axes.use_sticky_edges = False
        axes.set(title=TITLES[name], ylim=(len(columns) - 0.5, -0.5))
        axes.set_yticks(range(len(columns)), list(map(_name, columns)))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.tick_params("y", length=0, labelsize=8)
        axes.spines["left"].set_visible(False)
        axes.grid(False, axis="y")
    sheet.panels.supxlabel("Human-normalised score", fontsize=8)
    sheet.add_caption(_caption("bar", columns))
    return sheet.figure


def _thresholds(columns: list[Column]) -> np.ndarray:
    """One game far above the human would squeeze all the others into a corner."""
    scores = np.concatenate([runs for column in columns for runs in column.normalized])
    low, high = max(scores.min(), -1), min(scores.max(), max(np.quantile(scores, 0.9), 1) * 1.5)
    margin = 0.03 * abs(high - low) or 0.01
    return np.linspace(min(low - margin, 0), high + margin, 201)


def performance_profile(columns: list[Column], styles: Styles, args: argparse.Namespace) -> Figure:
    sheet = Sheet(PAGE_INCHES / 2, 2.3, args)
    axes, thresholds = sheet.panels.subplots(), _thresholds(columns)
    for column in columns:
        style = styles[column.label]
        share, low, high = np.array(aggregates.profile(column.normalized, thresholds), float).T
        axes.plot(thresholds, share, **style)
        axes.fill_between(thresholds, low, high, color=style["color"], alpha=0.2, linewidth=0)
    axes.set(xlabel="Human-normalised score τ", ylabel="Share of runs with score > τ", ylim=(-0.02, 1.02))
    axes.margins(x=0)
    sheet.add_legend({_name(column): styles[column.label] for column in columns})
    sheet.add_caption(_caption("band", columns))
    return sheet.figure


def draw(findings: Findings, args: argparse.Namespace) -> Iterator[tuple[str, Figure]]:
    columns = {column.label: column.results for column in findings.columns}
    styles = styles_of(columns)
    if any(result.curve is not None for results in columns.values() for result in results):
        published = {
            (column.label, env_id): cell.published.curve
            for column in findings.columns
            for env_id, cell in column.cells.items()
            if cell.published and cell.published.curve
        }
        yield "curves", learning_curves(columns, args, published)
    if aggregated := [column for column in findings.columns if column.aggregates]:
        yield "aggregates", intervals(aggregated, styles, args)
        yield "profile", performance_profile(aggregated, styles, args)


def write(findings: Findings, args: argparse.Namespace, folder: Path) -> Iterator[Path]:
    with matplotlib.rc_context(STYLE):
        for name, figure in draw(findings, args):
            for kind in KINDS:
                with files.output(folder / f"{name}.{kind}") as file:
                    figure.savefig(file, format=kind)
                figure.set_layout_engine("none")  # It is slow, and has done its work.
                yield folder / f"{name}.{kind}"
