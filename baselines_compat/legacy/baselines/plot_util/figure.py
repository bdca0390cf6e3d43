"""A figure of runs, with a panel for each split and a colour for each group."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from baselines_compat.legacy.baselines.plot_util.runs import Result
from baselines_compat.legacy.baselines.plot_util.smoothing import smooth, symmetric_ema
from baselines_compat.support.errors import FailedCheck, UserError

COLORS = (
    "blue green red cyan magenta yellow black purple pink brown orange teal lightblue lime lavender turquoise "
    "darkgreen tan salmon gold darkred darkblue"
).split()
_PANEL_INCHES = 6
_POINTS = 512

Curve = tuple[np.ndarray, np.ndarray]
Key = Callable[[Result], Any]


def default_xy_fn(r: Result) -> tuple[Any, Any]:
    """The steps at which the episodes ended, and their smoothed returns."""
    if r.monitor is None:
        raise UserError(f"{r.dirname} has no episodes to draw. Leave it out, or pass an xy_fn that reads progress.")
    return r.monitor["l"].cumsum(), smooth(r.monitor["r"], radius=10)


def default_split_fn(r: Result) -> str | None:
    """The last word of the folder's name, before any seed: "Pong" for `logs/ppo-Pong-3`."""
    found = re.search(r"([^-/]+)(-\d+)?$", r.dirname)
    return found[1] if found else None


def _grouped(runs: Iterable[Result], key: Key) -> dict[Any, list[Result]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups


def _refuse_one_seed_twice(group: Any, runs: list[Result]) -> None:
    """The default group is only a name's last word, which `a2c-Pong-0` and `ppo-Pong-0` share."""
    seen: dict[str, str] = {}
    for run in runs:
        seed = re.search(r"-\d+$", run.dirname)
        if seed and (other := seen.setdefault(seed[0], run.dirname)) != run.dirname:
            raise UserError(
                f"{other} and {run.dirname} have one seed, so {group!r} would be the mean of different experiments. "
                "Pass a group_fn that says which runs belong together."
            )


def _in_order(keys: Iterable[Any]) -> list[Any]:
    return sorted(keys, key=lambda key: (key is not None, key))


def _shape(panels: int, tiling: str) -> tuple[int, int]:
    squarest = max(count for count in range(1, math.isqrt(panels) + 1) if panels % count == 0)
    columns = {"vertical": 1, "horizontal": panels, "symmetric": squarest}
    if tiling not in columns:
        raise UserError(f"tiling is one of {list(columns)}, not {tiling!r}.")
    return panels // columns[tiling], columns[tiling]


def _curve(x: Any, y: Any) -> Curve:
    return np.arange(len(y)) if x is None else np.asarray(x), np.asarray(y)


def _on_one_grid(group: Any, curves: list[Curve], points: int, decay_steps: float) -> Curve:
    """The range that all the curves cover, and a row of values for each."""
    low = max(x[0] if len(x) else np.inf for x, _ in curves)
    high = min(x[-1] if len(x) else -np.inf for x, _ in curves)
    if low > high:
        raise UserError(f"The runs of {group!r} have no range of x in common. Leave out those that are too short.")
    rows = [symmetric_ema(x, y, low, high, points, decay_steps)[1] for x, y in curves]
    return np.linspace(low, high, points), np.array(rows)


def _draw_mean(axes: Axes, x: np.ndarray, rows: np.ndarray, color: str, *, error: bool, deviation: bool) -> Line2D:
    mean, std = rows.mean(axis=0), rows.std(axis=0)
    (line,) = axes.plot(x, mean, color=color)
    for is_shown, width, alpha in (error, std / math.sqrt(len(rows)), 0.4), (deviation, std, 0.2):
        if is_shown:
            axes.fill_between(x, mean - width, mean + width, color=color, alpha=alpha)
    return line


def plot_results(
    allresults: Sequence[Result],
    *,
    xy_fn: Callable[[Result], tuple[Any, Any]] = default_xy_fn,
    split_fn: Key | None = default_split_fn,
    group_fn: Key | None = default_split_fn,
    average_group: bool = False,
    shaded_std: bool = True,
    shaded_err: bool = True,
    figsize: tuple[float, float] | None = None,
    legend_outside: bool = False,
    resample: int = 0,
    smooth_step: float = 1.0,
    tiling: str = "vertical",
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> tuple[Figure, np.ndarray]:
    """Draws each run, or with `average_group` each group's mean. Returns the figure, and its panels by row and column.

    `resample` is a number of points for `symmetric_ema`, and `smooth_step` its `decay_steps`.
    """
    if not allresults:
        raise FailedCheck("There are no results to draw.")
    group_fn = group_fn or (lambda _: "")
    splits = _grouped(allresults, split_fn or (lambda _: ""))
    colors = dict(zip(_grouped(allresults, group_fn), itertools.cycle(COLORS)))
    rows, columns = _shape(len(splits), tiling)
    figsize = figsize or (_PANEL_INCHES * columns, _PANEL_INCHES * rows)
    figure, panels = pyplot.subplots(rows, columns, squeeze=False, figsize=figsize)

    for axes, split in zip(panels.flat, _in_order(splits), strict=True):
        groups, legend = _grouped(splits[split], group_fn), {}
        for group in _in_order(groups) if average_group else groups:
            curves = [_curve(*xy_fn(run)) for run in groups[group]]
            if average_group:
                if group_fn is default_split_fn:
                    _refuse_one_seed_twice(group, groups[group])
                x, values = _on_one_grid(group, curves, resample or _POINTS, smooth_step)
                line = _draw_mean(axes, x, values, colors[group], error=shaded_err, deviation=shaded_std)
                legend[f"{group} ({len(curves)})"] = line
                continue
            for x, y in curves:
                if resample:
                    x, y, _ = symmetric_ema(x, y, n=resample, decay_steps=smooth_step)
                (legend[str(group)],) = axes.plot(x, y, color=colors[group])
        if any(groups):
            place = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if legend_outside else {}
            axes.legend(legend.values(), legend.keys(), **place)
        axes.set_title(split)
    pyplot.setp(panels[-1], xlabel=xlabel)
    pyplot.setp(panels[:, 0], ylabel=ylabel)
    figure.tight_layout()
    return figure, panels
