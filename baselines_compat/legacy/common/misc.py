"""Odds and ends."""

import argparse
import io
import os
import pickle
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from baselines_compat.envs import Wrapper
from baselines_compat.envs.core import Env
from baselines_compat.support.files import output


def zipsame(*seqs: Sequence[Any]) -> Iterable[tuple]:
    return iter(list(zip(*seqs, strict=True)))


def flatten_lists(listoflists: Iterable[Iterable[Any]]) -> list[Any]:
    return [item for items in listoflists for item in items]


def boolean_flag(
    parser: argparse.ArgumentParser,
    name: str,
    default: bool = False,
    help_msg: str | None = None,
    help: str | None = None,
) -> None:
    parser.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, default=default, help=help_msg or help)


def wrappers_of(env: Any) -> Iterator[Any]:
    while isinstance(env, Wrapper):
        yield env
        env = env.env


def get_wrapper_by_name(env: Env, classname: str) -> Wrapper:
    for wrapper in wrappers_of(env):
        if wrapper.class_name() == classname:
            return wrapper
    raise ValueError(f"The env has no wrapper called {classname}.")


def pretty_eta(seconds_left: float) -> str:
    """The two largest units, as in "2 hours and 1 minute"."""
    minutes = int(seconds_left // 60)
    counts = [(minutes // 1440, "day"), (minutes // 60 % 24, "hour"), (minutes % 60, "minute")]
    while counts and not counts[0][0]:
        del counts[0]
    words = [f"{count} {unit}{'s' * (count > 1)}" for count, unit in counts[:2] if count]
    return " and ".join(words) or "less than a minute"


class RunningAvg:
    _STATE_KEYS = "_gamma _value"

    def __init__(self, gamma: float, init_value: float | None = None) -> None:
        self._gamma, self._value = gamma, init_value

    def update(self, new_val: float) -> None:
        self._value = new_val if self._value is None else self._gamma * self._value + (1 - self._gamma) * new_val

    def __float__(self) -> float:
        return float("nan") if self._value is None else float(self._value)


def relatively_safe_pickle_dump(obj: Any, path: str | os.PathLike, compression: bool = False) -> None:
    with output(path) as file:
        if compression:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("data", pickle.dumps(obj))
        else:
            pickle.dump(obj, file)


def pickle_load(path: str | os.PathLike, compression: bool = False) -> Any:
    """Plain `pickle`, for a script's own objects. Unlike a model's `load`, it trusts the file."""
    data = Path(path).read_bytes()
    return pickle.loads(zipfile.ZipFile(io.BytesIO(data)).read("data") if compression else data)
