"""From the arguments of baselines' functions to those of the old classes."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from baselines_compat.support.notices import say_once

_RENAMED = {
    "nsteps": "n_steps",
    "lr": "learning_rate",
    "lrschedule": "lr_schedule",
    "c": "correction_term",
    "is_async": "async_eigen_decomp",
    "popart": "enable_popart",
}


def settings_for(cls: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the class has, under its names. Its `seed` would also seed the env, so that is left out."""
    names = {field.name for field in dataclasses.fields(cls)} - {"policy", "env", "seed"}
    renamed = {_RENAMED.get(name, name): value for name, value in arguments.items()}
    return {name: value for name, value in renamed.items() if name in names}


def whole_epochs(total_timesteps: float, epoch_steps: int) -> int:
    if 0 < total_timesteps < epoch_steps:
        say_once(f"learn() does nothing in {total_timesteps:g} steps, since one epoch takes {epoch_steps}.")
    return int(total_timesteps) // epoch_steps
