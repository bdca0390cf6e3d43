"""Checkpoints of format 1, which were one zip each and always of PPO, as today's state.

They have only the lengths of the logs, so the rows come from the logs themselves. Numbers that a person has rounded
stay rounded, and a deleted row stays lost.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from baselines_compat.logs import monitor_rows, tables
from baselines_compat.logs.monitor_names import EXTENSION
from baselines_compat.support import files
from baselines_compat.support.errors import UserError


def migrate(old: dict[str, Any], envs: range) -> tuple[dict[str, Any], dict[int, dict[str, Any]]]:
    """What all ranks share, and the state of each of these envs."""
    shared = {
        "progress": {"steps": old["timesteps"]},
        "network": old["weights"],
        "algorithm": {"updates": old["updates"]},
        "optimizer": old["optimizer"],
        "return_statistics": old["returns"],
        "log": {"seconds": old["seconds"], "episodes": old["episodes"], "metrics": {}},
    }
    own = {
        index: {
            "env": env["state"],
            "observation": env["observation"],
            "discounted_return": env["return"],
            "starts": False,
        }
        for index, env in enumerate(old["envs"])
        if index in envs
    }
    return shared, own


def logs(old: dict[str, Any], folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """Each log as it was at the checkpoint, and any warnings."""
    contents, warnings = {}, []
    for name, size in old["logs"].items():
        path = folder / Path(name).name
        try:
            content = _monitor(path, size) if name.endswith(EXTENSION) else _progress(path, old["timesteps"])
        except (ValueError, KeyError) as error:
            raise UserError(
                f"{path} cannot be cut back to the checkpoint: {error}. A checkpoint of this format has no copy of "
                "it. Restore the file, or move it away to go on without its rows."
            ) from None
        contents[path.name] = content
        if len(content) < size:
            warnings.append(f"{path} is shorter than it was at the checkpoint, so it lacks some rows.")
        elif not files.content(path).startswith(content):
            warnings.append(f"The checkpoint has no copy of {path}, so any number that was edited stays so.")
    return contents, warnings


def _progress(path: Path, steps: int) -> bytes:
    table = tables.parse(tables.text_of(path) if path.exists() else "")
    if not table.names:
        return b""
    tables.check_widths(table)
    if "total_timesteps" not in table.names:
        raise ValueError("it has no column total_timesteps")
    rows = [cells[: len(table.names)] for cells in table.rows.values() if len(cells) >= len(table.names)]
    by_steps = {float(cells[table.names.index("total_timesteps")]): cells for cells in rows}
    kept = [table.names, *(by_steps[at] for at in sorted(by_steps) if at <= steps)]
    return "".join(tables.line(map(tables.original, cells)) for cells in kept).encode()


def _monitor(path: Path, size: int) -> bytes:
    header, rows = monitor_rows.read_monitor(path) if path.exists() else (None, [])
    if header is None or not (table := tables.parse(tables.text_of(path))).names:
        return b""

    def written(rows: Iterable[Iterable[Any]]) -> bytes:
        return (f"#{json.dumps(header)}\n" + "".join(tables.line(cells, "\r\n") for cells in rows)).encode()

    in_order = sorted(rows, key=lambda row: row["t"])
    content = written([table.names, *table.rows.values()][: len(rows) + 1])
    is_untouched = in_order == rows and table.names[:3] == [*"rlt"] and path.read_bytes().startswith(content)
    if not is_untouched:
        names = [*"rlt", *(name for name in table.names if name and name.lower() not in ("r", "l", "t"))]
        content = written([names, *([row[name] for name in names] for row in in_order)])
    if size and not content[:size].endswith(b"\n"):
        raise ValueError("its rows have other lengths than were written")
    return content[:size]
