"""The episodes of a folder's latest run."""

import glob
import itertools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from baselines_compat.logs import leftovers
from baselines_compat.logs.monitor_names import EXTENSION
from baselines_compat.logs.monitor_rows import LoadMonitorResultsError, read_columns, read_episodes, times_of
from baselines_compat.support.notices import say_once

if TYPE_CHECKING:
    import pandas


def get_monitor_files(path: str | os.PathLike) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(os.fspath(path)), f"*{EXTENSION}")))


def monitor_files(path: str | os.PathLike) -> list[str]:
    """With those in the earliest form, which was JSON."""
    return get_monitor_files(path) + sorted(map(str, Path(path).glob("*monitor.json")))


def span_of(path: str, header: dict[str, Any], times: np.ndarray) -> leftovers.Span:
    return leftovers.Span(path, header, header["t_start"] + times.max() if len(times) else None)


def _refuse_displaced(spans: list[leftovers.Span]) -> None:
    """Without `job_start`, nothing says whether a writer that lost the file's name was of this run or another."""
    unrecorded = {Path(span.path): span for span in spans if "job_start" not in span.header}
    for path in sorted(path for folder in {it.parent for it in unrecorded} for path in folder.glob("*.displaced-*")):
        if (span := unrecorded.get(path.with_suffix(""))) is None:
            continue
        header, rows = read_episodes(path)
        if header is not None and len(rows) and not span_of(str(path), header, rows[:, 2]).ended_before(span):
            raise LoadMonitorResultsError(
                f"{path} has the episodes of another writer of {span.path}. "
                f"If they are of this run, end its name with .{EXTENSION}. Otherwise move it to another folder."
            )


def of_latest_run(spans: list[leftovers.Span]) -> list[leftovers.Span]:
    """A folder's files, without those that an earlier run has left."""
    _refuse_displaced(spans)
    try:
        earlier = leftovers.find(spans)
    except ValueError as error:
        raise LoadMonitorResultsError(f"{error}.") from None
    if earlier:
        say_once(f"{min(earlier)} is left from an earlier run in its folder. Only the latest run is read.")
    return [span for span in spans if span.path not in earlier]


def _joined(parts: list[dict[str, Any]]) -> dict[str, Any]:
    """The columns of several files, end to end. A list may hold anything, so its type is left for pandas to find."""
    joined = {}
    for name in dict.fromkeys(itertools.chain.from_iterable(parts)):
        pieces = [part[name] if name in part else [np.nan] * len(part["t"]) for part in parts]
        is_numeric = all(isinstance(piece, np.ndarray) for piece in pieces)
        joined[name] = np.concatenate(pieces) if is_numeric else list(itertools.chain.from_iterable(pieces))
    return joined


def load_results(path: str | os.PathLike) -> "pandas.DataFrame":
    """All the episodes in a folder, in the order that they ended. `t` counts from the first monitor's start.

    A file may be from the old libraries, still growing, cut off in mid-row or saved again by a spreadsheet. It must be
    UTF-8, and at most 1 GiB. Each writer's file of a shared path is read, but not `NAME.displaced-N` or what an earlier
    run left. Appended episodes come last, and sorted rows go by `t`.
    """
    import pandas

    files = monitor_files(path)
    if not files:
        raise LoadMonitorResultsError(f"There are no *{EXTENSION} files in {path}.")
    columns, spans = {}, []
    for file in files:
        header, own = read_columns(file)
        if header is not None:
            times = times_of(file, np.array(own.get("t", [])))
            columns[file] = {"index": np.arange(len(times)), **own, "t": times}
            spans.append(span_of(file, header, times))
    spans = of_latest_run(spans)
    origin = min((span.start for span in spans), default=0)
    parts = [
        columns[span.path] | {"t": columns[span.path]["t"] + (span.start - origin)}
        for span in spans
        if span.end is not None
    ]
    frame = pandas.DataFrame(_joined(parts), columns=None if parts else ["index", "r", "l", "t"])
    frame = frame.sort_values("t", kind="stable", ignore_index=True)
    object.__setattr__(frame, "headers", [span.header for span in spans])
    return frame
