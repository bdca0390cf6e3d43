"""The logs of a checkpoint of format 1 or 2, which has only their lengths. The rows must come from the logs."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.logs import results, tables
from baselines_compat.logs.monitor import EXTENSION
from baselines_compat.support import files
from baselines_compat.support.errors import UserError


class Recovered(NamedTuple):
    logs: dict[str, bytes]
    warnings: list[str]


def recover(folder: Path, steps: int, lengths: dict[str, int], in_bytes: bool) -> Recovered:
    """Each log as it was after `steps`. `lengths` are in rows, with the headers, unless they are `in_bytes`."""
    recovered = Recovered({}, [])
    for name, length in lengths.items():
        path = folder / Path(name).name
        try:
            rows = _monitor(path) if name.endswith(EXTENSION) else _progress(path, steps)
            whole = "".join(rows).encode()
            content = whole[:length] if in_bytes and name.endswith(EXTENSION) else whole
            if content and not content.endswith(b"\n"):
                raise ValueError("its rows have other lengths than were written")
        except (ValueError, KeyError) as error:
            raise UserError(
                f"{path} cannot be cut back to the checkpoint: {error}. A checkpoint of this format has no copy of "
                "it. Restore the file, or move it away to go on without its rows."
            ) from None
        recovered.logs[path.name] = content if in_bytes else "".join(rows[:length]).encode()
        if (len(whole) if in_bytes else len(rows)) < length:
            recovered.warnings.append(f"{path} is shorter than it was at the checkpoint, so it lacks some rows.")
        elif not files.content(path).startswith(recovered.logs[path.name]):
            recovered.warnings.append(f"The checkpoint has no copy of {path}, so any number that was edited stays so.")
    return recovered


def _progress(path: Path, steps: int) -> list[str]:
    table = tables.parse(tables.text_of(path) if path.exists() else "")
    if not table.names:
        return []
    tables.check_widths(table)
    if "total_timesteps" not in table.names:
        raise ValueError("it has no column total_timesteps")
    rows = [cells[: len(table.names)] for cells in table.rows.values() if len(cells) >= len(table.names)]
    by_steps = {float(cells[table.names.index("total_timesteps")]): cells for cells in rows}
    kept = [table.names, *(by_steps[at] for at in sorted(by_steps) if at <= steps)]
    return [tables.line(map(tables.original, cells)) for cells in kept]


def _monitor(path: Path) -> list[str]:
    header, rows = results.read_monitor(path) if path.exists() else (None, [])
    if header is None or not (table := tables.parse(tables.text_of(path))).names:
        return []

    def written(rows: Iterable[Iterable[Any]]) -> list[str]:
        return [f"#{json.dumps(header)}\n", *(tables.line(cells, "\r\n") for cells in rows)]

    in_order = sorted(rows, key=lambda row: row["t"])
    as_found = written([table.names, *table.rows.values()][: len(rows) + 1])
    if in_order == rows and path.read_bytes().startswith("".join(as_found).encode()) and table.names[:3] == [*"rlt"]:
        return as_found
    names = [*"rlt", *(name for name in table.names if name and name.lower() not in ("r", "l", "t"))]
    return written([names, *([row[name] for name in names] for row in in_order)])
