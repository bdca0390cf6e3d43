"""Putting a launcher's logs back to a checkpoint.

A log gets the rows that the checkpoint holds, since the later ones will be written again. What a person had changed
is kept as `NAME.edited-N`.
"""

import re
from pathlib import Path

from baselines_compat.support import files


def _without_empty_columns(rows: bytes) -> bytes:
    return re.sub(rb'(?:^"")?,*\n', b"\n", rows, flags=re.MULTILINE)


def _later_rows(found: bytes, saved: bytes) -> bytes | None:
    """What the job wrote after the checkpoint, or None if the log does not begin with the saved rows."""
    if found.startswith(saved):
        return found[len(saved) :]
    # The table may have gained columns since.
    (names, _, rows), (saved_names, _, saved_rows) = found.partition(b"\n"), saved.partition(b"\n")
    if not names.startswith(saved_names + b","):
        return None
    rows, saved_rows = _without_empty_columns(rows), _without_empty_columns(saved_rows)
    return rows[len(saved_rows) :] if rows.startswith(saved_rows) else None


def notice(path: Path, aside: Path | None) -> str:
    if aside is None:
        return f"{path} was missing or cut short, and is rebuilt from the checkpoint."
    return f"{path} had been changed, and is rebuilt from the checkpoint. The changed file is {aside}."


def keep_if_edited(log: Path, saved: bytes, own_rows: re.Pattern[bytes]) -> str | None:
    """Before a log is rebuilt. Returns a notice unless it holds the `saved` rows, and then only its `own_rows`."""
    found = files.content(log)
    later = _later_rows(found, saved)
    if later is not None and (not saved or own_rows.fullmatch(later)):
        return None
    return notice(log, None if saved.startswith(found) else files.set_aside(log, found))
