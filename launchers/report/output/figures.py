"""Figures at the width of a paper's page: learning curves, aggregates, and a performance profile."""

from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from baselines_compat.support import files
from launchers.report import aggregates
from launchers.report.findings import Column, Findings
from launchers.report.output.curve_figure import PAGE_INCHES, STYLE, Styles, add_legend, learning_curves, styles_of
from launchers.report.output.formats import TITLES

KINDS = ("pdf", "png")


def intervals(columns: list[Column], styles: Styles) -> Figure:
    figure = Figure(figsize=(PAGE_INCHES, 0.75 + 0.28 * len(columns)))
    for axes, name in zip(figure.subplots(1, len(aggregates.NAMES), sharey=True), aggregates.NAMES, strict=True):
        for row, column in enumerate(columns):
            value, low, high = column.aggregates[name]
            if low is not None and high is not None:
                axes.barh(row, high - low, 0.6, low, color=styles[column.label]["color"], alpha=0.75)
            axes.vlines(value, row - 0.3, row + 0.3, color="black")
        axes.use_sticky_edges = False
        axes.set(title=TITLES[name], ylim=(len(columns) - 0.5, -0.5))
        axes.set_yticks(range(len(columns)), [column.label for column in columns])
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.tick_params("y", length=0, labelsize=8)
        axes.spines["left"].set_visible(False)
        axes.grid(False, axis="y")
    figure.supxlabel("Human-normalised score", fontsize=8)
    return figure


def _thresholds(columns: list[Column]) -> np.ndarray:
    """One game far above the human would squeeze all the others into a corner."""
    scores = np.concatenate([runs for column in columns for runs in column.normalized])
    low, high = max(scores.min(), -1), min(scores.max(), max(np.quantile(scores, 0.9), 1) * 1.5)
    margin = 0.03 * abs(high - low) or 0.01
    return np.linspace(min(low - margin, 0), high + margin, 201)


def performance_profile(columns: list[Column], styles: Styles) -> Figure:
    figure = Figure(figsize=(PAGE_INCHES / 2, 2.3))
    axes, thresholds = figure.subplots(), _thresholds(columns)
    for column in columns:
        style = styles[column.label]
        share, low, high = np.array(aggregates.profile(column.normalized, thresholds), float).T
        axes.plot(thresholds, share, **style)
        axes.fill_between(thresholds, low, high, color=style["color"], alpha=0.2, linewidth=0)
    axes.set(xlabel="Human-normalised score τ", ylabel="Share of runs with score > τ", ylim=(-0.02, 1.02))
    axes.margins(x=0)
    add_legend(figure, [column.label for column in columns], styles)
    return figure


def draw(findings: Findings, window: int) -> Iterator[tuple[str, Figure]]:
    columns = {column.label: column.results for column in findings.columns}
    styles = styles_of(columns)
    if any(result.curve is not None for results in columns.values() for result in results):
        yield "curves", learning_curves(columns, window)
    if aggregated := [column for column in findings.columns if column.aggregates]:
        yield "aggregates", intervals(aggregated, styles)
        yield "profile", performance_profile(aggregated, styles)


def write(findings: Findings, window: int, folder: Path) -> Iterator[Path]:
    with matplotlib.rc_context(STYLE):
        for name, figure in draw(findings, window):
            for kind in KINDS:
                with files.output(folder / f"{name}.{kind}") as file:
                    figure.savefig(file, format=kind)
                figure.set_layout_engine("none")  # It is slow, and has done its work.
                yield folder / f"{name}.{kind}"
