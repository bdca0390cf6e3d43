"""The learning curves that `plot` and `report` draw, and the style of all their figures."""

import math
from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from baselines_compat.logs.curves import mean_and_band
from launchers.presets.games import game_of
from launchers.report.reading.selection import Columns

PAGE_INCHES = 6.75
_MOST_PANELS_ACROSS = 6
# Okabe and Ito's, which colour-blind readers can tell apart.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "text.parse_math": False,  # A setting's name may have a dollar sign.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
}

Styles = dict[str, dict[str, Any]]


def styles_of(labels: Iterable[str]) -> Styles:
    return {
        label: {"color": _COLORS[at % len(_COLORS)], "linestyle": ("-", "--", ":")[at // len(_COLORS) % 3]}
        for at, label in enumerate(labels)
    }


def add_legend(figure: Figure, labels: list[str], styles: Styles) -> None:
    across = max(int(figure.get_figwidth() * 15) // (max(map(len, labels)) + 8), 1)
    figure.set_figheight(figure.get_figheight() + 0.17 * math.ceil(len(labels) / across))
    figure.legend(
        [Line2D([], [], **styles[label]) for label in labels], labels, loc="outside upper center", ncols=across
    )


def _draw_curves(axes: Any, env_id: str, columns: Columns, styles: Styles) -> None:
    for label, results in columns.items():
        if curves := [result.curve for result in results if result.env_id == env_id and result.curve is not None]:
            steps, mean, deviation = mean_and_band(curves)
            style = styles[label]
            axes.plot(steps, mean, marker="o" if steps[0] == steps[-1] else "", **style)
            axes.fill_between(steps, mean - deviation, mean + deviation, color=style["color"], alpha=0.2, linewidth=0)
    axes.set_xlim(left=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        if max(map(abs, axis.get_view_interval())) >= 5000:
            axis.set_major_formatter(EngFormatter(sep=""))


def learning_curves(columns: Columns, window: int) -> Figure:
    """A panel for each env. At least one run must have a curve."""
    env_ids = sorted({result.env_id for results in columns.values() for result in results if result.curve is not None})
    styles = styles_of(columns)
    across = min(max(math.ceil(math.sqrt(len(env_ids))), min(len(env_ids), 3)), _MOST_PANELS_ACROSS)
    down = math.ceil(len(env_ids) / across)
    width = PAGE_INCHES / max(across, 2)
    figure = Figure(figsize=(width * across, down * width * 0.76 + 0.3))
    names = [game_of(env_id) or env_id for env_id in env_ids]
    for number, (env_id, name) in enumerate(zip(env_ids, names, strict=True), 1):
        axes = figure.add_subplot(down, across, number)
        _draw_curves(axes, env_id, columns, styles)
        axes.set_title(name if names.count(name) == 1 else env_id, fontsize=8 if across < 5 else 6.5)
        axes.tick_params(labelsize=7 if across < 5 else 5.5, length=2.5, pad=1.5)
    figure.supxlabel("Environment steps", fontsize=8)
    figure.supylabel(f"Return (last {window} episodes)", fontsize=8)
    add_legend(figure, list(columns), styles)
    return figure
