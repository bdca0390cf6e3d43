"""Which old runs are seeds of one experiment. Nothing records that, so their paths or the user must say it."""

import argparse
import os
import re
from pathlib import Path

from launchers.presets.games import game_of
from launchers.report.reading.result import Result, grouped

ENV, SEED = "{env}", "{seed}"
NO_SEEDS = "none"
_CALLED_SEED = re.compile(r"(?:(?<![A-Za-z])(?:seed|SEED)|Seed)[-_=]?(\d+)")
_ALGORITHMS = r"a[23]c|acer|acktr|ddpg|deepq|dqn|gail|her|ppo[12]?|sac|td3|trpo(?:_mpi)?"
# No setting is named before such a number. One that follows any other word, as in `batch_32`, may be its value.
_BARE_NUMBER = re.compile(rf"(.*(?:(?<![a-z0-9])(?:{_ALGORITHMS})|{{env}})[-_./]+)(\d+)((?:/.*)?)", re.IGNORECASE)


def seed_pattern(text: str) -> str:
    if text != NO_SEEDS and text.count(SEED) != 1:
        raise argparse.ArgumentTypeError(f"{text!r} must have {SEED} once, as '*_{SEED}' does, or be {NO_SEEDS}")
    return text


def seed_by_pattern(path: str, pattern: str) -> re.Match[str] | None:
    """The pattern is for the end of the path."""
    wild = re.escape(pattern.rstrip("/")).replace(r"\*", "[^/]*").replace(re.escape(SEED), "([^/]+)")
    return re.search(rf"(?:^|/){wild}$", path) if SEED in pattern else None


def _with_env_marked(path: str, env_id: str) -> str:
    spellings = [env_id, env_id.replace("/", "-"), env_id.replace("/", "_"), env_id.rpartition("/")[2]]
    spellings += [env_id.rpartition("-v")[0], game_of(env_id) or ""]
    pattern = "|".join(re.escape(spelling) for spelling in spellings if spelling)
    return re.sub(rf"(?<![a-z])(?:{pattern})(?![a-z])", ENV, path, flags=re.IGNORECASE)


def experiment_and_seed(folder: Path, root: Path, env_id: str, patterns: list[str]) -> tuple[str, str | None]:
    """The run's path with marks for its env and its seed, and the seed where the path or a pattern names one."""
    path, above = os.path.abspath(folder), os.path.dirname(os.path.abspath(root))
    seeds = []
    if found := next(filter(None, (seed_by_pattern(path, pattern) for pattern in patterns)), None):
        path, seeds = path[: found.start(1)] + SEED + path[found.end(1) :], [found[1]]
    # What lies above the root is the same for all its runs, unless the seed is there.
    shared = above if path.startswith(os.path.join(above, "")) else os.path.commonpath([above, path])
    own = os.path.relpath(path, shared)
    seeds += _CALLED_SEED.findall(own)
    own = _with_env_marked(_CALLED_SEED.sub(SEED, own), env_id)
    return os.path.join(shared, own), "/".join(seeds) or None


def _have_other_settings(results: list[Result]) -> bool:
    """The zoo numbers all experiments on an env, whatever their settings, and saves those beside the model."""
    return any(
        len({tuple(path.read_bytes() for path in result.folder.glob("*/config.yml")) for result in own}) > 1
        for own in grouped(results, lambda result: result.env_id).values()
    )


def join_numbered(results: list[Result]) -> None:
    """Take `ppo_0`, `ppo_1` and so on for seeds, if they count from 0 or 1 without a gap."""
    numbered: dict[str, list[tuple[Result, int]]] = {}
    for result in results:
        if result.seed is None and (found := _BARE_NUMBER.fullmatch(result.settings["folders"])):
            numbered.setdefault(found[1] + SEED + found[3], []).append((result, int(found[2])))
    for experiment, members in numbered.items():
        numbers = {number for _, number in members}
        is_counted = min(numbers) <= 1 and max(numbers) - min(numbers) == len(numbers) - 1
        if is_counted and not _have_other_settings([result for result, _ in members]):
            for result, number in members:
                result.settings, result.seed = {"folders": experiment}, str(number)


def _without_marks(experiment: str) -> list[str]:
    parts = (re.sub(r"[-_.]?{(env|seed)}", "", part).strip("-_. ") for part in Path(experiment).parts[1:])
    return [part for part in parts if part]


def name(results: list[Result]) -> None:
    """By as much of the end of their paths as has a word, and tells them apart."""
    experiments = grouped(results, lambda result: result.settings["folders"])
    parts = {experiment: _without_marks(experiment) for experiment in experiments}
    for experiment, own in parts.items():
        others = [other for key, other in parts.items() if key != experiment]
        ends = (own[-length:] for length in range(1, len(own) + 1))
        telling = (end for end in ends if not end[0].isdecimal() and all(it[-len(end) :] != end for it in others))
        shortest = "/".join(next(telling, Path(experiment).parts[-2:]))
        for result in experiments[experiment]:
            result.name = shortest


def kept_apart(results: list[Result]) -> list[list[Result]]:
    """The runs of experiments whose paths differ only by the number at their end."""
    unseeded = [result for result in results if result.seed is None]
    alike = grouped(unseeded, lambda result: (re.sub(r"\d+$", "0", result.settings["folders"]), result.env_id))
    return list({stem: own for (stem, _), own in alike.items() if len(own) > 1}.values())


def pattern_for(folder: Path) -> str:
    """The pattern that takes the number at the end of a folder's name for its seed."""
    before = folder.absolute().name.rstrip("0123456789")
    return f"*{before[-1]}{SEED}" if before else SEED
