"""Whether a loop may go on from its checkpoint."""

import shlex
from typing import Any

from baselines_compat.checkpoints.objects.tracker import State, Tracker
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.legacy.resume.point import Point, listed
from baselines_compat.legacy.resume.session import Session
from baselines_compat.parallel.exits import Exit


def start_of_loop(settings: dict[str, str], session: Session) -> dict[str, Any]:
    return {"settings": settings | {"the command": shlex.join(session.command)}, "source": session.source_digest}


def check_settings(point: Point, before: dict, now: dict, tracker: Tracker, objects: State) -> None:
    old, new = before["settings"], now["settings"]
    changes = [f"{name} was {old[name]}, and is now {new[name]}" for name in new if old[name] != new[name]]
    if refused := point.from_all_ranks(changes):
        raise Exit(
            f"The settings of {point.name} have changed since its checkpoint in {point.folder}: {listed(refused)}. "
            f"Change them back, or use a new {FLAG}."
        )
