"""What differs between two starts of a script, in its objects at the entry of a resume point."""

import contextlib
import datetime
import enum
import inspect
import itertools
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.checkpoints.objects import classes, kinds
from baselines_compat.checkpoints.objects.kinds.base import FieldId, field_id, split
from baselines_compat.checkpoints.objects.rebuild import Entries
from baselines_compat.checkpoints.objects.walk import Node
from baselines_compat.support.user_code import is_ours

# For each object, the name of its class and the fingerprints of its fields.
Start = dict[str, tuple[str, dict[FieldId, str]]]
_DESCRIPTIONS = ("baselines_compat.envs.registration:EnvSpec", "baselines_compat.atari.protocol:Protocol")
# The attribute in which each of our monitors keeps the time that its rows count from.
_EPOCHS = {"Monitor": "t_start", "VecMonitor": "tstart", "RecordEpisodeStatistics": "t0"}
_MOST_VALUES = 1000


class Sort(enum.Enum):
    CLASS = "an object that has state is gone, or has another class"
    CONSTANT = "a value that has stayed as it was up to the checkpoint"
    START = "a value that has since been changed or dropped"
    NUMBER = "a function in which only numbers differ"
    EDIT = "a function that differs otherwise"


class Difference(NamedTuple):
    description: str
    sort: Sort
    values: tuple[Any, ...] = ()  # The present one, or a container's.
    is_address: bool = False  # Whether one of them is a place in the process's memory.


def find(before: Start, now: dict[str, Node], saved: Entries, dropped: Collection[str]) -> list[Difference]:
    """`dropped` are the objects that nothing led to any more at the checkpoint."""
    kept = {key: cls for key, (cls, _) in before.items() if key not in dropped}
    for key, cls in kept.items():
        if key in saved and (key not in now or type(now[key].obj).__name__ != cls):
            # All the paths below it are bound to differ too.
            return [_first_other_class(kept, now) or Difference(f"{key} was a {cls}, and is gone", Sort.CLASS)]
    found = []
    for key, id, old, new in _differing_fields(before, now):
        entry = saved.get(key, {})
        if split(id)[0] is kinds.Code:
            found.append(_edit(now[key], before[key][1]))
        elif _may_be_setting(now[key], id):
            has_changed = key in dropped or id in entry.get("fields", ()) or id in entry.get("gone", ())
            found.append(_other_value(now[key], id, old, new, Sort.START if has_changed else Sort.CONSTANT))
    return found


def _edit(function: Node, before: dict[FieldId, str]) -> Difference:
    name, steps = function.obj.__qualname__, field_id(kinds.Code, "steps")
    if before[steps] == function.fields[steps]:
        return Difference(f"a number in {name} has been edited", Sort.NUMBER)
    return Difference(f"{name} has been edited", Sort.EDIT)


def _may_be_setting(node: Node, id: FieldId) -> bool:
    """In one of our objects, only the constructor's arguments are the user's."""
    (kind, name), cls = split(id), type(node.obj)
    is_internal = is_ours(classes.module_of(cls)) if name else node.place.internal
    is_ours_to_set = is_internal and name.lstrip("_") not in _setting_names(cls)
    return kind.compared and not is_ours_to_set and not _is_epoch(node, id)


def _other_value(node: Node, id: FieldId, old: str, new: str, sort: Sort) -> Difference:
    kind, name = split(id)
    change = "differs" if "#" in (old[0], new[0]) else f"was {old}, and is now {new}"
    values: tuple[Any, ...] = ()
    if name or issubclass(kind, kinds.Items):
        whole = node.obj if issubclass(kind, kinds.Items) else kind().read(node.obj).get(name)
        values = tuple(_plain_values(whole, is_open=not name or isinstance(whole, tuple)))
    return Difference(f"{node.label(name)} {change}", sort, values, any(map(_is_address, values)))


def _plain_values(whole: Any, is_open: bool) -> Iterator[Any]:
    parts = (dict.values(whole) if isinstance(whole, dict) else whole) if is_open else [whole]
    for part in itertools.islice(parts, _MOST_VALUES):
        if isinstance(part, np.number):
            yield part.item()
        elif isinstance(part, Path):
            yield os.fspath(part)
        elif type(part) in (bool, int, float, str, datetime.datetime):
            yield part


def _is_address(value: Any) -> bool:
    """Whether it is an object's `id` or default hash, or a text that has one as a default `repr` does."""
    numbers = [int(word, 16) for word in re.findall(r"0x[0-9a-f]+", value)] if isinstance(value, str) else []
    numbers += [value, value << 4] if type(value) is int else []
    # Below this, a number may well be a setting, and Linux puts no objects there.
    if large := [number for number in numbers if number >= 2**40]:
        with contextlib.suppress(OSError):
            for start, end in re.findall(r"(?m)^(\w+)-(\w+)", Path("/proc/self/maps").read_text()):
                if any(int(start, 16) <= number < int(end, 16) for number in large):
                    return True
    return False


def keep_epochs(before: Start, now: dict[str, Node], saved: Entries) -> None:
    """Add the times at which the first start made its monitors to `saved`."""
    for key, id, old, _ in _differing_fields(before, now):
        if _is_epoch(now[key], id):
            saved.setdefault(key, {"fields": {}})["fields"].setdefault(id, float(old))


def _is_epoch(node: Node, id: FieldId) -> bool:
    ours = (base.__name__ for base in type(node.obj).__mro__ if is_ours(classes.module_of(base)))
    return split(id)[1] in map(_EPOCHS.get, ours)


def _first_other_class(before: dict[str, str], now: dict[str, Node]) -> Difference | None:
    for key, cls in before.items():
        if key in now and (found := type(now[key].obj).__name__) != cls:
            return Difference(f"{key} was a {cls}, and is now a {found}", Sort.CLASS)
    return None


def _differing_fields(before: Start, now: dict[str, Node]) -> Iterator[tuple[str, FieldId, str, str]]:
    for key, (_, fields) in before.items():
        for id, old in fields.items() if key in now else ():
            if (new := now[key].fields.get(id, old)) != old:
                yield key, id, old, new


def _setting_names(cls: type) -> frozenset[str]:
    """The constructor's arguments, for a class that shapes the experiment."""
    is_part = str(classes.module_of(cls)).startswith("baselines_compat.legacy.common.")  # A schedule, for one.
    if not (classes.is_env(cls) or classes.is_callback(cls) or is_part or classes.derives_from(cls, *_DESCRIPTIONS)):
        return frozenset()
    constructors = [vars(base)["__init__"] for base in cls.__mro__ if inspect.isfunction(vars(base).get("__init__"))]
    # An env without a seed draws one, and keeps it under that name.
    return frozenset(name for init in constructors for name in inspect.signature(init).parameters) - {"seed", "verbose"}
