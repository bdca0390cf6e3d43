"""From `--over NAME=V,…` to combinations, their flags, and the names of their folders."""

import argparse
import csv
import itertools
import math
import re

from baselines_compat.support.errors import UserError
from launchers.presets.games import SETS

MAX_RUNS = 10_000
MAX_NAME_BYTES = 200
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_GAME_SET = re.compile(r"\{(atari-\w+)\}|^(atari-\w+)$", re.IGNORECASE)

# One value for each name. A name is a flag without its leading dashes.
Combination = dict[str, str]


def normal(name: str) -> str:
    """Flags are the same with - or _."""
    return name.lstrip("-").replace("_", "-")


def normalized(combination: Combination) -> Combination:
    return {normal(name): value for name, value in combination.items()}


def _expanded(value: str) -> list[str]:
    """A set of games gives an id for each: the usual one, or the text around `{SET}`."""
    if not (found := _GAME_SET.search(value)):
        return [value]
    if (name := (found[1] or found[2]).lower()) not in SETS:
        raise UserError(f"There is no set of games called {name}. Choose from {', '.join(SETS)}.")
    before, after = (value[: found.start()], value[found.end() :]) if found[1] else ("", "NoFrameskip-v4")
    return [before + game + after for game in SETS[name]]


def _axis(text: str) -> tuple[str, list[str]]:
    name, _, listed = text.partition("=")
    name = name.strip().lstrip("-")
    try:
        values = [value.strip() for value in next(csv.reader([listed], skipinitialspace=True, strict=True))]
    except csv.Error:
        raise UserError(f"--over {text} has a line break, or a double quote that is not closed.") from None
    if not (name and values and all(values)):
        raise UserError(f"--over {text} lacks a name or a value. Write it as --over seed=0,1,2.")
    if re.search("env|game", name):
        # Sets overlap, so a game may well be named twice.
        values = list(dict.fromkeys(env_id for value in values for env_id in _expanded(value)))
    return name, values


def combinations(overs: list[str]) -> list[Combination]:
    axes: dict[str, list[str]] = {}
    for name, values in map(_axis, overs):
        if normal(name) in map(normal, axes):
            raise UserError(f"--over {name} is given twice. List all its values in one.")
        axes[name] = values
    if (count := math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise UserError(f"That makes {count:,} runs, and a sweep takes up to {MAX_RUNS:,}.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def label(combination: Combination) -> str:
    return " ".join(f"{name}={value}" for name, value in combination.items())


def folder_name(combination: Combination) -> str:
    """It is only for people to read. The folder's record has the exact values."""
    name = re.sub(r"[^\w.+=-]", "_", label(combination))
    return name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")


def find_flag(parser: argparse.ArgumentParser, name: str) -> tuple[str, argparse.Action] | None:
    for flag, action in parser._option_string_actions.items():
        if normal(flag) == normal(name):
            return flag, action
    return None


def _words(parser: argparse.ArgumentParser, name: str, value: str) -> list[str]:
    flag, action = find_flag(parser, name) or (f"--{name}", None)
    if action is None or action.nargs in (None, "?"):
        return [f"{flag}={value}"]  # In one word, a value that begins with a dash is no flag.
    if action.nargs != 0:
        return [flag, *value.split()]
    if value.lower() not in _BOOLEANS:
        raise UserError(f"{flag} is a switch, so its values are true and false.")
    if _BOOLEANS[value.lower()]:
        return [flag]
    is_paired = isinstance(action, argparse.BooleanOptionalAction)
    return [other for other in action.option_strings if is_paired and other != flag][:1]


def refuse_doubles(parser: argparse.ArgumentParser, combination: Combination, fixed: list[str]) -> None:
    known = parser._option_string_actions
    for name in combination:
        flag, action = find_flag(parser, name) or (f"--{name}", None)
        if isinstance(action, argparse._AppendAction):  # The swept value joins the others.
            continue
        for given in (word.partition("=")[0] for word in fixed if word.startswith("-")):
            is_short_for_it = given not in known and len(given) > 2 and flag.startswith(given)
            if is_short_for_it or given == flag or (action is not None and known.get(given) is action):
                raise UserError(f"{given} is given both by itself and in --over. Choose one.")


def arguments(parser: argparse.ArgumentParser, combination: Combination, fixed: list[str]) -> list[str]:
    """A run's arguments: those of all runs, and then the combination's as this parser wants them."""
    refuse_doubles(parser, combination, fixed)
    return fixed + [
        word for name in sorted(combination, key=normal) for word in _words(parser, name, combination[name])
    ]


def refuse_any(problems: list[tuple[Combination, str]], count: int) -> None:
    """Each reason is told once, with the first combination that it concerns."""
    if not problems:
        return
    by_reason: dict[str, list[Combination]] = {}
    for combination, reason in problems:
        by_reason.setdefault(reason, []).append(combination)
    lines = [f"Nothing was started, since {len(problems)} of the {count} runs cannot be."]
    for reason, (first, *others) in list(by_reason.items())[:10]:
        lines.append(f"  {label(first)}{f' (and {len(others)} more)' if others else ''}: {reason}")
    if len(by_reason) > 10:
        lines.append(f"  There are {len(by_reason) - 10} more reasons.")
    raise UserError("\n".join(lines))
