"""A launcher's combinations, checked by the code that will start them."""

import argparse
import dataclasses
import json
import os

from tqdm import tqdm

from baselines_compat.logs import description
from baselines_compat.parallel.exits import Exit, explain
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.swept_run import code_record
from launchers.cli import command
from launchers.job import flags, limits, settings
from launchers.presets.base import Preset
from launchers.presets.gym import Gym
from launchers.presets.layers import users_extractor
from launchers.presets.own_env import has_users_wrapper
from launchers.sweep import grid
from launchers.sweep.checks import sandbox
from launchers.sweep.run import Run, Task


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, Exit) else explain(error) or f"{type(error).__name__}: {error}"


def _is_own(env_id: str) -> bool:
    """Only an id such as module:Env-v0 runs the user's code."""
    return ":" in env_id


class LauncherSweep:
    def __init__(self, preset: Preset, fixed: list[str]) -> None:
        self._preset = preset
        self._fixed = fixed
        self._parsers: dict[str, argparse.ArgumentParser] = {}
        self.loaded: list[str] = []  # The user's files that its runs will load.

    def _parser(self, arguments: list[str]) -> argparse.ArgumentParser:
        algo, others = flags.split_algo(arguments)
        flags.refuse_other_flags(others, algo, self._preset)
        if algo not in self._parsers:
            self._parsers[algo] = command.refusing(flags.make_parser(self._preset, algo))
        return self._parsers[algo]

    def _asked(self, args: argparse.Namespace) -> settings.Settings:
        if not _is_own(args.env):
            return settings.from_arguments(self._preset, args)
        # Looking the id up imports the user's module, which is left to the sandbox.
        if not isinstance(self._preset, Gym):  # Atari's settings depend on the games.
            return sandbox.call(lambda: settings.from_arguments(self._preset, args))
        stock = argparse.Namespace(**vars(args) | {"env": "CartPole-v1"})
        if args.config is not None:
            stock.config_entry = args.config_entry or args.env
        return dataclasses.replace(settings.from_arguments(self._preset, stock), env=args.env)

    def _task(self, combination: grid.Combination) -> Task:
        parser = self._parser(self._fixed + [f"--{name}={value}" for name, value in combination.items()])
        dests = []
        for name in combination:
            if name == "help" or not (found := grid.find_flag(parser, name)):
                raise UserError(f"{self._preset.name} has no flag --{name} to sweep.")
            dests.append(found[1].dest)
        arguments = grid.arguments(parser, combination, self._fixed)
        args = parser.parse_args(arguments)
        if args.log_dir is not None:
            raise UserError("The sweep chooses each run's --log-dir, inside its own.")
        # A flag such as --workers is no setting of a run, and still tells two of this sweep's apart.
        asked = self._asked(args).flat()
        if args.config is not None:
            self.loaded.append(os.path.abspath(args.config))
        others = {dest: getattr(args, dest) for dest in dests if dest not in asked}
        defaults = {dest: value for dest, value in vars(args).items() if dest not in asked | others}
        over = grid.normalized(combination)
        return Task(self._preset.name, over, asked | others, arguments, os.getcwd(), defaults)

    def tasks(self, combinations: list[grid.Combination]) -> list[Task]:
        tasks, problems = [], []
        for combination in combinations:
            try:
                tasks.append(self._task(combination))
            except (UserError, Exit, sandbox.Inconclusive) as error:
                problems.append((combination, str(error)))
        grid.refuse_any(problems, len(combinations))
        return tasks

    def _settle(self, run: Run, ranks: int) -> tuple[settings.Settings, float]:
        """The run's settings, and its timeout."""
        args = self._parser(run.task.arguments).parse_args(run.task.arguments)
        stored = description.read(run.folder)
        asked = self._asked(args)
        chosen, notes = settings.settle(asked, args, stored.settings if stored else None, ranks)
        if args.load:
            from launchers.job.start.fitting import with_start  # It loads torch.

            chosen, _ = with_start(chosen, args, run.folder if stored else None)
        if stored:
            notes += settings.check_continues(stored.settings, chosen, run.folder)
        for note in notes:
            say_once(note)
        return chosen, args.env_timeout

    def _bytes_needed(self, chosen: settings.Settings, timeout: float) -> int:
        from launchers.job.opening import try_out  # It loads torch, for which a mistyped flag need not wait.

        if not (_is_own(chosen.env) or has_users_wrapper(chosen.options) or users_extractor(chosen.options)):
            return limits.comfortable_bytes(try_out(chosen, 0, timeout))
        try:
            needs, loaded = sandbox.call(lambda: (try_out(chosen, 0, timeout), code_record.loaded_modules()))
        except sandbox.Inconclusive as why:
            say_once(f"{chosen.env} is checked only as its runs start, since {why}.")
            return 0
        self.loaded += loaded
        return limits.comfortable_bytes(needs)

    def try_out(self, runs: list[Run], ranks: int) -> int:
        """Refuse the runs that do not fit their envs or the ranks. Returns the most memory that one needs."""
        tried: dict[str, int] = {}
        problems = []
        for run in tqdm(runs, "Checking", unit="run", leave=False, delay=2, disable=None):
            try:
                chosen, timeout = self._settle(run, ranks)
                if (key := json.dumps(chosen.flat() | {"seed": None})) not in tried:
                    tried[key] = self._bytes_needed(chosen, timeout)
            except Exception as error:  # Another package's env may raise anything.
                problems.append((run.task.over, _reason(error)))
        grid.refuse_any(problems, len(runs))
        return max(tried.values(), default=0)
