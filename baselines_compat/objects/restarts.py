"""What differs between two starts of a script: clocks and folders, which may, and settings, which may not."""

import inspect
import os
import re
import time
from ast import literal_eval
from collections.abc import Iterator
from typing import NamedTuple

from baselines_compat.objects import classes
from baselines_compat.objects.rebuild import Entries
from baselines_compat.objects.walk import FieldId, Node, split

# For each object, the name of its class and the fingerprints of its fields.
Start = dict[str, tuple[str, dict[FieldId, str]]]
_DESCRIPTIONS = ("baselines_compat.envs.registration:EnvSpec", "baselines_compat.atari.protocol:Protocol")
_OLDEST_CLOCK_SECONDS = 10 * 365 * 86400


class Difference(NamedTuple):
    description: str
    is_setting: bool


def differences(before: Start, now: dict[str, Node], saved: Entries) -> list[Difference]:
    """Fields that the checkpoint is about to overwrite do not count."""
    found = []
    for key, (cls, _) in before.items():
        other = type(now[key].obj).__name__ if key in now else None
        if key in saved and other != cls:
            # All the paths below it are bound to differ too.
            return [_first_other_class(before, now) or Difference(f"{key} was a {cls}, and is gone", True)]
    for key, id, old, new in _differing_fields(before, now):
        node, (kind, name) = now[key], split(id)
        if not kind.compared or id in saved.get(key, {}).get("fields", ()) or _is_clock(old) or _is_place(old, new):
            continue
        is_setting = name.lstrip("_") in _setting_names(type(node.obj))
        is_internal = classes.is_ours(classes.module_of(type(node.obj))) if name else node.place.internal
        if is_setting or not is_internal:
            values = "differs" if "#" in (old[0], new[0]) else f"was {old}, and is now {new}"
            found.append(Difference(f"{node.label(name)} {values}", is_setting))
    return found


def keep_clocks(before: Start, now: dict[str, Node], saved: Entries) -> None:
    """Add the first start's readings of `time.time()` to `saved`, since a monitor's rows count from its header's."""
    for key, id, old, new in _differing_fields(before, now):
        if _is_clock(old) and _is_clock(new):
            saved.setdefault(key, {"fields": {}})["fields"].setdefault(id, float(old))


def _first_other_class(before: Start, now: dict[str, Node]) -> Difference | None:
    for key, (cls, _) in before.items():
        if key in now and (other := type(now[key].obj).__name__) != cls:
            return Difference(f"{key} was a {cls}, and is now a {other}", True)
    return None


def _differing_fields(before: Start, now: dict[str, Node]) -> Iterator[tuple[str, FieldId, str, str]]:
    for key, (_, fields) in before.items():
        for id, old in fields.items() if key in now else ():
            if (new := now[key].fields.get(id, old)) != old:
                yield key, id, old, new


def _is_clock(fingerprint: str) -> bool:
    is_float = re.fullmatch(r"\d+\.\d+", fingerprint) is not None
    return is_float and abs(time.time() - float(fingerprint)) < _OLDEST_CLOCK_SECONDS


def _is_place(old: str, new: str) -> bool:
    """Whether two texts are names of files, or differ only in a date or a job's number."""
    if old[0] not in "'\"" or new[0] not in "'\"":
        return False
    text = literal_eval(new)
    same_but_digits = re.sub(r"\d", "", old) == re.sub(r"\d", "", new) and len(re.findall(r"\d", new)) >= 6
    return same_but_digits or os.path.exists(text) or os.path.isdir(os.path.dirname(text))


def _setting_names(cls: type) -> frozenset[str]:
    """The constructor's arguments, for a class that shapes the experiment."""
    is_stock_callback = classes.is_callback(cls) and classes.is_ours(classes.module_of(cls))
    if not (classes.is_env(cls) or is_stock_callback or classes.derives_from(cls, *_DESCRIPTIONS)):
        return frozenset()
    constructors = [vars(base)["__init__"] for base in cls.__mro__ if inspect.isfunction(vars(base).get("__init__"))]
    # An env without a seed draws one, and keeps it under that name.
    return frozenset(name for init in constructors for name in inspect.signature(init).parameters) - {"seed", "verbose"}
