"""Reading the logger's files, and logging elsewhere for a while."""

import contextlib
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from baselines_compat.logs import logger, tables
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

_THOUSANDS = re.compile(r"[-+]?\d{1,3}([,\s]\d{3})+([.,]\d+)?")


@contextlib.contextmanager
def ScopedConfigure(folder: str | None = None, format_strs: Sequence[str] | None = None) -> Iterator[None]:
    before = logger.Logger.CURRENT
    logger.configure(folder, format_strs)
    try:
        yield
    finally:
        logger.Logger.CURRENT.close()
        logger.Logger.CURRENT = before


def read_csv(fname: str | os.PathLike) -> Any:
    """The table that was logged, also after a spreadsheet has saved it."""
    import pandas

    if hasattr(fname, "read") or Path(fname).suffix in (".gz", ".bz2", ".xz", ".zip"):
        frame = pandas.read_csv(fname)
    else:
        frame = pandas.read_csv(io.StringIO(_plain_csv(fname), newline=""))
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(lambda cell: tables.original(cell) if isinstance(cell, str) else cell)
        cells = frame[name].dropna()
        texts = cells[pandas.to_numeric(cells, errors="coerce").isna()]
        if 0 < len(texts) < len(cells) or (len(texts) and _THOUSANDS.fullmatch(str(texts.iloc[0]))):
            say_once(f"The numbers under {name!r} in {fname} are read as text, since {texts.iloc[0]!r} is among them.")
    return frame.rename(columns=tables.original)


def _plain_csv(path: str | os.PathLike) -> str:
    try:
        table = tables.parse(tables.text_of(path))
        tables.check_widths(table)
    except ValueError as error:
        raise UserError(f"{path} cannot be read: {error}.") from None
    rows = [table.names, *table.rows.values()] if table.names else []
    return "".join(_line(cells[: len(table.names)]) for cells in rows)


def _line(cells: list[str]) -> str:
    """Most rows have nothing to quote or unquote, and looking at each cell would take ten times as long."""
    text = ",".join(cells)
    is_plain = text.count(",") < len(cells) and not any(mark in text for mark in "'\"\r\n")
    return text + "\n" if is_plain else tables.line(map(tables.original, cells))


def read_json(fname: str | os.PathLike) -> Any:
    import pandas

    try:
        return pandas.DataFrame(_records(tables.text_of(fname)))
    except ValueError as error:
        raise UserError(f"{fname} cannot be read: {error}.") from None


def _records(text: str) -> Iterator[Any]:
    """A last line that is still being written is left out."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            yield json.loads(line)
        except ValueError:
            if line.strip() and line.endswith("\n"):
                raise ValueError(f"line {number} should be one JSON object") from None


def read_tb(path: str | os.PathLike) -> Any:
    """The scalars in an event file or a folder of them, with a row for each step from 1."""
    import pandas
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(os.fspath(path), size_guidance={"scalars": 0}).Reload()
    columns = {tag: {e.step - 1: e.value for e in events.Scalars(tag)} for tag in sorted(events.Tags()["scalars"])}
    return pandas.DataFrame(columns).sort_index()
