"""One run of a sweep, and what the sweep keeps in its folder.

sweep.json     what to run, and the values of --over that it stands for
output.txt     all that its jobs have printed
code.jsonl     the user's files that its jobs have loaded, with their digests
.planned.json  the digests of the code that its next job is to find
.gauge.json    how far the latest job has got
.ending.json   how the latest job ended, unless it is under way or was killed with its sweep
checkpoints/   for a script, its --checkpoint-dir
files/         for a script, what it writes
"""

import contextlib
import dataclasses
import json
import os
import time
import zipfile
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints.index import EVALUATION_DUE, newest_first
from baselines_compat.logs import description, status_file, tables
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from baselines_compat.swept_run import code_record, overwrites
from baselines_compat.training.requeue import ARRAY_TASK
from launchers.slurm import old_script
from launchers.slurm.supervisor import Ending
from launchers.sweep.grid import Combination
from launchers.sweep.queue import OWN_FOLDER

RECORD = "sweep.json"
VERSION = 1
FOLDER = "{folder}"  # In a script's arguments, this stands for the run's `files/`.
START_LINE = "sweep: started at"
OVERWRITES = "--allow-overwrites"
_AGAIN = "Give the sweep's command again."


def comparable(text: str) -> Any:
    """JSON's values, in which a default of 1 and a parsed 1.0 are the same."""

    def number(digits: str) -> float:
        return int(value) if (value := float(digits)).is_integer() else value

    return json.loads(text, parse_float=number, parse_constant=str)


def saved_steps(folder: Path) -> int:
    """The steps of the run's model. A row of the log may be ahead of it, so that counts only without checkpoints."""
    if checkpoints := newest_first(folder / "checkpoints"):
        return int(checkpoints[0].stem)
    if not (folder / "model.zip").exists():
        return 0
    try:
        table = tables.parse(tables.text_of(folder / "progress.csv"))
        column = table.names.index("total_timesteps")
        return max(int(float(cells[column])) for cells in table.rows.values())
    except (OSError, IndexError, ValueError):
        return 0


@dataclasses.dataclass
class Task:
    launcher: str | None  # None for a script.
    over: Combination
    settings: dict[str, Any]  # All that tells this run from another. A script's flags have their dashes.
    arguments: list[str]
    home: str  # Where the sweep was started.
    defaults: dict[str, Any] = dataclasses.field(default_factory=dict)  # Its other flags, which a later sweep may vary.
    # The rest concerns scripts alone.
    script: list[str] = dataclasses.field(default_factory=list)  # Its path, or -m and its module.
    fixed: list[str] = dataclasses.field(default_factory=list)  # The arguments that are not from --over.
    runner_options: dict[str, str] = dataclasses.field(default_factory=dict)
    cwd: str | None = None  # Its working directory, unless that is its `files/`.

    @property
    def values(self) -> dict[str, Any]:
        return comparable(json.dumps(self.defaults | self.settings))

    @property
    def root(self) -> str:
        """The folder to which the names of the user's files are relative, so that a project may move."""
        return os.path.dirname(self.script[0]) if len(self.script) == 1 else self.home


