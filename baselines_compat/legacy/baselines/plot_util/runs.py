"""The runs under some folders, each with its episodes and its logger's table."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas

from baselines_compat.legacy.common.log_files import read_csv, read_json
from baselines_compat.logs import results, tables
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.notices import say_once

_MARKS_A_RUN = re.compile(r"(\d+\.){0,2}monitor\.csv|(metadata|monitor|progress)\.json|progress\.csv")


class Result(NamedTuple):
    monitor: Any = None
    progress: Any = None
    dirname: Any = None
    metadata: Any = None


def _run_folders(root: str) -> Iterator[str]:
    """The folders that baselines took for runs. Any others would change a group's mean, so they are only named."""
    if not os.path.isdir(root):
        raise FailedCheck(f"There is no folder {root}. load_results takes folders of runs.")
    for folder, _, files in sorted(os.walk(root)):
        is_run = any(map(_MARKS_A_RUN.fullmatch, files))
        if is_run and "-proc" in folder.removeprefix(root):
            say_once(f"load_results skips {folder}, since -proc marks a worker's folder. Pass it by name to read it.")
        elif is_run:
            yield folder
        elif results.monitor_files(folder):
            say_once(f"load_results skips {folder}, which has no monitor.csv, 0.monitor.csv or progress.csv.")


def _monitor(folder: str) -> pandas.DataFrame | None:
    try:
        episodes = results.load_results(folder)
    except results.LoadMonitorResultsError as error:
        say_once(f"{error} That run's monitor is None.")
        return None
    if not episodes.headers:
        say_once(f"The monitor files in {folder} are empty. That run's monitor is None.")
        return None
    return episodes


def _progress(folder: str) -> pandas.DataFrame | None:
    if (path := Path(folder, "progress.json")).exists():
        return read_json(path)
    if (path := Path(folder, "progress.csv")).exists():
        try:
            return read_csv(path)
        except pandas.errors.EmptyDataError:
            say_once(f"{path} is empty. That run's progress is None.")
    return None


def _metadata(folder: str) -> Any:
    path = Path(folder, "metadata.json")
    try:
        return json.loads(tables.text_of(path)) if path.exists() else None
    except ValueError as error:
        raise UserError(f"{path} cannot be read: {error}.") from None


def load_results(
    root_dir_or_dirs: str | os.PathLike | Iterable[str | os.PathLike],
    enable_progress: bool = True,
    enable_monitor: bool = True,
    verbose: bool = False,
) -> list[Result]:
    """Each run that has a table, at any depth, in the order of their paths."""
    roots = [root_dir_or_dirs] if isinstance(root_dir_or_dirs, str | os.PathLike) else root_dir_or_dirs
    runs = []
    for root in roots:
        for folder in _run_folders(os.path.expanduser(root)):
            monitor = _monitor(folder) if enable_monitor else None
            progress = _progress(folder) if enable_progress else None
            if monitor is None and progress is None:
                continue
            runs.append(Result(monitor, progress, folder, _metadata(folder)))
            if verbose:
                print(f"Read {folder}")
    return runs
