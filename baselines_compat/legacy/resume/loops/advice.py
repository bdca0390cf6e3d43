"""What a user is told when the runner cannot take the script's loop."""

import inspect
import re
from types import FrameType

from baselines_compat.legacy.resume.loops.variables import live_in

_IMPORT = "from baselines_compat import resumable"
_OUTCOME = "A stop will interrupt the script, so that its own `except` and `finally` run."


def _is_code(value: object) -> bool:
    return inspect.isclass(value) or inspect.isroutine(value)


def _names(frame: FrameType, problem: str) -> str:
    """The variables that seem worth naming: no code, and nothing that the problem is about."""
    state = [name for name, value in live_in(frame).items() if not (inspect.ismodule(value) or _is_code(value))]
    return "".join(f', "{name}"' for name in state if not re.search(rf"\.{name}\b", problem))


def for_loop(name: str, header: str, frame: FrameType, problem: str) -> str:
    names = _names(frame, problem)
    if header.startswith("while "):
        lines = [
            f"for _ in resumable(itertools.count(){names}):",
            f"    if not ({header.removeprefix('while ')}): break",
        ]
    else:
        opening, _, source = header.partition(" in ")
        lines = [f"{opening} in resumable({'range(TURNS)' if 'generator' in problem else source}{names}):"]
    return (
        f"Nothing is saved of {name}, since {problem}. {_OUTCOME} To resume it, name the variables that hold its state:"
        + "".join(f"\n    {line}" for line in [_IMPORT, *lines])
    )


def without_loop(reason: str) -> str:
    return (
        f"Nothing is being saved, since {reason}. {_OUTCOME} To resume, give the main thread a loop that takes a turn "
        f"now and then, and name the variables that hold the state:\n    {_IMPORT}\n"
        '    for turn in resumable(range(TURNS), "model", "optimizer"):'
    )
