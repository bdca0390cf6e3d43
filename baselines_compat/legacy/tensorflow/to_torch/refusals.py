"""Saying which line of a script made an operation that we cannot take."""

from baselines_compat.legacy.tensorflow.api import Operation
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import installed_package, is_our_file, is_users_file

_FRAMEWORKS = {"tensorflow", "tf_keras", "keras", "tf_slim"}


class Untranslatable(UserError):
    """A part of a TensorFlow graph that torch cannot be trusted to compute."""


def refusal(operation: Operation, reason: str) -> Untranslatable:
    return Untranslatable(f"{locate(operation)} cannot be translated to torch: {reason}.")


def locate(operation: Operation) -> str:
    # A script's networks may be in an installed package of their own.
    frames = [frame for frame in operation.traceback or () if not _is_library(frame.filename)]
    where = f", made at {frames[-1].filename}, line {frames[-1].lineno}," if frames else ""
    return f"TensorFlow's {operation.type} operation {operation.name!r}{where}"


def _is_library(file: str) -> bool:
    if installed := installed_package(file):
        return installed[1] in _FRAMEWORKS or is_our_file(file)
    return not is_users_file(file) or file.startswith("<frozen") or "__autograph_generated_file" in file
