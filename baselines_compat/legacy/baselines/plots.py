"""baselines' `results_plotter`, which can also plot episode lengths."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.common import plots
from baselines_compat.logs.results import get_monitor_files
from baselines_compat.support.notices import say_once

Y_REWARD, Y_TIMESTEPS = "reward", "timesteps"


def ts2xy(ts: Any, xaxis: str, yaxis: str = Y_REWARD) -> tuple[np.ndarray, np.ndarray]:
    return plots.ts2xy(ts, xaxis)[0], ts[{Y_REWARD: "r", Y_TIMESTEPS: "l"}[yaxis]].to_numpy()


def plot_curves(xy_list: Sequence[tuple[Any, Any]], xaxis: str, yaxis: str, title: str) -> None:
    plots.plot_curves(xy_list, xaxis, title, yaxis)


def split_by_task(taskpath: Any) -> str:
    return os.path.basename(os.path.normpath(getattr(taskpath, "dirname", taskpath))).split("-")[0]


def plot_results(
    dirs: Any,
    num_timesteps: float = 1e7,
    xaxis: str = plots.X_TIMESTEPS,
    yaxis: str = Y_REWARD,
    title: str = "",
    split_fn: Callable[[Any], str] = split_by_task,
) -> None:
    """One figure, with a curve for every folder at or below `dirs` that has monitor files."""
    if yaxis not in (Y_REWARD, Y_TIMESTEPS):  # Earlier releases had the title here.
        yaxis, title = Y_REWARD, yaxis
    if split_fn is not split_by_task:
        say_once("plot_results draws all the curves in one panel, and does not use split_fn.")
    roots = [dirs] if isinstance(dirs, str | os.PathLike) else dirs
    folders = [folder for root in roots for folder, _, _ in os.walk(str(root)) if get_monitor_files(folder)]
    tables = plots.episodes_up_to(folders or roots, num_timesteps)
    plot_curves([ts2xy(table, xaxis, yaxis) for table in tables], xaxis, yaxis, title)
