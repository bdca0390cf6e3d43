"""Reading monitor files as people have them: old, still growing, cut off, or saved again by a spreadsheet."""

import csv
import glob
import io
import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baselines_compat.errors import UserError
from baselines_compat.logs.monitor import EXTENSION

if TYPE_CHECKING:
    import pandas

MAX_BYTES = 2**30


class LoadMonitorResultsError(UserError):
    """A folder with no monitor files, or a file that cannot be read for certain."""


def get_monitor_files(path: str | os.PathLike) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(os.fspath(path)), f"*{EXTENSION}")))


def monitor_files(path: str | os.PathLike) -> list[str]:
    """With those in the earliest form, which was JSON."""
    return get_monitor_files(path) + sorted(map(str, Path(path).glob("*monitor.json")))


def _header(line: str) -> dict[str, Any]:
    # A spreadsheet cuts the JSON at its commas, quotes the pieces, and may join them with something else.
    text = line.replace('"', "")
    start = re.search(r"t_start: *(\d+(?:\.\d+)?(?:[eE]\+?\d+)?)", text)
    if not start:
        raise ValueError("its first line should be # and a JSON header with t_start")
    try:
        return json.loads(line.lstrip().removeprefix("#"))
    except ValueError:
        env_id = re.search(r"env_id: *([^,;\t}]+)", text)
        return {"t_start": float(start[1]), "env_id": env_id[1] if env_id and env_id[1] != "null" else None}


def _value(text: str, decimal_comma: bool) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        try:
            return kind(text.replace(",", ".") if decimal_comma else text)
        except ValueError:
            pass
    return text or None


def _rows(body: str) -> list[dict[str, Any]]:
    names_line = next((line for line in body.splitlines() if line.strip(" ,;\t")), "")
    delimiter = max(",;\t", key=names_line.count)
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    lines = [(reader.line_num + 1, [cell.strip() for cell in cells]) for cells in reader]
    lines = [(number, cells) for number, cells in lines if any(cells)]
    unfinished = not body.endswith("\n")
    if len(lines) <= unfinished:
        return []
    names = [name.lower() if name in ("R", "L", "T") else name for name in lines[0][1]]
    if not {"r", "l", "t"} <= set(names):
        raise ValueError(f"its columns should include r, l and t, but are {names}")
    last_column = max(index for index, name in enumerate(names) if name)

    rows: list[dict[str, Any]] = []
    for number, cells in lines[1:]:
        row = {name: _value(cell, delimiter != ",") for name, cell in zip(names, cells, strict=False) if name}
        numeric = all(type(row.get(name)) in (int, float) for name in "rlt")
        whole = numeric and len(cells) > last_column and not any(cells[last_column + 1 :])
        if unfinished and number == lines[-1][0]:
            # Half a row can look whole, but its time then falls short of the row's before.
            if not (whole and cells[last_column] and row["t"] >= (rows[-1]["t"] if rows else 0)):
                break
        elif not whole:
            raise ValueError(f"line {number} should have numbers for r, l and t, in {last_column + 1} cells: {cells}")
        if not re.fullmatch(r"\d+([.,]0{1,2})?", cells[names.index("l")]):
            raise ValueError(f"line {number} has the length {cells[names.index('l')]!r}. Save it as a plain number")
        rows.append(row | {"r": float(row["r"]), "l": int(row["l"]), "t": float(row["t"])})
    return rows


def read_monitor(path: str | os.PathLike) -> tuple[dict[str, Any] | None, list[dict[str, Any]]]:
    """A file's header and its complete rows. The header is None while even that is unwritten."""
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 2**30} GiB")
        # A crash can leave zeros where the last rows were to go.
        text = Path(path).read_text(encoding="utf-8-sig").rstrip("\0").lstrip()
        first, newline, body = text.partition("\n")
        if not newline and first[:1] in ("", "#", "{"):
            return None, []
        if os.fspath(path).endswith(".json"):
            return _header(first), [json.loads(line) for line in body.split("\n")[:-1] if line.strip()]
        return _header(first), _rows(body)
    except UnicodeDecodeError:
        raise LoadMonitorResultsError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except (ValueError, csv.Error) as error:
        raise LoadMonitorResultsError(f"{path} cannot be read: {error}.") from None


def load_results(path: str | os.PathLike) -> "pandas.DataFrame":
    """All the episodes in a folder, in the order that they ended. `t` counts from the first monitor's start."""
    import pandas

    files = monitor_files(path)
    if not files:
        raise LoadMonitorResultsError(f"There are no *{EXTENSION} files in {path}.")
    monitors = [(header, rows) for header, rows in map(read_monitor, files) if header is not None]
    origin = min((header["t_start"] for header, _ in monitors), default=0)
    episodes = [
        {"index": index, **row, "t": row["t"] + (header["t_start"] - origin)}
        for header, rows in monitors
        for index, row in enumerate(rows)
    ]
    episodes.sort(key=lambda episode: episode["t"])
    frame = pandas.DataFrame(episodes, columns=None if episodes else ["index", "r", "l", "t"])
    object.__setattr__(frame, "headers", [header for header, _ in monitors])
    return frame
