"""The user's modules. Only the command line can have one imported, since a file may be someone else's."""

import importlib
import pkgutil
import shlex
import sys
from collections.abc import Callable

from baselines_compat.envs import Env
from baselines_compat.support.errors import UserError


def module_of(env_id: str) -> str:
    return env_id.rpartition(":")[0]


def import_all(modules: list[str]) -> None:
    for module in modules:
        try:
            importlib.import_module(module)
        except (ModuleNotFoundError, ValueError, TypeError) as error:
            raise UserError(f"The module {module!r} cannot be imported: {error}.") from None


def require_imported(env_id: str) -> None:
    if (module := module_of(env_id)) and module not in sys.modules:
        raise UserError(
            f"The env {env_id} needs the module {module}, which is never imported on a file's word. "
            f"If you trust it, add --import {shlex.quote(module)}"
        )


def wrappers_named(paths: list[str]) -> dict[str, Callable[[Env], Env]]:
    found = {}
    for path in paths:
        try:
            found[path.replace(":", ".").rpartition(".")[2]] = pkgutil.resolve_name(path)
        except (ModuleNotFoundError, AttributeError, ValueError) as error:
            raise UserError(f"--wrapper {path} is no MODULE:NAME that can be imported: {error}.") from None
    return found
