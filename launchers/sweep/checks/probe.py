"""Runs an old script in a sandbox until it reads its flags, and tries every combination on its parser."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable
from typing import IO, Any, NoReturn

from baselines_compat import __main__ as runner
from baselines_compat.envs.registration import EnvSpec
from baselines_compat.swept_run import code_record
from launchers.sweep import grid
from launchers.sweep.checks import sandbox
from launchers.sweep.run import FOLDER, comparable

_PARSING = {name: getattr(argparse.ArgumentParser, name) for name in ("parse_args", "parse_known_args")}


def _refuse(parser: argparse.ArgumentParser, message: str) -> NoReturn:
    raise ValueError(message)


def _plain(value: Any, folder: str) -> Any:
    """As JSON that is the same at every start."""
    text = json.dumps(value, default=lambda other: re.sub(r" at 0x\w+", "", str(other)), skipkeys=True)
    return comparable(text.replace(folder, FOLDER))


def _answer(
    parser: argparse.ArgumentParser, method: str, combination: grid.Combination, request: dict[str, Any]
) -> dict[str, Any]:
    folder = request["folder"]
    try:
        arguments = grid.arguments(parser, combination, request["fixed"])
        parsed = _PARSING[method](parser, [word.replace(FOLDER, folder) for word in arguments])
    except (Exception, SystemExit) as error:  # A flag's type may raise anything.
        return {"error": str(error)}
    args, leftovers = parsed if isinstance(parsed, tuple) else (parsed, [])
    unknown = {name: value for name, value in combination.items() if f"--{name}={value}" in leftovers}
    swept = [found[1].dest for name in combination if (found := grid.find_flag(parser, name))]
    settings = {f"--{name}": value for name, value in grid.normalized(unknown).items()}
    defaults: dict[str, Any] = {}
    for dest, value in vars(args).items():
        is_given = dest in swept or _plain(value, folder) != _plain(parser.get_default(dest), folder)
        (settings if is_given else defaults)[f"--{grid.normal(dest)}"] = _plain(value, folder)
    if others := [word for word in leftovers if word.partition("=")[0].lstrip("-") not in unknown]:
        settings["arguments"] = _plain(others, folder)
    return {"arguments": arguments, "settings": settings, "defaults": defaults, "unknown": list(unknown)}


def _intercepted(method: str, reply: Callable[..., NoReturn], request: dict[str, Any]) -> Callable[..., Any]:
    def parse(parser: argparse.ArgumentParser, args: Any = None, namespace: Any = None) -> Any:
        is_command_line = args is None or list(args) in (sys.argv, sys.argv[1:])
        if not is_command_line or sys.argv[0] == __file__:
            return _PARSING[method](parser, args, namespace)
        for name, original in (_PARSING | {"error": _refuse}).items():
            setattr(argparse.ArgumentParser, name, original)
        reply(answers=[_answer(parser, method, combination, request) for combination in request["combinations"]])

    return parse


def _needs_home(error: BaseException, home: str) -> bool:
    name = error.filename if isinstance(error, FileNotFoundError) else None
    return isinstance(name, str) and not os.path.exists(name) and os.path.exists(os.path.join(home, name))


def main(request: dict[str, Any], replies: IO[str]) -> None:
    def reply(**fields: Any) -> NoReturn:
        print(json.dumps(fields | {"loaded": code_record.loaded_modules()}), file=replies, flush=True)
        os._exit(0)  # An exception might be caught, and the script would then train.

    for method in _PARSING:
        setattr(argparse.ArgumentParser, method, _intercepted(method, reply, request))
    # A script that makes an env first is about to train, and has no parser to show.
    EnvSpec.make = lambda *args, **kwargs: reply(why="it makes an env first")  # type: ignore[method-assign]
    try:
        sandbox.seal()
        runner.main(request["command"])
    except BaseException as error:
        if _needs_home(error, request["home"]):
            reply(fault=f"{error}. If it must run in this folder, add --cwd . to the sweep.")
        verdict = sandbox.verdict(error)
        reply(**{"why" if isinstance(verdict, sandbox.Inconclusive) else "fault": str(verdict)})
    reply(why="it does not use argparse")


if __name__ == "__main__":
    with open(sys.argv[1]) as requests, open(sys.argv[2], "w") as replies:
        main(json.load(requests), replies)
