"""Which folder each combination gets: that of its earlier run, or a new one."""

import dataclasses
import itertools
import json
import os
from pathlib import Path

from baselines_compat.logs import description
from baselines_compat.support.errors import UserError
from launchers.sweep import grid
from launchers.sweep.run import Run, Task, runs_in

_STEPS = "num_timesteps"
_STOP = "stop_at"


def _identity(task: Task, names: list[str]) -> str:
    """`names` are the settings of any run in the folder, so a run that was not given one is known by its default."""
    values = task.values
    return json.dumps([values.get(name) for name in names], sort_keys=True)


def _but_for_length(task: Task, names: list[str]) -> str:
    """The identity of a run that may be made longer. A length that is swept tells runs apart."""
    swept = [name for name in (_STEPS, _STOP) if grid.normal(name) in task.over]
    return _identity(task, [name for name in names if name not in (_STEPS, _STOP)] + swept) + str(swept)


def _follow_script(run: Run, task: Task) -> None:
    """A script that is gone from its place, and has this one's name, has been moved."""
    before, now = run.task.script, task.script
    if len(before) == len(now) == 1 and Path(before[0]).name == Path(now[0]).name and not os.path.exists(before[0]):
        run.task.script, run.task.settings["script"] = now, now[0]


def _changes(run: Run, task: Task) -> dict[str, tuple[object, object]]:
    before, now = run.task.values, task.values
    if task.launcher is None and (task.script, task.fixed) == (run.task.script, run.task.fixed):
        return {}  # It is the same command, whether or not the script's parser was asked each time.
    names = [name for name in run.task.settings | task.settings if name in before and name in now]
    if task.launcher is None:
        names += ["arguments"]
    return {name: (before.get(name), now.get(name)) for name in names if before.get(name) != now.get(name)}


def _require_same(run: Run, task: Task) -> None:
    if task.launcher != run.task.launcher:
        raise UserError(f"{run.folder} holds a run of {run.task.launcher or 'a script'}. Use another --log-dir.")
    changes = _changes(run, task)
    changes.pop(_STOP, None)  # The launcher's own check refuses a stop that the run has passed.
    if _STEPS in changes:
        # Steps may grow. A total that no job has taken up yet may also be taken back.
        begun = description.read(run.folder)
        if begun is None or task.settings[_STEPS] >= begun.settings[_STEPS]:
            del changes[_STEPS]
    if changes:
        telling = {"algo": changes["algo"]} if "algo" in changes else changes
        listed = "; ".join(f"{name} was {before}, and is now {now}" for name, (before, now) in telling.items())
        raise UserError(
            f"Its folder holds a run with other settings: {listed}. To have both, give the new value in --over. "
            "Otherwise delete that folder, or use another --log-dir."
        )


def _continued(run: Run, task: Task) -> Run:
    task = dataclasses.replace(task, over=run.task.over | task.over)
    if task.launcher is None and run.locked_folder.exists():
        # A script's checkpoints hold its arguments, so it goes on as it began.
        kept = {name: getattr(run.task, name) for name in ("arguments", "settings", "defaults", "fixed")}
        task = dataclasses.replace(task, **kept)
    return Run(run.folder, task)


def _by_name(task: Task, log_dir: Path, taken: dict[Path, Run]) -> Run:
    name = grid.folder_name(task.over)
    for number in itertools.count(1):
        folder = log_dir / (name if number == 1 else f"{name}+{number}")
        if (run := taken.get(folder)) is None:
            if folder.is_file() or any(folder.glob("[!.]*")):
                raise UserError(f"{folder} is there already, and no sweep made it. Move it, or use another --log-dir.")
            return Run(folder, task)
        # Other values may give the same name, once their odd characters are replaced.
        if task.over.items() <= run.task.over.items():
            _require_same(run, task)
            return _continued(run, task)
    raise AssertionError("the names never run out")


def place(tasks: list[Task], log_dir: Path) -> list[Run]:
    """Nothing is written."""
    taken = {run.folder: run for run in runs_in(log_dir)}
    for run in taken.values():
        _follow_script(run, tasks[0])
    names = sorted({name for task in [*tasks, *(run.task for run in taken.values())] for name in task.settings})
    earlier = {_identity(run.task, names): run for run in taken.values()}
    extensible = {_but_for_length(run.task, names): run for run in taken.values()}
    placed: dict[str, Run] = {}
    problems = []
    for task in tasks:
        identity = _identity(task, names)
        try:
            if twin := placed.get(identity):
                raise UserError(f"It is the same run as {grid.label(twin.task.over)}.")
            found = earlier.get(identity)
            if not found and (found := extensible.get(_but_for_length(task, names))):
                _require_same(found, task)
            run = _continued(found, task) if found else _by_name(task, log_dir, taken)
            placed[identity] = taken[run.folder] = run
        except UserError as error:
            problems.append((task.over, str(error)))
    grid.refuse_any(problems, len(tasks))
    return list(placed.values())
