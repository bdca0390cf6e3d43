"""Reading a monitor file as people have it: old, still growing, cut off, or saved again by a spreadsheet."""

import contextlib
import io
import itertools
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.logs import tables
from baselines_compat.logs.monitor_names import written_header
from baselines_compat.support.errors import UserError

MAX_BYTES = 2**30
_UNTOUCHED_TOP = re.compile(rb"#(\{.*\})[ \r]*\nr,l,t\r?\n")
_WRITERS_LINE_ENDS = re.compile(rb"[^\r\n]*\n[^\r\n]*\r\n")  # No editor or spreadsheet keeps both kinds.
_EPISODE = np.dtype([("r", float), ("l", int), ("t", float)])
_MOST_JOBS = 10  # Where the time goes back more often in rows that are in order, they have been sorted.
_TOUCHED_ROW = re.compile(rb"\n(?![-+.e\d]+,\d+,[-+.e\d]+\r?\n|\Z)")


class LoadMonitorResultsError(UserError):
    """A folder with no monitor files, or a file that cannot be read for certain."""


def _header(title: str) -> dict[str, Any]:
    line = next((line for line in title.splitlines() if "t_start" in line), "")
    # A spreadsheet cuts the JSON at its commas, quotes the pieces, and may join them with something else.
    text = line.replace('"', "")
    start = re.search(r"t_start *: *(\d+(?:\.\d+)?(?:[eE]\+?\d+)?)", text)
    if not start:
        raise ValueError("its first line should be # and a JSON header with t_start")
    try:
        return dict(json.loads(line.lstrip().removeprefix("#")))
    except ValueError:
        env_id = re.search(r"env_id *: *([^,;|\t} ]+)", text)
        return {"t_start": float(start[1]), "env_id": env_id[1] if env_id and env_id[1] != "null" else None}


def _value(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in () if "_" in text else (float,) if "." in text else (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return tables.original(text) or None


def _is_cut_off(last: dict[str, Any], rows: list[dict[str, Any]]) -> bool:
    """Half a row can look whole, but its time then falls short of the row's before, unless someone has sorted them."""
    times = [row["t"] for row in rows]
    return bool(times) and last["t"] < times[-1] and times == sorted(times)


def _rows(table: tables.Table) -> list[dict[str, Any]]:
    if not table.rows and not (table.names and table.is_ended):
        return []
    names = [name.lower() if name in ("R", "L", "T") else tables.original(name) for name in table.names]
    if any(names.count(name) != 1 for name in "rlt"):
        raise ValueError(f"its columns should include r, l and t once each, but are {names}")
    tables.check_widths(table)
    unended = None if table.is_ended else max(table.rows)

    rows: list[dict[str, Any]] = []
    for number, cells in table.rows.items():
        row = {name: _value(cell) for name, cell in zip(names, cells, strict=False) if name}
        whole = all(type(row.get(name)) in (int, float) for name in "rlt") and len(cells) >= len(names)
        if number == unended and not (whole and cells[len(names) - 1] and not _is_cut_off(row, rows)):
            break
        if not whole:
            raise ValueError(f"line {number} should have numbers for r, l and t, in {len(names)} cells: {cells}")
        if not re.fullmatch(r"\d+(\.0{1,2})?", length := cells[names.index("l")].strip()):
            raise ValueError(f"line {number} has the length {length!r}. Save it as a plain number")
        rows.append(row | {"r": float(row["r"]), "l": int(row["l"]), "t": float(row["t"])})
    return rows


def read_monitor(path: str | os.PathLike) -> tuple[dict[str, Any] | None, list[dict[str, Any]]]:
    """A file's header and its complete rows. The header is None while even that is unwritten."""
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 2**30} GiB")
        text = tables.text_of(path)
        if re.fullmatch(r"\s*([#{][^\r\n]*)?", text):
            return None, []
        if os.fspath(path).endswith(".json"):
            first, *lines = text.lstrip().split("\n")
            return _header(first), [json.loads(line) for line in lines[:-1] if line.strip()]
        table = tables.parse(text)
        return _header(table.title), _rows(table)
    except ValueError as error:
        raise LoadMonitorResultsError(f"{path} cannot be read: {error}.") from None


def read_columns(path: str | os.PathLike) -> tuple[dict[str, Any] | None, dict[str, Any]]:
    """As `read_monitor`, with a list or an array for each column. A file as it was written is read much faster."""
    content = Path(path).read_bytes() if os.path.getsize(path) <= MAX_BYTES else b""
    top = _UNTOUCHED_TOP.match(content)
    if top and top.end() < len(content) and not _TOUCHED_ROW.search(content, top.end() - 1):
        with contextlib.suppress(ValueError):
            episodes = np.loadtxt(io.BytesIO(content), _EPISODE, delimiter=",", skiprows=2, ndmin=1)
            return _header(top[1].decode()), {name: episodes[name] for name in "rlt"}
    header, rows = read_monitor(path)
    names = dict.fromkeys(itertools.chain.from_iterable(rows))
    return header, {name: [row.get(name, np.nan) for row in rows] for name in names}


def read_episodes(path: str | os.PathLike, score: str = "r") -> tuple[dict[str, Any] | None, np.ndarray]:
    """A file's header, and the columns `score`, l and t as one array."""
    header, columns = read_columns(path)
    if columns and score != "r" and not all(isinstance(value, int | float) for value in columns.get(score, [None])):
        raise LoadMonitorResultsError(f"{path} has no column {score} with a value for each episode.")
    return header, np.array([columns[name] if columns else [] for name in (score, "l", "t")], float).T


def _is_in_order(values: list[Any]) -> bool:
    keys = [(isinstance(value, str), value) for value in values if value is not None]
    return len(set(keys)) > 1 and sorted(keys) in (keys, keys[::-1])


def _was_sorted(path: str, steps_back: int) -> bool:
    """Whether times go back because a person has sorted the rows, and not because later jobs have added theirs."""
    _, rows = read_monitor(path)
    columns = [name for name in rows[0] if _is_in_order([row.get(name) for row in rows])]
    if not columns:
        return False
    if steps_back >= _MOST_JOBS or not written_header(path):
        return True
    if _WRITERS_LINE_ENDS.match(Path(path).read_bytes()):
        return False
    if "t" in columns:
        return True
    raise LoadMonitorResultsError(
        f"{path} cannot be read: its times go back, and its rows are in the order of {columns[0]}. "
        "If it was sorted, sort it by t. If several jobs wrote it, give each job's rows a file."
    )


def times_of(path: str, written: np.ndarray) -> np.ndarray:
    """The seconds from a file's start to each episode's end. A job that appended may have counted from its own."""
    steps_back = int((np.diff(written) < 0).sum())
    if not steps_back or _was_sorted(path, steps_back):
        return written
    is_restart = written[1:] < written[:-1] / 2  # Writers that share a file go back only a little.
    earlier_jobs = np.append(0, np.where(is_restart, written[:-1], 0).cumsum())
    return np.maximum.accumulate(written + earlier_jobs)
