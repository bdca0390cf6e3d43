"""Rank 0's first task: find any stored run, and settle what this job is to do. Nothing is written yet."""

import argparse
import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path

from baselines_compat.algorithms.config.on_policy import GAILConfig
from baselines_compat.algorithms.gail import read_expert
from baselines_compat.algorithms.table import ALGORITHMS
from baselines_compat.checkpoints.folder_lock import Owner
from baselines_compat.checkpoints.run_folder import RunFolder, library_versions, new_path, requeued_path
from baselines_compat.envs.spaces import Space
from baselines_compat.experience import demonstrations
from baselines_compat.networks.kinds import build
from baselines_compat.support.errors import UserError
from launchers.job import limits, settings
from launchers.job.envs import make_envs
from launchers.job.flags import default_config
from launchers.job.limits import Needs
from launchers.job.settings import Settings
from launchers.job.workers import Trial


@dataclasses.dataclass
class Plan:
    """What every rank needs to know in order to begin."""

    settings: Settings
    needs: Needs
    notes: list[str]


class Opening:
    """Locks the run folder, until `cleanup` is closed."""

    def __init__(self, asked: Settings, args: argparse.Namespace, cleanup: contextlib.ExitStack) -> None:
        self._asked = asked
        self._args = args
        self._cleanup = cleanup
        # PPO's folders keep the names by which a job that an earlier release requeued finds its own.
        self._label = asked.env if asked.algo == "ppo" else f"{asked.algo}-{asked.env}"
        self._path = Path(args.log_dir) if args.log_dir else requeued_path(self._label, asked.seed)
        self._folder: RunFolder | None = None
        self.found_run = False

    def plan(self, ranks: int) -> Plan:
        notes: list[str] = []
        stored = None
        with self._writing():
            if self._path is not None and self._path.exists():
                stored, notes = self._lock(self._path).read_description()
        chosen, rounded = settings.settle(self._asked, self._args, stored.settings if stored else None, ranks)
        notes += rounded
        if chosen.start_files:
            from launchers.job.start.fitting import with_start  # Other runs need no reader of old files.

            chosen, taken = with_start(chosen, self._args, self._path if stored else None)
            notes += taken
        if isinstance(chosen.config, GAILConfig):
            expert = demonstrations.read(chosen.config.expert_path)
            chosen = dataclasses.replace(chosen, expert_digest=demonstrations.digest(expert["obs"], expert["actions"]))
        if stored is not None and self._path is not None:
            self.found_run = True
            notes += settings.check_continues(stored.settings, chosen, self._path)
            notes += _changed_libraries(stored.versions)
        elif self._folder is not None:
            _refuse_replacing(self._folder, chosen)
        return Plan(chosen, try_out(chosen, 0 if self._args.workers == 0 else 1, self._args.env_timeout), notes)

    def make_folder(self, plan: Plan) -> tuple[Path, Owner]:
        """The run folder, which is made now if there was none, and this job as its lock names it."""
        with self._writing():
            limits.check_disk(plan.settings, plan.needs, self._path or Path("runs", "new"))
            folder = self._folder
            if folder is None:
                folder = self._lock(self._path or new_path(self._label, self._asked.seed))
                if folder.read_description()[0] is not None:
                    raise UserError(f"Another job has just begun a run in {folder.path}. Use another --log-dir.")
        return folder.path, self._folder_lock.owner

    def _lock(self, path: Path) -> RunFolder:
        self._folder = RunFolder(path)
        self._folder_lock = self._folder.lock()  # It holds only while there is a reference to it.
        self._cleanup.callback(self._folder_lock.release)
        return self._folder

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = self._args.log_dir or "runs"
            raise UserError(
                f"cannot write to the folder {where}: {error.strerror}. Choose another with --log-dir."
            ) from None


def _refuse_replacing(folder: RunFolder, chosen: Settings) -> None:
    """In a folder that holds no run, these files are someone else's."""
    written = [folder.best_model, folder.evaluations] if chosen.evaluation else []
    for path in written + ([folder.initial_model] if chosen.start else []):
        if path.exists():
            raise UserError(f"The run would replace {path}. Move it, or use another --log-dir.")


def try_out(chosen: Settings, workers: int, timeout: float) -> Needs:
    """Refuse settings that do not fit the env. One env without a monitor file shows the spaces and a step's time."""
    (make,) = chosen.env_makers(range(1), lambda _: None)
    with make_envs([functools.partial(Trial, make)], workers, timeout) as trial:
        if chosen.start is not None:
            from launchers.job.start.fitting import check_start

            check_start(chosen, chosen.start, trial.observation_space, trial.action_space)
        _check_fits(chosen, trial.observation_space, trial.action_space)
        if isinstance(chosen.config, GAILConfig):
            read_expert(chosen.config, trial.observation_space, trial.action_space)
        needs = limits.needs_of(chosen, trial.observation_space, trial.action_space)
        return dataclasses.replace(needs, step_seconds=trial.env_method("step_seconds")[0]) if workers else needs


def _misfit(chosen: Settings, observation_space: Space, action_space: Space) -> str | None:
    try:
        chosen.config.check()
        build(observation_space, action_space, chosen.architecture(observation_space))
    except UserError as error:
        return str(error)
    return None


def _check_fits(chosen: Settings, observation_space: Space, action_space: Space) -> None:
    chosen.architecture(observation_space)  # A mistake in the network's flags is not the algorithm's.
    if reason := _misfit(chosen, observation_space, action_space):
        others = [
            dataclasses.replace(chosen, algo=algo, config=default_config(algo, chosen.preset)) for algo in ALGORITHMS
        ]
        fitting = [other.algo for other in others if not _misfit(other, observation_space, action_space)]
        advice = f" Use --algo {' or '.join(fitting)}." if fitting else ""
        raise UserError(f"--algo {chosen.algo} does not fit {chosen.env}. {reason}{advice}")


def _changed_libraries(before: dict[str, str]) -> list[str]:
    changes = [
        f"{name} {before[name]} to {now}" for name, now in library_versions().items() if before.get(name, now) != now
    ]
    return [f"Libraries have changed ({', '.join(changes)}), so the results may too."] if changes else []
