"""Text for a terminal, and small shell helpers."""

import contextlib
import shlex
import subprocess
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

MESSAGE_DEPTH = 0
_COLORS = "gray red green yellow blue magenta cyan white crimson".split()


def colorize(string: str, color: str = "green", bold: bool = False, highlight: bool = False) -> str:
    return f"\x1b[{(40 if highlight else 30) + _COLORS.index(color)}{';1' if bold else ''}m{string}\x1b[0m"


def fmt_item(item: Any, min_width: int) -> str:
    if isinstance(item, np.ndarray):
        item = item.item()
    if isinstance(item, float | np.floating):
        item = f"{item:7.2e}" if item and not 1e-4 <= abs(float(item)) <= 1e4 else f"{item:7.5f}"
    return str(item).rjust(min_width)


def fmt_row(width: int, row: Sequence[Any], header: bool = False) -> str:
    line = " | ".join(fmt_item(item, width) for item in row)
    return f"{line}\n{'-' * len(line)}" if header else line


def print_cmd(cmd: str | Sequence[str], dry: bool = False) -> None:
    print(colorize(f"{'DRY' if dry else 'CMD'}: {cmd if isinstance(cmd, str) else shlex.join(cmd)}"))


def ccap(cmd: Any, dry: bool = False, env: Any = None, **kwargs: Any) -> None:
    print_cmd(cmd, dry)
    if not dry:
        subprocess.check_call(cmd, env=env, **kwargs)


def get_git_commit(cwd: str | None = None) -> str:
    return subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=cwd, text=True)


def get_git_commit_message(cwd: str | None = None) -> str:
    return subprocess.check_output(["git", "log", "-1", "--format=%B"], cwd=cwd, text=True)


@contextlib.contextmanager
def timed(msg: str) -> Iterator[None]:
    print(colorize(msg, "magenta"))
    start = time.perf_counter()
    yield
    print(colorize(f"took {time.perf_counter() - start:.3f} s", "magenta"))
