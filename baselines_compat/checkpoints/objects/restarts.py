"""What differs between two starts of a script: clocks and folders, which may, and settings, which may not."""

import enum
import inspect
import os
import re
import time
from ast import literal_eval
from collections.abc import Iterator
from typing import NamedTuple

from baselines_compat.checkpoints.objects import classes, kinds
from baselines_compat.checkpoints.objects.rebuild import Entries
from baselines_compat.checkpoints.objects.walk import FieldId, Node, field_id, split
from baselines_compat.support.user_code import is_ours

# For each object, the name of its class and the fingerprints of its fields.
Start = dict[str, tuple[str, dict[FieldId, str]]]
_DESCRIPTIONS = ("baselines_compat.envs.registration:EnvSpec", "baselines_compat.atari.protocol:Protocol")
_OLDEST_CLOCK_SECONDS = 10 * 365 * 86400


class Severity(enum.Enum):
    SETTING = "is always refused"
    CONSTANT = "is refused if the user has edited the script or its command"
    REMARK = "is only told"


class Difference(NamedTuple):
    description: str
    severity: Severity


def differences(before: Start, now: dict[str, Node], saved: Entries) -> list[Difference]:
    for key, (cls, _) in before.items():
        if key in saved and (key not in now or type(now[key].obj).__name__ != cls):
            # All the paths below it are bound to differ too.
            gone = Difference(f"{key} was a {cls}, and is gone", Severity.SETTING)
            return [_first_other_class(before, now) or gone]
    found = []
    for key, id, old, new in _differing_fields(before, now):
        if split(id)[0] is kinds.Code:
            found.append(_edit(now[key], before[key][1]))
        elif difference := _judge(now[key], id, old, new, is_saved=id in saved.get(key, {}).get("fields", ())):
            found.append(difference)
    return found


def _edit(function: Node, before: dict[FieldId, str]) -> Difference:
    """Another number is another setting. Other edits may mend a crash, which must not cost the training."""
    name, steps = function.obj.__qualname__, field_id(kinds.Code, "steps")
    if before[steps] == function.fields[steps]:
        return Difference(f"a number in {name} has been edited", Severity.SETTING)
    return Difference(f"{name} has been edited", Severity.REMARK)


def _judge(node: Node, id: FieldId, old: str, new: str, is_saved: bool) -> Difference | None:
    (kind, name), cls = split(id), type(node.obj)
    is_argument = name.lstrip("_") in _setting_names(cls)
    is_internal = is_ours(classes.module_of(cls)) if name else node.place.internal
    if not kind.compared or _is_time(new) or (not is_argument and (is_saved or is_internal)):
        return None
    if _is_dated(old, new):
        return None
    label = node.label(name)
    if _is_path(old) or _is_path(new):
        earlier = literal_eval(old) if _is_text(old) else ""
        has_files = os.path.isfile(earlier) or (os.path.isdir(earlier) and os.listdir(earlier))
        return Difference(f"{label} was {old}, whose files stay there", Severity.REMARK) if has_files else None
    values = "differs" if "#" in (old[0], new[0]) else f"was {old}, and is now {new}"
    # An argument that changes in training may also have been drawn at random before it.
    return Difference(f"{label} {values}", Severity.SETTING if is_argument and not is_saved else Severity.CONSTANT)


def keep_clocks(before: Start, now: dict[str, Node], saved: Entries) -> None:
    """Add the first start's readings of `time.time()` to `saved`, since a monitor's rows count from its header's."""
    for key, id, old, new in _differing_fields(before, now):
        if _is_clock(old) and _is_clock(new):
            saved.setdefault(key, {"fields": {}})["fields"].setdefault(id, float(old))


def dated_folders(before: Start, now: dict[str, Node]) -> list[tuple[str, str]]:
    """The earlier and the present name of each folder that may be named after the date."""
    texts = [(old, new) for _, _, old, new in _differing_fields(before, now) if _is_dated(old, new)]
    names = [(literal_eval(old), literal_eval(new)) for old, new in texts]
    return [(old, new) for old, new in names if os.path.isdir(old) and os.path.isdir(new)]


def _first_other_class(before: Start, now: dict[str, Node]) -> Difference | None:
    for key, (cls, _) in before.items():
        if key in now and (found := type(now[key].obj).__name__) != cls:
            return Difference(f"{key} was a {cls}, and is now a {found}", Severity.SETTING)
    return None


def _differing_fields(before: Start, now: dict[str, Node]) -> Iterator[tuple[str, FieldId, str, str]]:
    for key, (_, fields) in before.items():
        for id, old in fields.items() if key in now else ():
            if (new := now[key].fields.get(id, old)) != old:
                yield key, id, old, new


def _is_clock(fingerprint: str) -> bool:
    is_float = re.fullmatch(r"\d+\.\d+", fingerprint) is not None
    return is_float and abs(time.time() - float(fingerprint)) < _OLDEST_CLOCK_SECONDS


def _is_time(fingerprint: str) -> bool:
    """Whether a number is a reading of any of `time`'s clocks."""
    if not re.fullmatch(r"\d{10,}|\d+\.\d{4,}", fingerprint):
        return _is_clock(fingerprint)
    readings = [float(fingerprint) / unit for unit in (1, 1e3, 1e9)]
    return any(abs(time.time() - at) < _OLDEST_CLOCK_SECONDS or 0 <= time.monotonic() - at < 600 for at in readings)


def _is_text(fingerprint: str) -> bool:
    return fingerprint[0] in "'\""


def _is_path(fingerprint: str) -> bool:
    text = literal_eval(fingerprint) if _is_text(fingerprint) else ""
    return os.path.exists(text) or os.path.isdir(os.path.dirname(text))


def _is_dated(old: str, new: str) -> bool:
    """Whether two texts differ only in their digits, and the new one has today's date or the job's number."""
    marks = [time.strftime("%Y"), time.strftime("%m%d"), time.strftime("%m-%d"), str(time.time())[:5]]
    marks += re.findall(r"\d{4,}", os.environ.get("SLURM_JOB_ID", ""))
    return _is_text(new) and re.sub(r"\d", "", old) == re.sub(r"\d", "", new) and any(mark in new for mark in marks)


def _setting_names(cls: type) -> frozenset[str]:
    """The constructor's arguments, for a class that shapes the experiment."""
    is_stock_callback = classes.is_callback(cls) and is_ours(classes.module_of(cls))
    if not (classes.is_env(cls) or is_stock_callback or classes.derives_from(cls, *_DESCRIPTIONS)):
        return frozenset()
    constructors = [vars(base)["__init__"] for base in cls.__mro__ if inspect.isfunction(vars(base).get("__init__"))]
    # An env without a seed draws one, and keeps it under that name.
    return frozenset(name for init in constructors for name in inspect.signature(init).parameters) - {"seed", "verbose"}
