"""What must be the same when a script goes on from a resume point.

A value that differs at the point's entry is judged by where it can have come from. It is a changed setting, and is
refused, if it is what an edited number, variable or file now says. So is any other constant that differs after such a
change, unless it is known for an address, a descriptor or a real reading. If the user has changed nothing, the
difference is only told. One that the checkpoint overwrites is not even that.
"""

import os
import re
import shlex
from types import FrameType
from typing import Any, NamedTuple, TypedDict

from baselines_compat.checkpoints.objects.differences import Difference, Sort
from baselines_compat.legacy.resume import inputs, sources
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.legacy.resume.inputs import Changes, Inputs
from baselines_compat.legacy.resume.point import Point
from baselines_compat.legacy.resume.readings import record
from baselines_compat.legacy.resume.session import Session
from baselines_compat.parallel.exits import Exit
from baselines_compat.support.notices import listed

_LONGEST_SHOWN = 120
_SHORTEST_PART = 4  # A shorter reading may be found in any text.
_GETS_DESCRIPTORS = re.compile(r"\b(fileno|mkstemp|os\.(open|pipe|dup))\(")
Settings = dict[str, str]


class Start(TypedDict):
    """How a point was entered. In place of the last two, format 1 has "source", a digest of the script's text."""

    settings: Settings
    inputs: Inputs
    is_replayed: bool  # Whether the next start gets the readings that came before.


class Verdict(NamedTuple):
    refused: list[str]
    noted: list[str]
    is_edited: bool


def of(texts: Settings, session: Session) -> Start:
    """`texts` are the point's own settings, under the names that the user knows."""
    settings = texts | {"the command": shlex.join(session.command)}
    return Start(settings=settings, inputs=inputs.now(), is_replayed=session.readings.are_replayed)


def judge(
    before: Start, now: Start, in_objects: list[Difference], session: Session, frame: FrameType | None = None
) -> Verdict:
    """`frame` is that of a loop. Without it, only the code that the point's objects lead to counts."""
    changes = inputs.changes(before.get("inputs") or _inputs_of_format_1(before, now), now["inputs"])
    is_replayed = before.get("is_replayed", False) and session.readings.has_earlier
    verdict = Verdict(_differences(before["settings"], now["settings"]), [], changes.is_edited)
    real = set(record.unreplayed)
    for difference in in_objects:
        if difference.sort is Sort.NUMBER:
            # A loop's objects lead to all of the script's functions, so its statements tell more, where we have them.
            (verdict.noted if frame and changes.renumbered else verdict.refused).append(difference.description)
        elif _is_changed_setting(difference, changes, is_replayed, real):
            verdict.refused.append(difference.description)
        elif _is_worth_telling(difference, changes, real):
            verdict.noted.append(difference.description)
    if frame and changes.renumbered:
        used = sources.in_use(sources.loaded(), frame)
        places = [f"{'.'.join(own.scope) or 'a module'}, at line {own.line}," for own in used & {*changes.renumbered}]
        verdict.refused.extend(f"a number in {place} has been edited" for place in sorted(places))
    (verdict.refused or verdict.noted).extend(f"{name} has changed" for name in changes.others)
    return verdict


def enforce(point: Point, verdict: Verdict) -> None:
    """All of the point's ranks call this together."""
    if refused := point.from_all_ranks(verdict.refused):
        raise Exit(
            f"The settings of {point.name} have changed since its checkpoint in {point.folder}: {listed(refused)}. "
            f"Change them back, or use a new {FLAG}."
        )
    if verdict.is_edited:
        point.session.say("The script has been edited since its checkpoint. What had been learnt is kept.")
    if noted := point.from_all_ranks(verdict.noted):
        point.tell(f"The result may differ, since {point.name} goes on with other values: {listed(noted)}.")


def _inputs_of_format_1(before: Any, now: Start) -> Inputs:
    return Inputs(
        texts={"__main__": before["source"]}, outlines={"__main__": {}}, variables=now["inputs"]["variables"], files={}
    )


def _is_changed_setting(difference: Difference, changes: Changes, is_replayed: bool, real: set[Any]) -> bool:
    if difference.sort not in (Sort.CONSTANT, Sort.START):
        return difference.sort is Sort.CLASS
    values = inputs.as_values(difference.values)
    if values & changes.values:
        return True
    if difference.sort is Sort.START:
        return False
    literals = values & changes.literals
    if _is_no_setting(difference, real):
        return any(isinstance(literal, str) for literal in literals)  # A dict may hold a setting beside it.
    return bool(changes.is_edited or changes.others) if is_replayed else bool(literals)


def _is_worth_telling(difference: Difference, changes: Changes, real: set[Any]) -> bool:
    if difference.sort is not Sort.CONSTANT:
        # Unedited code differs where another Python or another release of ours has compiled it.
        return difference.sort is Sort.EDIT and changes.is_edited
    # A text with a real reading may name a folder, whose files stay behind.
    is_text = not difference.is_address and any(isinstance(value, str) for value in difference.values)
    return is_text or not _is_no_setting(difference, real)


def _is_no_setting(difference: Difference, real: set[Any]) -> bool:
    """Whether it holds an address, an open file's descriptor, or one of the readings that were not replayed."""
    return difference.is_address or any(
        _is_reading(value, real) or _is_descriptor(value) for value in difference.values
    )


def _is_reading(value: Any, real: set[Any]) -> bool:
    parts = (part for part in real if isinstance(part, str) and len(part) >= _SHORTEST_PART)
    return value in real or (isinstance(value, str) and any(part in value for part in parts))


def _is_descriptor(value: Any) -> bool:
    is_open = type(value) is int and value > 2 and os.path.exists(f"/dev/fd/{value}")
    return is_open and any(_GETS_DESCRIPTORS.search(source.text) for source in sources.loaded().values())


def _differences(before: Settings, now: Settings) -> list[str]:
    return [_change(name, before[name], new) for name, new in now.items() if before.get(name, new) != new]


def _change(name: str, old: str, new: str) -> str:
    is_table = '{"$' in old + new or max(len(old), len(new)) > _LONGEST_SHOWN
    return f"{name} differs" if is_table else f"{name} was {old}, and is now {new}"
