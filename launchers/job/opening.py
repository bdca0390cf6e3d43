"""Rank 0's first task: start a new run, or find where a stored one left off."""

import argparse
import dataclasses
import os
from pathlib import Path
from typing import Any

from baselines_compat.errors import UserError
from launchers.job import checkpoints, settings
from launchers.job.folder import RunFolder, default_path, library_versions
from launchers.job.settings import Settings


@dataclasses.dataclass
class Opening:
    """What every rank needs in order to begin."""

    path: Path
    settings: Settings
    checkpoint: dict[str, Any] | None
    notes: list[str]


def open_run(asked: Settings, args: argparse.Namespace, ranks: int) -> tuple[RunFolder, Opening]:
    """Claim the run folder for as long as the returned `RunFolder` lives. Its logs and description stay as they are."""
    games = len(asked.env_ids)
    if args.num_envs or not (args.log_dir and os.path.exists(args.log_dir)):  # Before a folder is made for nothing.
        settings.choose_num_envs(asked.num_envs, bool(args.num_envs), ranks, games)
    try:
        folder = RunFolder(Path(args.log_dir) if args.log_dir else default_path(asked.env, asked.seed))
        notes = folder.claim()
    except OSError as error:
        raise UserError(
            f"cannot write to the folder {args.log_dir or 'runs'}: {error.strerror}. Choose another with --log-dir."
        ) from None

    description = folder.read_description()
    count = args.num_envs or (description["settings"]["num_envs"] if description else asked.num_envs)
    chosen = dataclasses.replace(asked, num_envs=settings.choose_num_envs(count, bool(description), ranks, games))
    if chosen.num_envs != count:
        notes.append(f"Using {chosen.num_envs} envs, not {count}, to fill {ranks} ranks. That changes the batch.")
    if description is None:
        return folder, Opening(folder.path, chosen, None, notes)

    notes += settings.check_continues(description["settings"], chosen, folder.path)
    checkpoint, warnings = checkpoints.load(folder.checkpoints)
    if checkpoint is not None:
        notes += [*warnings, *_changed_libraries(description["versions"])]
    elif folder.progress.exists() and folder.progress.stat().st_size:
        raise UserError(f"{folder.path} holds a run, but no checkpoint to continue from. Use a new --log-dir.")
    else:
        notes.append(f"The run in {folder.path} ended before its first step, and starts from the beginning.")
    return folder, Opening(folder.path, chosen, checkpoint, notes)


def _changed_libraries(before: dict[str, str]) -> list[str]:
    changes = [
        f"{name} {before[name]} to {now}" for name, now in library_versions().items() if before.get(name, now) != now
    ]
    return [f"Libraries have changed ({', '.join(changes)}), so the results may too."] if changes else []
