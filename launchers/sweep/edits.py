"""Keeping a sweep's runs to one version of the user's code."""

import json
import os
from collections.abc import Iterable

from baselines_compat.support import files
from baselines_compat.swept_run import code_record
from launchers.sweep import grid
from launchers.sweep.run import Run
from launchers.sweep.status import Standing


def _bound(runs: list[Run], found: list[Standing]) -> list[Run]:
    """The runs that would keep something of the code that they have run. Any other starts afresh."""
    return [run for run, standing in zip(runs, found, strict=True) if standing.state == "running" or run.has_results()]


def refuse(runs: list[Run], found: list[Standing]) -> None:
    advice = "Undo the edit, or use another --log-dir. If the edit changes no result, add --accept-edits."
    edited = {run: names for run in _bound(runs, found) if (names := run.edited(run.code()))}
    problems = [(run.task.over, f"It ran before an edit of {names}. {advice}") for run, names in edited.items()]
    grid.refuse_any(problems, len(runs))


def accept(runs: list[Run], found: list[Standing]) -> None:
    """From now on, these runs count as runs of today's code."""
    for run in _bound(runs, found):
        if run.edited(code := run.code()):
            today = {name: code_record.digest(os.path.join(run.task.root, name)) or code[name] for name in code}
            with files.replacing(run.code_record, "w") as file:
                file.writelines(map(code_record.line, today, today.values()))


def plan(runs: list[Run], checked: Iterable[str]) -> None:
    """Note today's code for the unfinished runs. `checked` has the files that the check of their flags loaded."""
    root = runs[0].task.root
    names = {os.path.relpath(path, root) for path in checked} | {name for run in runs for name in run.code()}
    today = {name: found for name in sorted(names) if (found := code_record.digest(os.path.join(root, name)))}
    text = json.dumps(today).encode()
    for run in runs:
        if not run.is_finished() and files.content(run.planned_code) != text:
            with files.replacing(run.planned_code) as file:
                file.write(text)
