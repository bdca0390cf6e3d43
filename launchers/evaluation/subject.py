"""What is evaluated: a network, and the way to make the envs that it was trained on."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat import archive
from baselines_compat.agents.model_file import ModelFile
from launchers.job.preset import Options, Preset
from launchers.job.settings import split_ids

_PRESETS = {"run_atari": "Atari", "run_gym": "Gym", "run_mujoco": "Mujoco", "run_robotics": "Robotics"}


def _preset(launcher: str) -> Preset:
    return getattr(importlib.import_module(f"launchers.{launcher}"), _PRESETS[launcher])()


@dataclass
class Subject:
    network: Any
    preset: Preset
    options: Options
    env_ids: list[str]
    prepare: Callable[[Any], np.ndarray] = np.asarray

    def make_env(self, env_id: str, seed: int, monitor: Callable[[Any], Any]) -> Any:
        return self.preset.make_env(env_id, self.options, seed, monitor)


def open_subject(path: Path) -> Subject:
    model = ModelFile.decode(archive.unzip(path / "model.zip", path), path)
    settings = model.settings
    return Subject(model.network(), _preset(settings["launcher"]), settings, split_ids(settings["env"]))
