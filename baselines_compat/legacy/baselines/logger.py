"""baselines' logger is the same log, but it makes a folder as soon as one is needed, and can average over ranks."""

import numbers
from collections.abc import Sequence
from typing import Any

from baselines_compat.legacy.common.log_files import ScopedConfigure
from baselines_compat.legacy.common.mpi import mpi_weighted_mean
from baselines_compat.logs import formats, logger
from baselines_compat.parallel.world import Communicator


def configure(
    dir: str | None = None,
    format_strs: Sequence[str] | None = None,
    comm: Communicator | None = None,
    log_suffix: str | None = "",
) -> None:
    logger.configure(dir, format_strs, log_suffix=log_suffix or "")
    set_comm(comm)


def scoped_configure(
    dir: str | None = None, format_strs: Sequence[str] | None = None, comm: Communicator | None = None
) -> Any:
    if comm is not None:
        raise NotImplementedError("scoped_configure takes no comm here. Call set_comm inside it.")
    return ScopedConfigure(dir, format_strs)


def make_output_format(format: str, ev_dir: str, log_suffix: str = "") -> formats.KVWriter:
    return logger.make_output_format(format, ev_dir, log_suffix)


def get_current() -> logger.Logger:
    if logger.get_dir() is None:
        unwritten = logger.Logger.CURRENT
        logger.configure()
        vars(logger.Logger.CURRENT).update(
            name2val=unwritten.name2val, name2cnt=unwritten.name2cnt, level=unwritten.level
        )
    return logger.Logger.CURRENT


def get_dir() -> str:
    return str(get_current().dir)


def set_comm(comm: Any) -> None:
    vars(get_current())["comm"] = comm


def dumpkvs() -> dict[str, Any]:
    current = get_current()
    if (comm := vars(current).get("comm")) is not None:
        values = current.name2val
        own = {
            key: (value, current.name2cnt.get(key, 1))
            for key, value in values.items()
            if isinstance(value, numbers.Real)
        }
        values.update(mpi_weighted_mean(comm, own))  # type: ignore[arg-type]
    return current.dumpkvs()
