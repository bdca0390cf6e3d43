"""What a reader must know before trusting the table: how it was made, and where it compares unlike things."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from launchers.presets.atari import protocol_fields
from launchers.presets.games import HUMAN_FRAMES, SOURCE, family_of, game_of
from launchers.report import aggregates
from launchers.report.findings import Column, Findings
from launchers.report.output import published_notes
from launchers.report.reading import circumstances
from launchers.report.reading.measure import Measure
from launchers.report.reading.result import EVALUATION, TRAINING, Result, grouped
from launchers.report.reading.selection import LeftOut, remarks


def _listed(items: Iterable[Any]) -> str:
    return ", ".join(map(str, items))


def _how_played(args: argparse.Namespace) -> str:
    ways = [f"{args.episodes} episodes of the model"]
    ways += [f"or as many more as fit in {args.evaluation_steps:,} steps"] if args.evaluation_steps else []
    ways += [f"with {args.epsilon:g} of the actions random"] * bool(args.epsilon)
    ways += ["taking its best action"] * args.deterministic
    ways += [f"cut at {args.horizon:,} steps"] if args.horizon else []
    ways += [f"without {name}" for name in args.without]
    changes = ({"protocol": args.protocol} if args.protocol else {}) | protocol_fields(vars(args))
    return _listed(ways + [f"{name} {value}" for name, value in changes.items()])


def method(findings: Findings, args: argparse.Namespace) -> list[str]:
    sources = {column.source for column in findings.columns}
    lines = ["A cell has the mean score over runs, their standard deviation, and in brackets their number."]
    mean = "success rate" if args.success else "mean"
    if EVALUATION in sources:
        lines.append(f"Evaluation: a run's score is the {mean} of {_how_played(args)}.")
    if TRAINING in sources:
        lines.append(f"Training: a run's score is the {mean} of its {Measure.of(args).span}.")
    lines += published_notes.method(findings)
    if args.ignore:
        lines.append(f"Runs are averaged even if they differ in {_listed(args.ignore)}.")
    if findings.games:
        lines.append(
            f"Aggregates are of human-normalised scores, with {aggregates.CONFIDENCE:.0%} stratified bootstrap "
            f"intervals (Agarwal et al., 2021). The human and random scores are from {SOURCE}."
        )
    return lines


def _runs(findings: Findings, args: argparse.Namespace) -> Iterator[str]:
    for column in findings.columns:
        for result in column.results:
            if result.began_with:
                yield f"{result.folder} began with {result.began_with}, so it has not trained as a fresh run does."
            if result.is_finished is False:
                yield f"Counted though unfinished: {result.folder}, at {result.steps:,} steps."
        few = sorted({result.env_id for result in column.results if result.episodes < args.window})
        if few and column.source == TRAINING and not args.window_steps:
            yield f"{column.label} has runs of under {args.window} episodes, all of which count, on {_listed(few)}."
        if args.figures and (bare := [result.folder for result in column.results if result.curve is None]):
            yield f"{len(bare)} of {column.label}'s runs lack episodes, and so a curve, such as {bare[0]}."
        if cut := sum(result.cut_by_horizon for result in column.results):
            played = sum(result.episodes for result in column.results)
            yield f"The horizon cut {cut} of {column.label}'s {played} episodes."


def _seeds(results: Iterable[Result]) -> list[str]:
    return list(dict.fromkeys(result.seed for result in results if result.seed is not None))


def _missing_seeds(findings: Findings) -> Iterator[str]:
    cells = [(column, env_id, cell) for column in findings.columns for env_id, cell in column.cells.items()]
    fullest = max((cell.results for *_, cell in cells), key=len)
    gaps: dict[tuple[str, str], list[str]] = {}
    for column, env_id, cell in cells:
        if len(cell.results) < len(fullest):
            expected = _seeds(column.results) + (_seeds(fullest) if _seeds(column.results) else [])
            lacking = [seed for seed in dict.fromkeys(expected) if seed not in _seeds(cell.results)]
            without = f", without seed {_listed(lacking)}," if lacking else ""
            gap = f"has {len(cell.results)} of {len(fullest)} runs{without}"
            gaps.setdefault((column.label, gap), []).append(env_id)
    for (label, gap), env_ids in gaps.items():
        yield f"{label} {gap} on {_listed(env_ids)}."


def _differences(what: str, columns: list[Column], describe: Callable[[Column], str]) -> Iterator[str]:
    if len(alike := grouped(columns, describe)) > 1:
        kinds = (f"{text} for {_listed(column.label for column in own)}" for text, own in alike.items())
        yield f"The settings differ in {what}: {'; '.join(kinds)}."


def _protocols(columns: list[Column]) -> Iterator[str]:
    with_games = [column for column in columns if any(map(game_of, column.cells))]
    fields = {column.label: protocol_fields(column.results[0].settings) for column in with_games}
    known = [own for own in fields.values() if own]

    def describe(column: Column) -> str:
        if not (own := fields[column.label]):
            return "one that is not recorded"
        differing = [f"{name}={value}" for name, value in own.items() if any(it.get(name) != value for it in known)]
        return column.results[0].settings["protocol"] + f" ({_listed(differing)})" * bool(differing)

    return _differences("their Atari protocol", with_games, describe)


def _steps(columns: list[Column]) -> Iterator[str]:
    finished = {column.label: [r for r in column.results if r.is_finished is not False] for column in columns}
    most = max(column.steps for column in columns)
    asked = {column.steps for column in columns if "num_timesteps" in column.results[0].settings}
    if len(asked) > 1 or any(own and all(result.falls_short_of(most) for result in own) for own in finished.values()):
        yield from _differences("their steps", columns, lambda column: f"{column.steps:,}")


def _circumstances(columns: list[Column]) -> Iterator[str]:
    results = [result for column in columns for result in column.results]
    for name in sorted({name for result in results for name in circumstances.of_env_and_code(result)}):
        versions = grouped(results, lambda result: circumstances.of_env_and_code(result).get(name))  # noqa: B023
        versions.pop(None, None)
        if len(versions) > 1:
            counts = (f"{version} for {len(own)}, such as {own[0].folder}" for version, own in versions.items())
            yield f"The runs were trained with different versions of {name}: {'; '.join(counts)}."


def _coverage(findings: Findings) -> Iterator[str]:
    with_games = [column for column in findings.columns if any(map(game_of, column.cells))]
    every_game = list(filter(game_of, findings.env_ids))
    for column in with_games:
        if lacking := [env_id for env_id in every_game if env_id not in column.cells]:
            yield f"No aggregate includes {_listed(lacking)}, since {column.label} has no runs there."
        if long := sorted({it.env_id for it in column.results if it.has_long_game and game_of(it.env_id)}):
            way_out = "leave out --horizon" if column.source == EVALUATION else "play the models"
            yield (
                f"No aggregate includes {_listed(long)}, since {column.label} has games there of over "
                f"{HUMAN_FRAMES:,} frames, which the human did not get. To have them cut, {way_out}."
            )
        if 1 in map(len, column.normalized):
            yield f"{column.label} has no intervals, since those need two runs of every game."
    if findings.games and (raw := [env_id for env_id in findings.env_ids if env_id not in every_game]):
        yield f"No aggregate includes {_listed(raw)}, for want of a human score."
    families = set(map(family_of, every_game))
    if len(families) > 1 and not findings.games:
        yield f"No aggregate mixes ids whose games behave differently: {_listed(sorted(families))}. Report them apart."


def warnings(findings: Findings, left_out: LeftOut, args: argparse.Namespace) -> list[str]:
    columns = findings.columns
    return [
        *remarks({column.label: column.results for column in columns}, left_out, args),
        *_runs(findings, args),
        *_missing_seeds(findings),
        *_differences("where their scores come from", columns, lambda column: column.source),
        *_steps(columns),
        *_protocols(columns),
        *_circumstances(columns),
        *_coverage(findings),
        *published_notes.warnings(findings),
    ]
