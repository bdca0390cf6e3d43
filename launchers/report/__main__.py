"""Reduce runs to a table of scores, with human-normalised aggregates and figures.

python -m launchers.report paper --latex table.tex --figures figures
"""

import argparse
from pathlib import Path

from baselines_compat.cmd_util import whole_number
from baselines_compat.parallel.world import World
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from launchers.cli import command
from launchers.cli.arguments import flag_name, new_parser, within
from launchers.evaluate.flags import add_playing_flags
from launchers.evaluate.summary import MAX_EPISODES
from launchers.report import findings
from launchers.report.output import formats, notes
from launchers.report.output.flags import OF_FIGURES, add_figure_flags
from launchers.report.reading.flags import add_reading_flags, path_pattern
from launchers.report.reading.result import EVALUATION, TRAINING
from launchers.report.reading.selection import Columns, LeftOut, select


def _add_model_flags(parser: argparse.ArgumentParser) -> None:
    add_playing_flags(parser)
    steps = "go on past --episodes, and count as many whole episodes as fit in this many steps"
    parser.add_argument("--evaluation-steps", type=within(whole_number, 1, MAX_EPISODES), metavar="STEPS", help=steps)
    add = parser.add_argument_group("an old script's models").add_argument
    model = "the path of the model inside a run (default: none is played, and the scores are training's)"
    add("--model", type=path_pattern, metavar="PATTERN", help=model)
    add("--vec-normalize", type=path_pattern, metavar="PATTERN", help="the path of its statistics inside a run")


def make_parser() -> argparse.ArgumentParser:
    parser = new_parser("report", __doc__)
    add_reading_flags(parser)
    add = parser.add_argument
    add("--scores", choices=(EVALUATION, TRAINING), default=EVALUATION, help="play the models, or read the logs")
    unfinished = "count unfinished runs too; an old run is one if another seed is over 5%% longer"
    add("--unfinished", action="store_true", help=unfinished)
    add("--published", action="store_true", help="add the published scores and curves that compare with these runs")
    for name in formats.WRITERS:
        add(f"--{name}", type=Path, metavar="FILE", help=f"write the table to this file, as {name}")
    add("--figures", type=Path, metavar="FOLDER", help="draw the curves, the aggregates and a profile here")
    add_figure_flags(parser)
    _add_model_flags(parser)
    return parser


def _refuse_idle_flags(args: argparse.Namespace, reason: str) -> None:
    parser = argparse.ArgumentParser()
    _add_model_flags(parser)
    defaults = vars(parser.parse_args([]))
    names = [action.dest for action in parser._actions if action.dest in args]
    if given := [name for name in names if name not in defaults or getattr(args, name) != defaults[name]]:
        raise UserError(f"{flag_name(given[0])} is for playing models, and {reason}.")


def _outputs(args: argparse.Namespace) -> dict[str, Path]:
    return {name: getattr(args, name) for name in formats.WRITERS if getattr(args, name)}


def _prepare(args: argparse.Namespace) -> tuple[Columns, LeftOut]:
    if args.scores == TRAINING:
        _refuse_idle_flags(args, "--scores training plays none")
    if args.vec_normalize and not args.model:
        raise UserError("--vec-normalize does nothing without --model.")
    if not args.figures and (idle := [name for name in OF_FIGURES if getattr(args, name) is not None]):
        raise UserError(f"{flag_name(idle[0])} does nothing without --figures.")
    outputs = _outputs(args)
    for name, path in outputs.items():
        if list(outputs.values()).count(path) > 1:
            raise UserError(f"--{name} {path} is another flag's file too. Name a file of its own.")
        files.check_output(path, f"--{name}")
    columns, left_out = select(args)
    if not columns:
        reasons = "".join(f"\n- {folder}. {reason}" for folder, reason in left_out.items())
        raise UserError(f"No run can be counted. --unfinished counts those that are under way.{reasons}")
    if not any(results[0].model for results in columns.values()):
        _refuse_idle_flags(args, "these runs have only monitor files. Name a script's models with --model")
    if args.figures:
        files.check_writable(args.figures)
    return columns, left_out


def _write(columns: Columns, left_out: LeftOut, args: argparse.Namespace) -> None:
    found = findings.find(columns)
    for column in found.columns if args.published else ():
        column.compare_with_published(args)
    of_files = ("folders", "figures", *formats.WRITERS, *OF_FIGURES)
    flags = {name: value for name, value in vars(args).items() if name not in of_files}
    report = formats.Report(found, flags, notes.method(found, args), notes.warnings(found, left_out, args), left_out)
    print(formats.text(report), end="", flush=True)
    written = _outputs(args)
    for name, path in written.items():
        with files.output(path, "w") as file:
            file.write(formats.WRITERS[name](report))
    paths = list(written.values())
    if args.figures:
        from launchers.report.output import figures

        paths += figures.write(found, args, args.figures)
    if paths:
        print(f"\nWrote {', '.join(map(str, paths))}")


def main(world: World) -> None:
    args = command.parse(make_parser(), None, world)
    columns, left_out = command.on_first_rank(world, lambda: _prepare(args)) or ({}, {})
    played = [result for results in columns.values() for result in results if result.model]
    if world.any(bool(played)):
        from launchers.report.playing import evaluate  # It loads torch, which a report from the logs does without.

        evaluate(played, args, world)
    command.on_first_rank(world, lambda: _write(columns, left_out, args))


if __name__ == "__main__":
    command.run("report", main)
