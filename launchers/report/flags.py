"""Which runs there are and which of them belong together, for `report` and `plot` alike."""

import argparse
from pathlib import Path

from launchers.cli.arguments import within
from launchers.report.paths import seed_pattern


def path_pattern(text: str) -> str:
    if not Path(text).parts or Path(text).is_absolute() or any("**" in part != "**" for part in Path(text).parts):
        raise argparse.ArgumentTypeError(f"{text!r} is no path inside a run's folder, such as logs/*/model.zip")
    return text


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="runs, or folders that hold them")
    add = parser.add_argument_group("reading the runs").add_argument
    add("--window", type=within(int, 1, 10**9), default=100, help="training episodes in a score, and in a curve's mean")
    add("--monitors", type=path_pattern, metavar="PATTERN", help="a script's monitor files that count, or their folder")
    add("--continued", action="store_true", help="monitor files that follow each other in a folder are one run")
    add(
        "--seed-pattern",
        type=seed_pattern,
        action="append",
        default=[],
        metavar="PATTERN",
        help="where the seed is in old runs' folders, such as '*_{seed}', or none",
    )
    add("--ignore", action="append", default=[], metavar="NAME", help="average runs although they differ in this")
