"""Reading a file of hyperparameters. Nothing in it is run as code."""

from typing import Any

import yaml

from baselines_compat.support.errors import UserError


def read_entry(path: str, env_id: str, is_atari: bool) -> tuple[str, dict[str, Any]]:
    """The name of the env's entry, and the entry."""
    with open(path, "rb") as file:
        entries = yaml.safe_load(file)
    name = "atari" if is_atari and env_id not in entries else env_id
    if name not in entries:
        raise UserError(f"{path} has no entry for {name}.")
    return name, dict(entries[name])
