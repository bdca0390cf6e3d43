"""The files that hold old pickles, and the objects in those."""

import math
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.support import archive
from baselines_compat.support.archive import DamagedFile
from baselines_compat.support.errors import UserError
from baselines_compat.support.running_stats import RunningMeanStd
from baselines_compat.support.safe_pickle import Foreign, loads, name_of


class _Missing(FileNotFoundError, UserError):
    """Old scripts catch either."""


def contents(source: Any) -> bytes:
    """The bytes of a path or an open file, if they can be a model or statistics at all."""
    if not hasattr(source, "read") and not os.path.isfile(source):
        raise _Missing(f"There is no file {source}.")
    if not hasattr(source, "read") and os.path.getsize(source) > archive.MAX_BYTES and not zipfile.is_zipfile(source):
        raise UserError(f"{source} is no zip, and is larger than the limit of {archive.MAX_BYTES / 2**30:g} GiB.")
    data = source.read() if hasattr(source, "read") else Path(source).read_bytes()
    if b"git-lfs" in data[:60]:
        raise DamagedFile(f"{source} is a Git LFS pointer, and not the file itself. Run: git lfs pull")
    return data


def read(path: str | os.PathLike) -> Any:
    return loads(contents(path), path)


def parts_of(value: Any) -> Iterator[Any]:
    """`value` and everything inside it, each once."""
    waiting, seen = [value], set()
    while waiting:
        if id(part := waiting.pop()) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, Foreign):
            waiting += [part.args, part.state]
        elif isinstance(part, dict | list | tuple):
            waiting += [*part, *part.values()] if isinstance(part, dict) else part


def _fields(value: Any, kind: str, fields: tuple[str, ...], name: object) -> dict[str, Any]:
    if name_of(value) and value.path.startswith("stable_baselines3"):
        raise UserError(f"{name} is from stable-baselines3. Open it with that library.")
    if not (isinstance(value, Foreign) and isinstance(value.state, dict) and value.state.keys() >= set(fields)):
        raise DamagedFile(f"{name} does not hold a whole {kind}.")
    return value.state


def read_object(path: str | os.PathLike, kind: str, fields: tuple[str, ...]) -> dict[str, Any]:
    """The attributes of the one object in a pickle, which must include `fields`."""
    return _fields(read(path), kind, fields, path)


def statistics(value: Any, name: object) -> RunningMeanStd:
    state = _fields(value, "RunningMeanStd", ("mean", "var", "count"), name)
    try:
        mean, var, count = np.asarray(state["mean"], float), np.asarray(state["var"], float), float(state["count"])
        sound = mean.shape == var.shape and (var >= 0).all() and math.isfinite(count + mean.sum())
    except (TypeError, ValueError):
        sound = False
    if not sound:
        raise DamagedFile(f"{name} holds statistics that are damaged.")
    loaded = RunningMeanStd()
    loaded.load_state_dict({"mean": mean, "var": var, "count": count})
    return loaded