class Run:
    def __init__(self, folder: Path, task: Task) -> None:
        self.folder = folder
        self.task = task
        self.output = folder / "output.txt"
        self.files = folder / "files"
        self.code_record = folder / "code.jsonl"
        self.planned_code = folder / ".planned.json"
        self._status_file = folder / ".gauge.json"
        self._ending = folder / ".ending.json"

    @classmethod
    def open(cls, folder: Path) -> "Run":
        try:
            stored = json.loads((folder / RECORD).read_text(encoding="utf-8-sig"))
            if (version := stored.pop("format")) <= VERSION:
                return cls(folder, Task(**stored))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{folder / RECORD} cannot be read ({error}). Restore it, or move its folder.") from None
        raise UserError(f"{folder} has sweep format {version}. Upgrade baselines-compat to open it.")

    def save(self) -> None:
        text = json.dumps({"format": VERSION} | dataclasses.asdict(self.task), indent=2) + "\n"
        if files.content(self.folder / RECORD) != text.encode():
            self.folder.mkdir(parents=True, exist_ok=True)
            with files.replacing(self.folder / RECORD, "w") as file:
                file.write(text)

    @property
    def locked_folder(self) -> Path:
        return self.folder if self.task.launcher else self.folder / "checkpoints"

    def reading(self) -> status_file.Status:
        return status_file.read(self._status_file)

    def ending(self) -> Ending | None:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return Ending(**json.loads(self._ending.read_bytes()))
        return None

    def is_finished(self) -> bool:
        if self.task.launcher:
            # The launcher rebuilds a model that is missing or cut short.
            has_model = zipfile.is_zipfile(self.folder / "model.zip")
            is_whole = has_model and not (self.folder / EVALUATION_DUE).exists()
            return is_whole and saved_steps(self.folder) >= description.last_step(self.task.settings)
        return self.ending() == Ending(0, was_terminated=False) and not self.reading().is_stopped

    def has_results(self) -> bool:
        """Whether the run is finished, or has anything that a further job might go on from."""
        if self.task.launcher:
            return saved_steps(self.folder) > 0
        has_learnt = any(int(path.stem) for point in self.locked_folder.glob("*-*") for path in newest_first(point))
        # A script may also have saved by itself, unless it crashed.
        ending = self.ending()
        has_crashed = ending is not None and 0 < ending.status < 128
        return has_learnt or (self.code_record.exists() and not has_crashed) or self.is_finished()

    def code(self) -> dict[str, str]:
        """The digest of each of the user's files that the run has loaded."""
        return code_record.read(self.code_record)

    def edited(self, digests: dict[str, str]) -> str:
        """Lists those of these files that now differ. One that is gone has only moved, or its importer is edited."""
        paths = {name: os.path.normpath(os.path.join(self.task.root, name)) for name in digests}
        return ", ".join(path for name, path in paths.items() if code_record.digest(path) not in (digests[name], None))

    def _planned(self) -> dict[str, str]:
        with contextlib.suppress(OSError, ValueError):
            return json.loads(self.planned_code.read_bytes())
        return {}

    def command(self, ranks: int) -> list[str]:
        """Python's arguments."""
        task, folder = self.task, self.folder.absolute()
        if task.launcher:
            return ["-m", f"launchers.{task.launcher}", *task.arguments, f"--log-dir={folder}"]
        arguments = [word.replace(FOLDER, str(self.files.absolute())) for word in task.arguments]
        checkpoints = self.locked_folder.absolute()
        return old_script.runner_command(task.runner_options, checkpoints, task.script + arguments, ranks)

    def begin(self) -> bool:
        """Forget the job before. Returns whether the next may start, and puts the reason in the output if not."""
        if not self.has_results():
            self.code_record.unlink(missing_ok=True)
        self._ending.unlink(missing_ok=True)
        status_file.change(self._status_file, speed=0, is_stopped=False)
        with open(self.output, "a") as output:
            print(START_LINE, time.strftime("%Y-%m-%d %H:%M:%S"), file=output)
            if edited := self.edited(self.code() | self._planned()):
                print(f"sweep: error: There was an edit of {edited} while this run waited. {_AGAIN}", file=output)
        return not edited

    def cwd_and_environment(self) -> tuple[Path, dict[str, str]]:
        """The working directory and the environment of a job."""
        # The tasks of a sweep's array have their seeds already.
        own = {status_file.VARIABLE: str(self._status_file.absolute()), ARRAY_TASK: "", "PYTHONUNBUFFERED": "1"}
        own[code_record.VARIABLE] = json.dumps([os.path.abspath(self.code_record), self.task.root])
        if self.task.launcher:
            return Path(self.task.home), os.environ | own
        if OVERWRITES not in self.task.runner_options:
            folder = os.path.abspath(self.folder)
            own[overwrites.VARIABLE] = json.dumps([f"{os.path.dirname(folder)}/{OWN_FOLDER}/written.jsonl", folder])
        if self.task.cwd is None:
            self.files.mkdir(exist_ok=True)
        return Path(self.task.cwd or self.files), script_environment(self.task.home, self.files.absolute()) | own

    def end(self, ending: Ending) -> None:
        # Someone may have deleted the folder.
        with contextlib.suppress(FileNotFoundError), files.replacing(self._ending, "w") as file:
            json.dump(ending._asdict(), file)


def script_environment(home: str, folder: Path) -> dict[str, str]:
    """The old loggers write into `folder`, and modules are found as they would be from `home`."""
    paths = [home, *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    absolute = os.pathsep.join(os.path.join(home, path) for path in paths)
    return os.environ | {"OPENAI_LOGDIR": str(folder), "PYTHONPATH": absolute}


def runs_in(log_dir: Path) -> list[Run]:
    return [Run.open(record.parent) for record in sorted(log_dir.glob(f"*/{RECORD}"))]
