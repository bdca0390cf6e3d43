"""Reading the logger's files, and logging elsewhere for a while."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from baselines_compat.logs import logger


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
    import pandas

    return pandas.read_csv(fname)


def read_json(fname: str | os.PathLike) -> Any:
    import pandas

    return pandas.DataFrame([json.loads(line) for line in Path(fname).read_text().splitlines() if line])


def read_tb(path: str | os.PathLike) -> Any:
    """The scalars in an event file or a folder of them, with a row for each step from 1."""
    import pandas
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(os.fspath(path), size_guidance={"scalars": 0}).Reload()
    columns = {tag: {e.step - 1: e.value for e in events.Scalars(tag)} for tag in sorted(events.Tags()["scalars"])}
    return pandas.DataFrame(columns).sort_index()
