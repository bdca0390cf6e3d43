"""A process-wide log of messages and rows of named values."""

import contextlib
import datetime
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from baselines_compat.logs.formats import CSVOutputFormat, HumanOutputFormat, JSONOutputFormat, KVWriter, SeqWriter
from baselines_compat.parallel import launch

DEBUG, INFO, WARN, ERROR, DISABLED = 10, 20, 30, 40, 50


class Logger:
    DEFAULT: "Logger"
    CURRENT: "Logger"

    def __init__(
        self, folder: str | None = None, output_formats: Sequence[Any] = (), *, dir: str | None = None
    ) -> None:
        """`dir` is baselines' name for `folder`."""
        self.dir, self.output_formats, self.level = folder or dir, output_formats, INFO
        self.name2val: dict[str, Any] = defaultdict(float)
        self.name2cnt: dict[str, int] = defaultdict(int)

    def logkv(self, key: str, val: Any) -> None:
        self.name2val[key] = val

    def logkv_mean(self, key: str, val: Any) -> None:
        if val is None or (mean := self.name2val[key]) is None:
            self.name2val[key], self.name2cnt[key] = val, int(val is not None)
            return
        count = self.name2cnt[key] = self.name2cnt[key] + 1
        self.name2val[key] = mean * (count - 1) / count + val / count

    def dumpkvs(self) -> dict[str, Any]:
        row = dict(self.name2val)
        self.name2val.clear()
        self.name2cnt.clear()
        for output in self.output_formats:
            if isinstance(output, KVWriter) and self.level < DISABLED:
                output.writekvs(row)
        return row

    def log(self, *args: object, level: int = INFO) -> None:
        for output in self.output_formats:
            if isinstance(output, SeqWriter) and level >= self.level:
                output.writeseq([str(arg) for arg in args])

    def set_level(self, level: int) -> None:
        self.level = level

    def get_dir(self) -> str | None:
        return self.dir

    def close(self) -> None:
        for output in self.output_formats:
            output.close()


Logger.DEFAULT = Logger.CURRENT = Logger(None, [HumanOutputFormat(sys.stdout)])


def make_output_format(_format: str, ev_dir: str, log_suffix: str = "") -> KVWriter:
    """One output in the folder `ev_dir`: "stdout", "log", "csv", "json" or "tensorboard"."""
    os.makedirs(ev_dir, exist_ok=True)
    if _format == "stdout":
        return HumanOutputFormat(sys.stdout)
    if _format == "tensorboard":
        from baselines_compat.logs.tensorboard import TensorBoardOutputFormat  # Slow to import.

        return TensorBoardOutputFormat(os.path.join(ev_dir, f"tb{log_suffix}"))
    files: dict[str, tuple[Callable[[str], KVWriter], str]] = {
        "log": (HumanOutputFormat, f"log{log_suffix}.txt"),
        "json": (JSONOutputFormat, f"progress{log_suffix}.json"),
        "csv": (CSVOutputFormat, f"progress{log_suffix}.csv"),
    }
    if _format not in files:
        raise ValueError(f"There is no log format {_format!r}. Choose from stdout, tensorboard, {', '.join(files)}.")
    output, name = files[_format]
    return output(os.path.join(ev_dir, name))


def configure(
    folder: str | os.PathLike | None = None, format_strs: Sequence[str] | None = None, *, log_suffix: str = ""
) -> None:
    """Log to `folder`, else to `$OPENAI_LOGDIR`, else to a new temporary one. Ranks above 0 get their own files."""
    folder = folder or os.environ.get("OPENAI_LOGDIR")
    if not folder:
        folder = os.path.join(tempfile.gettempdir(), f"openai-{datetime.datetime.now():%Y-%m-%d-%H-%M-%S-%f}")
    folder = os.fspath(folder)
    os.makedirs(folder, exist_ok=True)
    rank = launch.rank()
    if format_strs is None:
        variable, default = ("OPENAI_LOG_FORMAT_MPI", "log") if rank else ("OPENAI_LOG_FORMAT", "stdout,log,csv")
        format_strs = os.environ.get(variable, default).split(",")
    suffix = log_suffix + (f"-rank{rank:03d}" if rank else "")
    Logger.CURRENT = Logger(folder, [make_output_format(name, folder, suffix) for name in format_strs if name])
    log("Logging to", folder)


def reset() -> None:
    """Close the current log, and go back to plain printing."""
    if Logger.CURRENT is not Logger.DEFAULT:
        Logger.CURRENT.close()
        Logger.CURRENT = Logger.DEFAULT


def logkv(key: str, val: Any) -> None:
    """Set a value in the next row."""
    Logger.CURRENT.logkv(key, val)


def logkv_mean(key: str, val: Any) -> None:
    """Average a value into the next row."""
    Logger.CURRENT.logkv_mean(key, val)


def logkvs(key_values: Mapping[str, Any]) -> None:
    """Set several values in the next row."""
    for key, value in key_values.items():
        logkv(key, value)


def getkvs() -> dict[str, Any]:
    """The values of the next row so far."""
    return Logger.CURRENT.name2val


def dumpkvs() -> dict[str, Any]:
    """Write the row, and start the next."""
    return Logger.CURRENT.dumpkvs()


def log(*args: object, level: int = INFO) -> None:
    """Write a message, unless its level is below the log's."""
    Logger.CURRENT.log(*args, level=level)


def debug(*args: object) -> None:
    """Write a message at the level `DEBUG`."""
    log(*args, level=DEBUG)


def info(*args: object) -> None:
    """Write a message at the level `INFO`."""
    log(*args, level=INFO)


def warn(*args: object) -> None:
    """Write a message at the level `WARN`."""
    log(*args, level=WARN)


def error(*args: object) -> None:
    """Write a message at the level `ERROR`."""
    log(*args, level=ERROR)


record_tabular, dump_tabular = logkv, dumpkvs


def set_level(level: int) -> None:
    """Leave out the messages below this level."""
    Logger.CURRENT.set_level(level)


def get_level() -> int:
    """The lowest level that is written."""
    return Logger.CURRENT.level


def get_dir() -> str | None:
    """The log folder, or None before `configure`."""
    return Logger.CURRENT.get_dir()


@contextlib.contextmanager
def profile_kv(name: str) -> Iterator[None]:
    """Add the seconds spent inside to the next row's `wait_<name>`."""
    start = time.perf_counter()
    try:
        yield
    finally:
        getkvs()[f"wait_{name}"] += time.perf_counter() - start


def profile(name: str) -> Callable[[Callable], Callable]:
    """`profile_kv` as a decorator."""
    return profile_kv(name)
