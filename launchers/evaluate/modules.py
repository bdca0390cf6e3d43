"""The user's modules. Only the command line can have one imported, since a file may be someone else's."""

import importlib
import shlex
import sys
from collections.abc import Callable

from baselines_compat.atari.ids import split_ids
from baselines_compat.envs import Env
from baselines_compat.support.errors import UserError
from launchers.presets import calls, own_env
from launchers.presets.base import Options
from launchers.presets.calls import Call


def module_of(env_id: str) -> str:
    return env_id.rpartition(":")[0]


def import_all(modules: list[str]) -> None:
    for module in modules:
        try:
            importlib.import_module(module)
        except (ModuleNotFoundError, ValueError, TypeError) as error:
            raise UserError(f"The module {module!r} cannot be imported: {error}.") from None


def not_imported(env_ids: str) -> list[str]:
    return [module for module in map(module_of, split_ids(env_ids)) if module and module not in sys.modules]


def require_imported(env_id: str) -> None:
    for module in not_imported(env_id):
        raise UserError(
            f"The env {env_id} needs the module {module}, which is never imported on a file's word. "
            f"If you trust it, add --import {shlex.quote(module)}"
        )


def wrappers_named(texts: list[str]) -> dict[str, Callable[[Env], Env]]:
    return {call.name: own_env.load_wrapper(call) for call in map(Call.parse, texts)}


def idle_flag(flags: Options, parts: set[str]) -> str | None:
    """What the flags name that is not among a model's `parts`."""
    for name in [*(Call.parse(text).name for text in flags["wrappers"]), *flags["without"]]:
        if name not in parts:
            return f"wrapper {name} that --wrapper or --without could change"
    others = [f"--extractor {Call.parse(text).name}" for text in flags["extractors"]]
    others += [f"--env-arg {calls.argument(text)[0]}" for text in flags["env_args"]]
    return next((f"use for {flag}" for flag in others if flag not in parts), None)
