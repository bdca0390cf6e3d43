"""Which runs there are and which of them belong together, for `report` and `plot` alike."""

import argparse
from pathlib import Path

from baselines_compat.cmd_util import whole_number
from launchers.cli.arguments import within
from launchers.report.reading.paths import seed_pattern


def path_pattern(text: str) -> str:
    if not Path(text).parts or Path(text).is_absolute() or any("**" in part != "**" for part in Path(text).parts):
        raise argparse.ArgumentTypeError(f"{text!r} is no path inside a run's folder, such as logs/*/model.zip")
    return text


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="runs, or folders that hold them")
    group = parser.add_argument_group("reading the runs")
    add = group.add_mutually_exclusive_group().add_argument
    # The default is text, since argparse would not count `--window 100` as given if it were the same object.
    add("--window", type=within(int, 1, 10**9), default="100", help="training episodes in a score or a curve's mean")
    steps = "in place of --window, take the training episodes that ended within this many steps"
    add("--window-steps", type=within(whole_number, 1, 10**12), metavar="STEPS", help=steps)
    add = group.add_argument
    add("--success", action="store_true", help="score an episode by whether it ended in success, and not by its return")
    monitors = "a script's monitor files of training, or their folder, if it has others too, such as an evaluation's"
    add("--monitors", type=path_pattern, metavar="PATTERN", help=monitors)
    add("--continued", action="store_true", help="take monitor files that follow each other in a folder for one run")
    seeds = (
        "where the seed is in old runs' paths, such as '*_{seed}', or none (default: a number that is called a seed, "
        "as in mine-seed42, or that follows an env's or algorithm's name and counts from 0 or 1 without a gap)"
    )
    add("--seed-pattern", type=seed_pattern, action="append", default=[], metavar="PATTERN", help=seeds)
    add("--ignore", action="append", default=[], metavar="NAME", help="average runs that differ in this setting")
