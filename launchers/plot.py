"""Draw learning curves from monitor files, old or new, finished or still growing.

python -m launchers.plot runs --output curve.png
"""

import argparse
from pathlib import Path

from baselines_compat.parallel.world import World
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from launchers.cli import command
from launchers.cli.arguments import new_parser
from launchers.report.output.flags import add_figure_flags
from launchers.report.reading.flags import add_reading_flags
from launchers.report.reading.result import TRAINING
from launchers.report.reading.selection import remarks, select


def make_parser() -> argparse.ArgumentParser:
    parser = new_parser("plot", __doc__)
    add_reading_flags(parser)
    parser.add_argument("--output", type=Path, default="curve.png", help="the file to write: .png, .svg, .pdf or .jpg")
    add_figure_flags(parser)
    # It reads the runs as a report of their training does.
    parser.set_defaults(scores=TRAINING, unfinished=True, figures=True, model=None, vec_normalize=None)
    return parser


def _plot(args: argparse.Namespace) -> None:
    if (kind := args.output.suffix[1:].lower()) not in ("png", "svg", "pdf", "jpg"):
        raise UserError(f"--output {args.output} must end in .png, .svg, .pdf or .jpg.")
    columns, left_out = select(args)
    lines = list(remarks(columns, left_out, args))
    if not columns:
        raise UserError("\n- ".join(["There is nothing to draw.", *lines]))
    files.check_output(args.output, "--output")
    import matplotlib

    from launchers.report.output import curve_figure, sheet

    with matplotlib.rc_context(sheet.STYLE), files.output(args.output) as file:
        curve_figure.learning_curves(columns, args, published={}).savefig(file, format=kind)
    counts = (f"{label}: {len(results)} run{'s' * (len(results) > 1)}" for label, results in columns.items())
    print(*counts, *lines, f"Wrote {args.output}", sep="\n")


def main(world: World) -> None:
    args = command.parse(make_parser(), None, world)
    command.on_first_rank(world, lambda: _plot(args))


if __name__ == "__main__":
    command.run("plot", main)
