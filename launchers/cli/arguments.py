"""Small parts that the commands' parsers share."""

import argparse
from collections.abc import Callable
from typing import TypeVar

from baselines_compat import cmd_util

MAX_ENVS = 10_000
MAX_SEED = 2**32 - 1
Number = TypeVar("Number", int, float)


def new_parser(name: str, doc: str, epilog: str | None = None) -> argparse.ArgumentParser:
    """The empty parser of `python -m launchers.NAME`, described by the first line of `doc`."""
    parser = cmd_util.arg_parser()
    parser.prog, parser.description, parser.epilog = f"python -m launchers.{name}", doc.partition("\n")[0], epilog
    return parser


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def shown(default: object) -> str:
    """A default as `--help` gives it."""
    if isinstance(default, bool):
        return "on" if default else "off"
    return "not set" if default is None else str(default)


def within(kind: Callable[[str], Number], low: float, high: float) -> Callable[[str], Number]:
    """An argument type for a number in a range."""

    def number(text: str) -> Number:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:,} and {high:,}")
        return value

    return number
