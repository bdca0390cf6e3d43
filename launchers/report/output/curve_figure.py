"""The learning curves that `plot` and `report` draw."""

import argparse
import math
from collections import Counter
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from baselines_compat.logs.curves import mean_and_band
from launchers.presets.games import game_of
from launchers.report.output.sheet import PAGE_INCHES, Sheet, Styles, styles_of, with_seeds
from launchers.report.published.sources import Series
from launchers.report.reading.measure import Measure
from launchers.report.reading.selection import Columns

_MOST_PANELS_ACROSS = 6
_FEW_POINTS = 10  # Up to so many published points are marked, so that the line between them is not taken for data.
_PUBLISHED_STYLE = {"linestyle": "-.", "linewidth": 0.9, "alpha": 0.7, "zorder": 0.9}
# The published curve of a column on an env.
Published = dict[tuple[str, str], Series]


def _name(series: Series) -> str:
    return with_seeds(f"{series.algo} of {series.source.name}", [series.source.seeds])


def _draw_published(axes: Any, series: Series, last_step: float, style: dict[str, Any]) -> None:
    """As far as the point nearest to our end, since the rest would dwarf a run that was stopped early."""
    count = max(round(last_step / series.every), 1)
    steps, scores, spreads = (np.array(values[:count]) for values in (series.steps, series.scores, series.spreads))
    low, high, behind = scores - spreads, scores + spreads, {"color": style["color"], "zorder": 0.8}
    axes.plot(steps, scores, marker="." if count <= _FEW_POINTS else "", **style)
    axes.fill_between(steps, low, high, alpha=0.1, linewidth=0, **behind)
    if count <= _FEW_POINTS:
        axes.vlines(steps, low, high, alpha=0.4, linewidth=0.9, **behind)


def _draw_curves(axes: Any, env_id: str, columns: Columns, published: Published, styles: Styles) -> None:
    ends = {}
    for label, results in columns.items():
        if curves := [result.curve for result in results if result.env_id == env_id and result.curve is not None]:
            steps, mean, deviation = mean_and_band(curves)
            style, ends[label] = styles[label], steps[-1]
            axes.plot(steps, mean, marker="o" if steps[0] == steps[-1] else "", **style)
            axes.fill_between(steps, mean - deviation, mean + deviation, color=style["color"], alpha=0.2, linewidth=0)
    for name, series in {_name(series): series for (_, env), series in published.items() if env == env_id}.items():
        _draw_published(axes, series, max(ends.values(), default=0), styles[name])
    axes.set_xlim(left=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        if max(map(abs, axis.get_view_interval())) >= 5000:
            axis.set_major_formatter(EngFormatter(sep=""))


def _caption(published: Published) -> str:
    lines = ["A line is the mean over seeds, and its band ± one sample standard deviation."]
    sources = dict.fromkeys(series.source for series in published.values())
    return " ".join(lines + [f"A dash-dotted line is published, with ± {source.spread}." for source in sources])


def learning_curves(columns: Columns, args: argparse.Namespace, published: Published) -> Figure:
    """A panel for each env. At least one run must have a curve."""
    seeds = {label: Counter(run.env_id for run in runs if run.curve is not None) for label, runs in columns.items()}
    env_ids = sorted(set().union(*seeds.values()))
    published = {(label, env_id): series for (label, env_id), series in published.items() if seeds[label][env_id]}
    styles = styles_of(columns)
    legend = {with_seeds(label, counts.values()): styles[label] for label, counts in seeds.items() if counts}
    for (label, _), series in published.items():
        legend[_name(series)] = styles.setdefault(_name(series), styles[label] | _PUBLISHED_STYLE)
    across = min(max(math.ceil(math.sqrt(len(env_ids))), min(len(env_ids), 3)), _MOST_PANELS_ACROSS)
    down = math.ceil(len(env_ids) / across)
    width = PAGE_INCHES / max(across, 2)
    sheet = Sheet(width * across, down * width * 0.76 + 0.3, args)
    names = [game_of(env_id) or env_id for env_id in env_ids]
    for number, (env_id, name) in enumerate(zip(env_ids, names, strict=True), 1):
        axes = sheet.panels.add_subplot(down, across, number)
        _draw_curves(axes, env_id, columns, published, styles)
        axes.set_title(name if names.count(name) == 1 else env_id, fontsize=8 if across < 5 else 6.5)
        axes.tick_params(labelsize=7 if across < 5 else 5.5, length=2.5, pad=1.5)
    measured = f"{'Success rate' if args.success else 'Return'} ({Measure.of(args).span})"
    sheet.panels.supxlabel("Environment steps" if args.xlabel is None else args.xlabel, fontsize=8)
    sheet.panels.supylabel(measured if args.ylabel is None else args.ylabel, fontsize=8)
    sheet.add_legend(legend)
    sheet.add_caption(_caption(published))
    return sheet.figure
