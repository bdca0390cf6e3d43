"""The flags that change an env: its arguments, wrappers around it, and a stack of its observations."""

import argparse
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.cmd_util import whole_number
from baselines_compat.envs import Env
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.task_wrappers import DoneOnSuccessWrapper, TimeFeatureWrapper, shorter_episodes
from baselines_compat.support.errors import UserError
from launchers.cli.arguments import within
from launchers.presets import calls
from launchers.presets.base import Options
from launchers.presets.calls import Call

NAMES = ("env_arg", "wrapper", "frame_stack")
MAX_FRAMES = 1000
_BUILT_IN: dict[str, Any] = {
    "TimeLimit": shorter_episodes,
    "TimeFeatureWrapper": TimeFeatureWrapper,
    "DoneOnSuccessWrapper": DoneOnSuccessWrapper,
}


def add_flags(parser: argparse.ArgumentParser, stacks: bool) -> None:
    add = parser.add_argument_group("the env", "Values are Python literals, and are never run.").add_argument
    add("--env-arg", action="append", metavar="NAME=VALUE", help="an argument for the env's class; may be repeated")
    wrapper = (
        f"a wrapper for old gym or gymnasium as 'MODULE:NAME(A=1, ...)', or one of {', '.join(_BUILT_IN)}; "
        "may be repeated, the innermost first"
    )
    add("--wrapper", action="append", metavar="NAME", help=wrapper)
    if stacks:
        frames = "show this many observations at once, joined along their last axis (default: 1)"
        add("--frame-stack", type=within(whole_number, 1, MAX_FRAMES), metavar="N", help=frames)


def options(args: argparse.Namespace) -> Options:
    """Those of `NAMES` that are set. Nothing is imported yet."""
    arguments = calls.arguments(args.env_arg or [])
    if len(arguments) < len(args.env_arg or []):
        raise UserError(f"--env-arg gives one name twice, in {' '.join(args.env_arg)}.")
    wrappers = list(map(Call.parse, args.wrapper or []))
    for call in wrappers:
        if call.is_built_in:
            load_wrapper(call)
        if call.name == "NormalizeObservation":
            raise UserError(f"--wrapper {call.path} keeps statistics that the model would lack. Use --normalize.")
    frames = getattr(args, "frame_stack", None) or 1
    if frames > 1 and getattr(args, "her", False):
        raise UserError("--frame-stack does not fit --her, which needs an observation with one goal.")
    given = {"env_arg": calls.written(arguments), "wrapper": list(map(str, wrappers)), "frame_stack": frames}
    return {name: value for name, value in given.items() if value not in ([], 1)}


def has_users_wrapper(options: Options) -> bool:
    return not all(Call.parse(text).is_built_in for text in options.get("wrapper", ()))


def load_wrapper(call: Call) -> Callable[[Env], Env]:
    if call.is_built_in and call.name not in _BUILT_IN:
        raise UserError(f"--wrapper {call.name} is not one of {', '.join(_BUILT_IN)}, or of the form MODULE:NAME.")
    return functools.partial(_wrap, _BUILT_IN[call.name] if call.is_built_in else call.load("--wrapper"), call)


def _wrap(make: Callable[..., Any], call: Call, env: Env) -> Env:
    """Each wrapper is given the API that it was written for. A function gets the old one."""
    inner: Any = env
    if any(base.__module__ == "gymnasium.core" for base in getattr(make, "__mro__", ())):
        from baselines_compat.envs.to_gymnasium import ForWrappers

        inner = ForWrappers(env)
        inner.np_random = np.random.default_rng(np.random.randint(2**31))
    inner.action_space.seed(np.random.randint(2**31))  # A wrapper may draw random actions.
    with calls.fitting_arguments(f"--wrapper {call.path}"):
        wrapped = make(inner, **call.kwargs)
    if not hasattr(wrapped, "step"):
        raise UserError(f"--wrapper {call.path} gave a {type(wrapped).__name__}, and not an env.")
    wrapped = as_old(wrapped)
    if inner is not env:
        wrapped.spec = env.spec
    return wrapped


def wrap_all(env: Env, options: Options) -> Env:
    for text in options.get("wrapper", ()):
        env = load_wrapper(Call.parse(text))(env)
    return env
