"""Which results count, and in which column. Whatever is left out is named."""

import argparse
import json
import math
import os
import shlex
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from baselines_compat.atari import PROTOCOLS
from baselines_compat.logs.description import last_step
from baselines_compat.support.errors import UserError
from launchers.report.reading import circumstances, paths
from launchers.report.reading.folders import AmbiguousFile, find_runs, read_run
from launchers.report.reading.result import Result, grouped

Columns = dict[str, list[Result]]
LeftOut = dict[Path, str]


def _setting(result: Result) -> str:
    return json.dumps([result.name, result.source, result.settings], sort_keys=True)


def _unfinished(result: Result, cell: list[Result]) -> str | None:
    longest = max(other.steps for other in cell)
    if result.is_finished is None and result.falls_short_of(longest):
        result.is_finished = False
        return f"It seems unfinished, with {result.steps:,} steps beside another seed's {longest:,}."
    if result.is_finished is False:
        total = f" of {last_step(result.settings):,}" if "num_timesteps" in result.settings else ""
        return f"It is unfinished, at {result.steps:,}{total} steps."
    return None


def _unusable(result: Result, counted: list[Result]) -> str | None:
    if result.model is not None and not result.model.exists():
        return f"It has no {result.model.name}."
    if result.model is not None and "launcher" in result.settings and not zipfile.is_zipfile(result.model):
        return f"Its {result.model.name} is damaged. Its launcher's command rebuilds it."
    if result.model is None and result.gap:
        return result.gap
    if result.model is None and result.score is None:
        return f"None of its episodes of {result.env_id} has ended."
    if result.model is None and not math.isfinite(result.score or 0):
        return f"Its score is {result.score}."
    twins = [other for other in counted if result.seed is not None and other.seed == result.seed]
    return f"It has the settings and the seed of {twins[0].folder}." if twins else None


def _lacks_statistics(result: Result, cell: list[Result]) -> str | None:
    """Another setting may have learnt without them, but not another seed."""
    others = [other.statistics for other in cell if other.statistics and not result.statistics]
    return f"It has no statistics, although another seed has {others[0]}." if others else None


def _seed_order(result: Result) -> tuple[int, str, int]:
    """Numbers in their order, and of two runs with one seed the longer first."""
    return len(result.seed or ""), result.seed or "", 0 if result.seed is None else -result.steps


def _distinction(own: dict[str, Any], namesakes: list[dict[str, Any]]) -> list[str]:
    """The settings that tell one column from the others of its name."""
    alike = [other for other in namesakes if other.get("launcher") == own.get("launcher")]
    differing = {name: value for name, value in own.items() if any(other.get(name) != value for other in alike)}
    if own.get("protocol") in PROTOCOLS and "protocol" in differing:
        implied = vars(PROTOCOLS[own["protocol"]])
        differing = {name: value for name, value in differing.items() if (name, value) not in implied.items()}
    words = [own.get("launcher", "script")] if len(alike) < len(namesakes) else []
    return words + [f"{name.lstrip('-')}={_shown(value)}" for name, value in differing.items()]


def _shown(value: Any) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _labelled(results: list[Result]) -> Columns:
    columns: Columns = {}
    for name, namesakes in sorted(grouped(results, lambda result: result.name).items()):
        groups = list(grouped(namesakes, _setting).values())
        settings = [first.settings | {"scores": first.source} for first, *_ in groups]
        for own, group in zip(settings, groups, strict=True):
            words = _distinction(own, settings)
            label = f"{name} ({', '.join(words)})" if words else name
            while label in columns:
                label += "'"
            columns[label] = group
    return columns


def _renamed(columns: Columns, labels: list[list[str]]) -> Columns:
    names = {label: name for label, name in labels}
    if columns and (unknown := [label for label in names if label not in columns]):
        raise UserError(f"--label {shlex.quote(unknown[0])} names no column. They are: {shlex.join(columns)}.")
    renamed = {names.get(label, label): results for label, results in columns.items()}
    if len(names) < len(labels) or len(renamed) < len(columns):
        raise UserError("--label must give each column one name, and no two columns the same.")
    return renamed


def _group_old_runs(results: list[Result], patterns: list[str]) -> None:
    for pattern in set(patterns) - {paths.NO_SEEDS}:
        if not any(paths.seed_by_pattern(os.path.abspath(result.folder), pattern) for result in results):
            raise UserError(f"--seed-pattern {pattern} fits the folder of no old run. Other runs record their seeds.")
    if not patterns:
        paths.join_numbered(results)
    paths.name(results)


def select(args: argparse.Namespace) -> tuple[Columns, LeftOut]:
    results: list[Result] = []
    left_out: LeftOut = {}
    runs = find_runs(args.folders)
    for folder, root in tqdm(runs.items(), "Reading", unit="run", leave=False, delay=2, disable=None):
        try:
            results += read_run(folder, root, args)
        except AmbiguousFile:
            raise
        except (UserError, OSError) as error:
            left_out[folder] = str(error)
    of_scripts = [result for result in results if "launcher" not in result.settings]
    if args.model and results and not any(result.model for result in of_scripts):
        raise UserError(f"--model {args.model} fits no file of a script's run. A launcher's needs no --model.")
    if args.vec_normalize and results and not any(result.statistics for result in of_scripts):
        raise UserError(f"--vec-normalize {args.vec_normalize} fits no file of a run that has a model.")
    if args.monitors and (results or not left_out) and not of_scripts:
        raise UserError(f"--monitors {args.monitors} fits no file of a script's run. A launcher's needs no --monitors.")
    if results:
        _group_old_runs([result for result in results if "folders" in result.settings], args.seed_pattern)
        circumstances.fill_in_defaults(of_scripts)
        circumstances.keep_apart(results, _setting, args.ignore)
    counted: list[Result] = []
    for cell in grouped(results, lambda result: (_setting(result), result.env_id)).values():
        kept: list[Result] = []
        for result in sorted(cell, key=_seed_order):
            unfinished = _unfinished(result, cell)
            reason = (None if args.unfinished else unfinished) or _lacks_statistics(result, cell)
            if reason := reason or _unusable(result, kept):
                left_out[result.folder] = reason
            else:
                kept.append(result)
        counted += kept
    return _renamed(_labelled(counted), args.label), dict(sorted(left_out.items()))


def remarks(columns: Columns, left_out: LeftOut, args: argparse.Namespace) -> Iterator[str]:
    """The runs that are left out, and those that the user may have meant as seeds."""
    for folder, reason in left_out.items():
        yield f"Left out: {folder}. {reason}"
    old = [result for results in columns.values() for result in results if "folders" in result.settings]
    for first, second, *_ in () if args.seed_pattern else paths.kept_apart(old):
        flag = f"--seed-pattern {shlex.quote(paths.pattern_for(first.folder))}"
        yield f"{first.folder} and {second.folder} are kept apart. If their numbers are seeds, pass {flag}."
