"""`results_plotter`: each episode as a dot, under a moving mean."""

import importlib
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.logs.results import load_results

X_TIMESTEPS, X_EPISODES, X_WALLTIME = POSSIBLE_X_AXES = ["timesteps", "episodes", "walltime_hrs"]
EPISODES_WINDOW = 100
COLORS = "blue green red cyan magenta yellow black purple pink brown orange teal coral lightblue lime".split()
COLORS += "lavender turquoise darkgreen tan salmon gold plum darkred darkblue".split()


def __getattr__(name: str) -> Any:
    """Scripts take `plt` from here, and it is slow to import."""
    if name != "plt":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module("matplotlib.pyplot")


def rolling_window(array: np.ndarray, window: int) -> np.ndarray:
    if window > array.shape[-1]:
        return np.empty((*array.shape[:-1], 0, window), array.dtype)
    return np.lib.stride_tricks.sliding_window_view(array, window, axis=-1)


def window_func(var_1: np.ndarray, var_2: np.ndarray, window: int, func: Callable[..., Any]) -> tuple[Any, Any]:
    return var_1[window - 1 :], func(rolling_window(var_2, window), axis=-1)


def ts2xy(timesteps: Any, xaxis: str) -> tuple[np.ndarray, np.ndarray]:
    """From `load_results`' table, where each episode lies on `xaxis`, and its return."""
    axes = {
        X_TIMESTEPS: np.cumsum(timesteps["l"].to_numpy()),
        X_EPISODES: np.arange(len(timesteps)),
        X_WALLTIME: timesteps["t"].to_numpy() / 3600,
    }
    if xaxis not in axes:
        raise NotImplementedError(f"xaxis is one of {POSSIBLE_X_AXES}, not {xaxis!r}.")
    return axes[xaxis], timesteps["r"].to_numpy(copy=True)


def plot_curves(xy_list: Sequence[tuple[Any, Any]], xaxis: str, title: str, ylabel: str = "Episode Rewards") -> None:
    from matplotlib import pyplot

    _, axes = pyplot.subplots(figsize=(8, 2), layout="tight")
    for index, (x, y) in enumerate(xy_list):
        axes.scatter(x, y, s=2)
        if len(x) >= EPISODES_WINDOW:
            axes.plot(*window_func(x, y, EPISODES_WINDOW, np.mean), color=COLORS[index % len(COLORS)])
    axes.set(title=title, xlabel=xaxis, ylabel=ylabel)
    axes.set_xlim(0, max((np.max(x) for x, _ in xy_list if len(x)), default=None))


def episodes_up_to(dirs: Any, num_timesteps: float | None) -> list[Any]:
    """The results in one folder, or in each of several."""
    tables = map(load_results, [dirs] if isinstance(dirs, str | os.PathLike) else dirs)
    return [table if num_timesteps is None else table[table["l"].cumsum() <= num_timesteps] for table in tables]


def plot_results(dirs: Any, num_timesteps: float | None, xaxis: str, task_name: str) -> None:
    plot_curves([ts2xy(table, xaxis) for table in episodes_up_to(dirs, num_timesteps)], xaxis, task_name)


def main() -> None:
    from matplotlib import pyplot

    from baselines_compat import cmd_util  # It is slow to import.

    parser = cmd_util.arg_parser()
    parser.add_argument("--dirs", nargs="*", default=["log"], help="the log folders")
    parser.add_argument("--num_timesteps", type=float, default=1e7, help="the most steps to show")
    parser.add_argument("--xaxis", choices=POSSIBLE_X_AXES, default=X_TIMESTEPS, help="what the x axis counts")
    parser.add_argument("--task_name", default="Breakout", help="the figure's title")
    plot_results(**vars(parser.parse_args()))
    pyplot.show()
