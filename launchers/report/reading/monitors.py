"""Scores and curves from monitor files, and which of a script's files are those of its training."""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.logs import monitor_names
from baselines_compat.logs.curves import Curve, curves_of
from baselines_compat.logs.results import monitor_files
from baselines_compat.support.errors import UserError
from launchers.presets.games import HUMAN_FRAMES, USUAL_SKIP
from launchers.report.reading.measure import Measure


def _chosen_files(folder: Path, pattern: str | None) -> list[str]:
    """The files of one training. Those of its envs or ranks differ only by numbers."""
    found = [
        path for path in monitor_files(folder) if not pattern or folder.match(pattern) or Path(path).match(pattern)
    ]
    writers = Counter(name.given for name in map(monitor_names.parse, found) if name)
    kinds = {re.sub(r"rank|[\W\d_]", "", given.lower()) for given in writers}
    has_seeds = len(writers) > 1 and any("seed" in kind for kind in kinds)
    # One name with more writers than the others has been given to another env too, such as an evaluation's.
    if len(kinds) > 1 or has_seeds or len(set(writers.values())) > 1:
        names = ", ".join(Path(path).name for path in dict.fromkeys([*found[:2], found[-1]]))
        raise UserError(
            f"Its monitor files may be of different things: {names}. "
            "Choose those of one training with --monitors, or give each run a folder."
        )
    return found


def curves_in(folder: Path, args: argparse.Namespace) -> list[Curve] | None:
    """Those of a script's folder, or None if it has no monitor file that counts."""
    chosen = _chosen_files(folder, args.monitors)
    return curves_of(chosen, args.continued, Measure.of(args).column) if chosen else None


def scores(curve: Curve | None, measure: Measure, skip: int = USUAL_SKIP) -> dict[str, Any]:
    """The fields of a `Result` that training's episodes fill. `skip` is the frames in a step of an Atari game."""
    if curve is None:
        return {}
    first = curve.window_starts(measure.window, measure.in_steps)[-1]
    last, lengths = curve.returns[first:], np.diff(curve.steps, prepend=0)[first:]
    return {
        "curve": curve.smoothed(measure.window, measure.in_steps).thinned(),
        "score": float(last.mean()),
        "episodes": len(last),
        "has_long_game": bool(lengths.max() * skip > HUMAN_FRAMES),
    }


def steps(curve: Curve) -> dict[str, Any]:
    """Likewise for the steps, where no launcher has counted them."""
    longest = int(np.diff(curve.steps, prepend=0).max())
    return {"steps": int(curve.steps[-1]), "unsure_steps": longest * len(monitor_files(curve.folder))}


def _goes_on_in(earlier: list[Curve], later: list[Curve]) -> bool:
    """A script that names a new log folder at each start has a copy of the old one's episodes there."""
    return len(earlier) == len(later) and all(
        np.array_equal(old.returns, new.returns[: len(old.returns)]) for old, new in zip(earlier, later, strict=True)
    )


def curves_under(top: Path, args: argparse.Namespace) -> list[Curve]:
    """Those of one run, whose script may have put its monitor files at any depth."""
    found = [curves for folder in sorted(top.glob("**/")) if (curves := curves_in(folder, args))]
    latest = max(found, key=lambda curves: sum(curve.steps[-1] for curve in curves), default=[])
    if others := [curves for curves in found if not _goes_on_in(curves, latest)]:
        places = f"{latest[0].folder} and {others[0][0].folder}"
        raise UserError(f"It has monitor files both in {places}. Choose training's with --monitors.")
    return latest
