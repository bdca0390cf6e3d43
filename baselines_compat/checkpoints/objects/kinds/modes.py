"""What a script can set for its whole process."""

import contextlib
import importlib
import os
import sys
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Modes(Kind):
    """The working directory, and torch's default type and gradient mode. It is its own object."""

    compared = False

    def __init__(self) -> None:
        self._first = working_folder()

    def read(self, obj: Any) -> Fields:
        fields: Fields = {}
        if obj._first and (folder := working_folder()):
            fields["folder"] = os.path.relpath(folder, obj._first)  # The whole project may move.
        if torch := sys.modules.get("torch"):
            fields |= {"dtype": str(torch.get_default_dtype()).removeprefix("torch."), "grad": torch.is_grad_enabled()}
        return fields

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "folder":
            folder = os.path.normpath(os.path.join(obj._first, value))
            os.makedirs(folder, exist_ok=True)  # The script's files come back after its objects.
            return os.chdir(folder)
        torch = importlib.import_module("torch")
        torch.set_grad_enabled(value) if name == "grad" else torch.set_default_dtype(vars(torch)[value])


def working_folder() -> str:
    """It is empty if that has been deleted."""
    with contextlib.suppress(FileNotFoundError):
        return os.getcwd()
    return ""
