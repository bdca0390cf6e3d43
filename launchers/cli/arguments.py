"""Small parts that the commands' parsers share."""

import argparse
from collections.abc import Callable
from typing import TypeVar

MAX_SEED = 2**32 - 1
Number = TypeVar("Number", int, float)


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def within(kind: Callable[[str], Number], low: float, high: float) -> Callable[[str], Number]:
    """An argument type for a number in a range."""

    def number(text: str) -> Number:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:,} and {high:,}")
        return value

    return number
