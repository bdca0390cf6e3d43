"""`run.json`, which says what a launcher's run folder holds."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.support import files
from baselines_compat.support.archive import DamagedFile
from baselines_compat.support.errors import UserError

NAME = "run.json"
VERSION = 2


class Description(NamedTuple):
    settings: dict[str, Any]  # Under the names of their flags.
    versions: dict[str, str]  # Of the libraries.
    earlier: tuple[dict[str, Any], ...] = ()  # The steps or envs that the run had before it was given others.


def last_step(settings: dict[str, Any]) -> int:
    """The steps at which a run counts as finished. Only one that stops early has `stop_at`."""
    return settings.get("stop_at") or settings["num_timesteps"]


def read(folder: Path) -> Description | None:
    path = folder / NAME
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        newer = stored.get("format", 1) > VERSION
        # Format 1 does not name its algorithm, since there was only one.
        settings = {"algo": "ppo"} | stored["settings"]
        description = Description(settings, dict(stored.get("versions", {})), tuple(stored.get("earlier", ())))
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedFile(f"{path} is damaged ({type(error).__name__}: {error}).") from None
    if newer:
        raise UserError(f"{folder} has run format {stored['format']}. Upgrade baselines-compat to open it.")
    return description


def write(folder: Path, description: Description) -> None:
    with files.replacing(folder / NAME, "w") as file:
        json.dump({"format": VERSION} | description._asdict(), file, indent=2)
        file.write("\n")
