"""An old script's combinations, checked by the script's own parser where it has one."""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from launchers.slurm import old_script
from launchers.sweep import grid
from launchers.sweep.checks import sandbox
from launchers.sweep.run import FOLDER, OVERWRITES, Run, Task, script_environment


def _plain_arguments(combination: grid.Combination, fixed: list[str]) -> list[str]:
    return fixed + [word for name in sorted(combination, key=grid.normal) for word in (f"--{name}", combination[name])]


def _unchecked_answer(combination: grid.Combination, fixed: list[str]) -> dict[str, Any]:
    grid.refuse_doubles(argparse.ArgumentParser(add_help=False), combination, fixed)
    settings = {f"--{name}": value for name, value in grid.normalized(combination).items()} | {"arguments": fixed}
    return {"arguments": _plain_arguments(combination, fixed), "settings": settings, "defaults": {}, "unknown": []}


def _refuse_possible_switches(combinations: list[grid.Combination], why: str) -> None:
    """`--fast false` would turn a switch on, and only the parser knows whether a flag is one."""
    for name, value in (pair for combination in combinations for pair in combination.items()):
        if value.lower() in ("true", "false"):
            raise UserError(
                f"It is not known whether the script's --{name} is a switch, since {why}. If the script takes "
                f"--{name} {value}, add --no-check. Otherwise start one sweep with --{name} and another without."
            )


class ScriptSweep:
    """`words` are the runner's options, the script, and the arguments that all its runs get."""

    def __init__(self, words: list[str], cwd: Path | None, checks: bool, overwrites: bool) -> None:
        self._options, command = old_script.split(words)
        self._options |= {OVERWRITES: ""} if overwrites else {}
        if "--checkpoint-dir" in self._options:
            raise UserError("The sweep chooses each run's --checkpoint-dir, inside its --log-dir.")
        if "OPENAI_LOGDIR" in os.environ:
            raise UserError("OPENAI_LOGDIR is set, so all runs would log to one folder. Unset it.")
        if cwd is not None and not cwd.is_dir():
            raise UserError(f"--cwd {cwd} is not a folder.")
        self._script = command[:2] if command[0] == "-m" else [os.path.abspath(command[0])]
        self._fixed = command[len(self._script) :]
        self._cwd = None if cwd is None else str(cwd.absolute())
        self._checks = checks
        self.loaded = [] if command[0] == "-m" else list(self._script)  # The user's files that its runs will load.

    def _probe(self, combinations: list[grid.Combination]) -> dict[str, Any]:
        """The parser's `answers`, or the script's `fault`, or `why` there are neither."""
        with tempfile.TemporaryDirectory() as scratch:
            request, reply, folder = (Path(scratch, name) for name in ("request.json", "reply.json", "files"))
            folder.mkdir()
            first = [word.replace(FOLDER, str(folder)) for word in _plain_arguments(combinations[0], self._fixed)]
            asked = {"command": self._script + first, "fixed": self._fixed, "combinations": combinations}
            request.write_text(json.dumps(asked | {"folder": str(folder), "home": os.getcwd()}))
            probe = subprocess.Popen(
                [sys.executable, "-m", "launchers.sweep.checks.probe", request, reply],
                cwd=self._cwd or folder,
                env=script_environment(os.getcwd(), folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                preexec_fn=os.setpgrp,
            )
            try:
                probe.wait(sandbox.SECONDS)
            except subprocess.TimeoutExpired:
                return {"why": f"it has not read them after {sandbox.SECONDS} s"}
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(probe.pid, signal.SIGKILL)
                probe.wait()
            return json.loads(files.content(reply).partition(b"\n")[0] or json.dumps({"why": sandbox.STOPS}))

    def _answers(self, combinations: list[grid.Combination]) -> list[dict[str, Any]]:
        reply = self._probe(combinations) if self._checks else {}
        self.loaded += reply.get("loaded", [])
        if "fault" in reply:
            raise UserError(f"The script fails before it has read its flags. {reply['fault']}")
        if "answers" in reply:
            return reply["answers"]
        if self._checks:
            _refuse_possible_switches(combinations, reply["why"])
            say_once(f"The script's flags are unchecked, since {reply['why']}. It gets each value as --NAME VALUE.")
        return [_unchecked_answer(own, self._fixed) for own in combinations]

    def _refuse_relative_files(self, words: list[str]) -> None:
        for value in (word.rpartition("=")[2] for word in words):
            if self._cwd is None and not os.path.isabs(value) and os.path.isfile(value):
                raise UserError(
                    f"{value} is a file here, but each run works in a folder of its own. "
                    "Give its whole path, or add --cwd . to the sweep."
                )

    def tasks(self, combinations: list[grid.Combination]) -> list[Task]:
        self._refuse_relative_files(self._fixed + [value for own in combinations for value in own.values()])
        answers = self._answers(combinations)
        pairs = list(zip(combinations, answers, strict=True))
        grid.refuse_any([(own, answer["error"]) for own, answer in pairs if "error" in answer], len(combinations))
        for name in (name for answer in answers for name in answer["unknown"]):
            say_once(f"The script's parser leaves --{name} over. Unless the script reads it later, it changes nothing.")
        return [self._task(own, answer) for own, answer in pairs]

    def _task(self, combination: grid.Combination, answer: dict[str, Any]) -> Task:
        return Task(
            launcher=None,
            over=grid.normalized(combination),
            settings={"script": self._script[-1]} | answer["settings"],
            arguments=answer["arguments"],
            home=os.getcwd(),
            defaults=answer["defaults"],
            script=self._script,
            fixed=self._fixed,
            runner_options=self._options,
            cwd=self._cwd,
        )

    def try_out(self, runs: list[Run], ranks: int) -> int:
        """Nothing is known of the memory that a script needs."""
        return 0
