"""Learning curves from folders of monitor files."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from baselines_compat.logs import leftovers, results
from baselines_compat.logs.monitor_rows import read_episodes, times_of
from baselines_compat.support.errors import UserError

_POINTS = 400
UNKNOWN_ENV = "unknown env"


@dataclass
class Curve:
    """One run on one env id: the steps at which its episodes ended, and their returns."""

    folder: Path
    env_id: str
    steps: np.ndarray
    returns: np.ndarray

    def window_starts(self, window: int, in_steps: bool = False) -> np.ndarray:
        """For each episode, the first of the last `window`, or of those that ended in the last `window` steps."""
        places = self.steps if in_steps else np.arange(len(self.steps))
        return places.searchsorted(places - window, side="right")

    def smoothed(self, window: int, in_steps: bool = False) -> "Curve":
        """Each return becomes the mean of its window."""
        starts, ends = self.window_starts(window, in_steps), np.arange(1, len(self.returns) + 1)
        is_finite = np.isfinite(self.returns)  # A NaN must spoil only the windows that hold it.
        totals, counts = (np.append(0, values.cumsum()) for values in (np.where(is_finite, self.returns, 0), is_finite))
        is_whole = counts[ends] - counts[starts] == ends - starts
        return replace(self, returns=np.where(is_whole, (totals[ends] - totals[starts]) / (ends - starts), np.nan))

    def thinned(self) -> "Curve":
        """With no more points than a figure shows."""
        kept = np.unique(np.linspace(0, len(self.steps) - 1, 2 * _POINTS).astype(int))
        return replace(self, steps=self.steps[kept], returns=self.returns[kept])


def _in_order(monitors: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """The episodes of several monitors, each with its start. Envs that ran side by side go by their steps.

    The clock would order those of one batch by chance, so that a resumed run might get another score.
    """
    times = [start + rows[:, 2] for start, rows in monitors]
    ran_together = max(start for start, _ in monitors) < min(own[0] for own in times)
    keys = [rows[:, 1].cumsum() for _, rows in monitors] if ran_together else times
    return np.concatenate([rows for _, rows in monitors])[np.concatenate(keys).argsort(kind="stable")]


def _refuse_sequence(spans: list[leftovers.Span]) -> None:
    for earlier, later in leftovers.ended_early(spans)[:1]:
        raise UserError(
            f"{later.path} was begun after {earlier.path} had ended, so they may be of different runs. "
            "If they are one, pass --continued. Otherwise choose with --monitors, or give each run a folder."
        )


def curves_of(files: list[str], may_follow: bool = True, score: str = "r") -> list[Curve]:
    """A curve for each env id, from monitor files of one folder. Without `may_follow`, they must overlap in time.

    `score` is the column that takes the place of the returns.
    """
    episodes, spans = {}, []
    for file in files:
        header, rows = read_episodes(file, score)
        if header is not None:
            rows[:, 2] = times_of(file, rows[:, 2])
            episodes[file] = rows[rows[:, 2].argsort(kind="stable")]
            spans.append(results.span_of(file, header, rows[:, 2]))
    by_env = defaultdict(list)
    for span in results.of_latest_run(spans):
        if span.end is not None:
            by_env[str(span.header.get("env_id") or UNKNOWN_ENV)].append(span)
    curves = []
    for env_id, own in by_env.items():
        if not may_follow:
            _refuse_sequence(own)
        table = _in_order([(span.start, episodes[span.path]) for span in own])
        curves.append(Curve(Path(files[0]).parent, env_id, table[:, 1].cumsum(), table[:, 0]))
    return curves


def mean_and_band(curves: list[Curve]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Steps as far as the shortest run got, and there the runs' mean and sample standard deviation."""
    first, last = max(curve.steps[0] for curve in curves), min(curve.steps[-1] for curve in curves)
    steps = np.linspace(min(first, last), last, _POINTS)
    returns = [np.interp(steps, curve.steps, curve.returns, left=np.nan) for curve in curves]
    return steps, np.mean(returns, axis=0), np.std(returns, axis=0, ddof=min(len(curves) - 1, 1))
