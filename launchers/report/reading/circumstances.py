"""What a run has recorded beside its settings. Runs that differ in one of these are different experiments."""

from collections.abc import Callable
from typing import Any

from baselines_compat.support.errors import UserError
from launchers.presets.games import game_of
from launchers.report.reading.result import Result, grouped


def fill_in_defaults(results: list[Result]) -> None:
    """A flag that some of a script's runs were given is a setting of them all."""
    for own in grouped(results, lambda result: result.settings.get("script")).values():
        given = {name for result in own for name in result.settings}
        for result in own:
            result.settings = result.settings | {
                name: result.defaults[name] for name in sorted(given & result.defaults.keys())
            }


def of_env_and_code(result: Result) -> dict[str, Any]:
    """The releases and ROMs that can change what its env gives, and the digests of the user's files."""
    libraries = ("ale-py",) if game_of(result.env_id) else ("gymnasium", "mujoco")
    known = {name: value for name, value in result.versions.items() if name in libraries or name.startswith("ROM of ")}
    return known | result.code


def _all_of(result: Result) -> dict[str, Any]:
    defaults = {name: value for name, value in result.defaults.items() if name not in result.settings}
    unknown = {"code": None if result.code else "unrecorded"} if "script" in result.settings else {}
    return defaults | of_env_and_code(result) | unknown | {"began_with": result.began_with}


def _is_ignored(name: str, ignored: list[str]) -> bool:
    return name.lstrip("-") in (word.lstrip("-") for word in ignored)


def keep_apart(results: list[Result], setting: Callable[[Result], str], ignored: list[str]) -> None:
    """Make a setting of whatever differs among the runs of one setting, unless the user has it ignored."""
    flags = {name for result in results for name in result.settings if name.startswith("--")}
    names = flags.union(*map(_all_of, results))
    for word in ignored:
        if not any(_is_ignored(name, [word]) for name in names):
            raise UserError(f"--ignore {word} is none of {', '.join(sorted(name.lstrip('-') for name in names))}.")
    unheeded = {name for name in names if _is_ignored(name, ignored)}
    for result in results:
        result.settings = {name: value for name, value in result.settings.items() if name not in unheeded}
    for members in grouped(results, setting).values():
        recorded = list(map(_all_of, members))
        differing = {name for name in names - unheeded if len({repr(own[name]) for own in recorded if name in own}) > 1}
        for result, own in zip(members, recorded, strict=True):
            result.settings |= {name: own[name] for name in sorted(differing) if own.get(name) is not None}
