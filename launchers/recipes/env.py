"""An entry's keys that concern the envs."""

import argparse
import inspect
import shlex
from typing import Any

from baselines_compat.legacy.common.normalize import VecNormalize
from baselines_compat.support.errors import UserError
from launchers.presets.calls import Call
from launchers.recipes import values
from launchers.recipes.file import Entry

_ZOO_WRAPPERS = {
    "utils.wrappers.TimeFeatureWrapper",
    "utils.wrappers.DoneOnSuccessWrapper",
    "utils.wrappers.TimeLimit",
    "gym.wrappers.TimeLimit",
}
VEC_NORMALIZE = {
    name: parameter.default
    for name, parameter in inspect.signature(VecNormalize).parameters.items()
    if name not in ("venv", "training")
}


def take_wrappers(entry: Entry, args: argparse.Namespace, is_atari: bool) -> list[str] | None:
    """The values of `--wrapper`. A file cannot have a module imported."""
    given = entry.pop("env_wrapper", None)
    if not given or args.wrapper:
        return args.wrapper
    if is_atari:
        values.note_ignored("env_wrapper", "as the zoo did on Atari")
        return None
    calls = [_wrapper(item) for item in (given if isinstance(given, list) else [given])]
    if foreign := [call.path for call in calls if not call.is_built_in]:
        flags = " ".join(f"--wrapper {shlex.quote(str(call))}" for call in calls)
        raise UserError(f"env_wrapper would import {foreign[0].partition(':')[0]}. To allow that, add {flags}")
    return list(map(str, calls))


def _wrapper(item: Any) -> Call:
    path, kwargs = next(iter(item.items())) if isinstance(item, dict) and len(item) == 1 else (item, None)
    if not (isinstance(path, str) and "." in path and all(map(str.isidentifier, path.split(".")))):
        raise values.refusal("env_wrapper", item, "module.Class, or a list of those with any arguments below each")
    module, _, name = path.rpartition(".")
    return Call(name if path in _ZOO_WRAPPERS else f"{module}:{name}", values.keywords("env_wrapper", kwargs))


def take_normalization(entry: Entry, args: argparse.Namespace, is_atari: bool) -> dict[str, Any] | None:
    """All the arguments of `VecNormalize`, if the run normalises as that did."""
    given = entry.pop("normalize", None) or False
    arguments = {} if isinstance(given, bool) else values.keywords("normalize", given)
    for name, value in arguments.items():
        if name not in VEC_NORMALIZE:
            raise UserError(f"normalize takes only {', '.join(VEC_NORMALIZE)}, and not {name}.")
        key = f"normalize's {name}"
        arguments[name] = values.switch(key, value) if name.startswith("norm_") else values.number(key, value)
    if arguments.get("gamma", 0) > 1:
        raise values.refusal("normalize's gamma", arguments["gamma"], "at most 1")
    if given and (is_atari or args.algo in ("dqn", "ddpg")):
        values.note_ignored("normalize", "as the zoo did on Atari, and with dqn and ddpg")
        given = False
    if is_atari or args.algo == "ddpg" or args.normalize is False:
        return None
    if given:
        return VEC_NORMALIZE | arguments
    # The flag by itself leaves off-policy rewards raw, as it does without --config.
    return VEC_NORMALIZE | {"norm_reward": args.algo in ("ppo", "a2c", "acktr", "trpo")} if args.normalize else None
