"""Saying which line of a script made an operation that we cannot take."""

import os
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

import baselines_compat
from baselines_compat.support.errors import UserError

TfOperation = Any

_OURS = str(Path(baselines_compat.__file__).parent) + os.sep
_STANDARD = sysconfig.get_path("stdlib") + os.sep
_FRAMEWORKS = {"tensorflow", "tf_keras", "keras", "tf_slim"}
_INSTALLED = {"site-packages", "dist-packages"}


class Untranslatable(UserError):
    """A part of a TensorFlow graph that torch cannot be trusted to compute."""


class Frame(NamedTuple):
    file: str
    line: int
    function: str


def refusal(operation: TfOperation, reason: str) -> Untranslatable:
    return Untranslatable(f"{locate(operation)} cannot be translated to torch: {reason}.")


def frames_of(operation: TfOperation) -> list[Frame]:
    """The calls that made an operation, the outermost first."""
    stack = operation.traceback or ()
    return [Frame(frame.filename, frame.lineno, frame.name) for frame in stack]


def locate(operation: TfOperation) -> str:
    # A script's networks may be in an installed package of their own.
    frames = [frame for frame in frames_of(operation) if not _is_library(frame.file)]
    where = f", made at {frames[-1].file}, line {frames[-1].line}," if frames else ""
    return f"TensorFlow's {operation.type} operation {operation.name!r}{where}"


def _is_library(file: str) -> bool:
    parts = Path(file).parts
    for place, part in enumerate(parts[:-1]):
        if part in _INSTALLED and parts[place + 1] in _FRAMEWORKS:
            return True
    is_standard = file.startswith(_STANDARD) and _INSTALLED.isdisjoint(parts)
    return is_standard or file.startswith((_OURS, "<frozen")) or "__autograph_generated_file" in file
