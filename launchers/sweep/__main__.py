"""Run a launcher or an old script once for each combination of some flags' values.

python -m launchers.sweep run_atari --over env=atari-5 --over seed=0,1,2 --log-dir paper --sbatch '--time 4:00:00'
"""

import argparse
import contextlib
import os
import shlex
import sys
from pathlib import Path

from baselines_compat.checkpoints.folder_lock import FolderLock
from baselines_compat.parallel.exits import FAILED, Exit, together
from baselines_compat.parallel.world import World
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from launchers.cli import command
from launchers.cli.arguments import within
from launchers.presets.games import SETS
from launchers.presets.table import PRESETS
from launchers.sweep import edits, grid, local, sbatch, status
from launchers.sweep.checks.of_launcher import LauncherSweep
from launchers.sweep.checks.of_script import ScriptSweep
from launchers.sweep.placing import place
from launchers.sweep.queue import OWN_FOLDER
from launchers.sweep.request import Request
from launchers.sweep.run import OVERWRITES, Run, runs_in

_USAGE = "%(prog)s (LAUNCHER | SCRIPT.py | -m MODULE) --over NAME=V,... --log-dir FOLDER [FLAGS] [-- FLAGS]"
_EPILOG = f"""The launchers are {", ".join(PRESETS)}. Any other flag, and all that follows --, goes to every run. In a
script's flags, {{folder}} stands for a folder that is the run's own. --every-rank and --checkpoint-every may go before
a script. In --over, a switch is NAME=true,false, and a value with a comma needs double quotes. A flag with env or game
in its name also takes a set of games, alone or as in ALE/{{atari-57}}-v5: {", ".join(SETS)}. The sweep sets sbatch's
--array, --output and --error itself, and refuses its --chdir, --clusters, --wrap and --test-only."""


def make_parser() -> argparse.ArgumentParser:
    summary = __doc__.splitlines()[0]
    parser = argparse.ArgumentParser(
        "python -m launchers.sweep", _USAGE, summary, _EPILOG, add_help=False, allow_abbrev=False
    )
    add = parser.add_argument
    add("--help", action="help", help="show this help message and exit")
    over = f"a flag to vary, and its values; repeat it for a grid of up to {grid.MAX_RUNS:,} runs"
    add("--over", action="append", default=[], metavar="NAME=V,...", help=over)
    add("--log-dir", action="append", type=Path, metavar="FOLDER", help="each run gets a folder inside this one")
    array = "submit a SLURM array, with these flags for sbatch (default: the runs take turns here)"
    add("--sbatch", action="append", nargs="?", const="", metavar="'FLAGS'", help=array)
    at_once = "the most runs at a time (default: as many as the cores and the memory hold here, and all on SLURM)"
    add("--at-once", type=within(int, 1, grid.MAX_RUNS), metavar="N", help=at_once)
    add("--dry-run", action="store_true", help="check and list the runs, and start none")
    add("--status", action="store_true", help="show where every run in --log-dir stands, and start none")
    add("--cwd", type=Path, metavar="FOLDER", help="a script's working directory (default: each run has its own)")
    add("--no-check", action="store_true", help="pass each value as --NAME VALUE, and do not try the script's parser")
    add(OVERWRITES, action="store_true", help="let a script's runs overwrite each other's files")
    add("--accept-edits", action="store_true", help="go on, since the edits of your code change no run's result")
    return command.refusing(parser)


def _parse(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """The sweep's own flags, and what is to be run, with the flags that pass through."""
    parser = make_parser()
    end = words.index("--") if "--" in words else len(words)
    own = ["--help"] if words in ([], ["-h"]) else words[:end]
    # argparse would take the value in `--sbatch --ntasks=8` for a flag.
    for at in reversed(range(len(own) - 1)):
        if own[at] == "--sbatch" and own[at + 1].partition("=")[0] not in parser._option_string_actions:
            own[at : at + 2] = [f"--sbatch={own[at + 1]}"]
    args, others = parser.parse_known_args(own)
    if len(args.log_dir or []) != 1:
        parser.error("give --log-dir once. A script's own --log-dir goes after --")
    (args.log_dir,) = args.log_dir
    if not (args.status or (others and args.over)):
        parser.error("name a launcher or a script, and at least one --over")
    return args, others + words[end + 1 :]


def _subject(args: argparse.Namespace, words: list[str]) -> LauncherSweep | ScriptSweep:
    name = words[0].removeprefix("launchers.")
    if name in PRESETS:
        if args.cwd or args.no_check or args.allow_overwrites:
            raise UserError("--cwd, --no-check and --allow-overwrites are for scripts, and not for a launcher.")
        return LauncherSweep(PRESETS[name](), words[1:])
    runner_flags = ("-m", "--every-rank", "--spread", "--checkpoint-every", "--accept-losses")
    if not (os.path.exists(words[0]) or words[0].partition("=")[0] in runner_flags):
        raise UserError(f"{words[0]} is neither a script nor a launcher, which are {', '.join(PRESETS)}.")
    return ScriptSweep(words, args.cwd, checks=not args.no_check, overwrites=args.allow_overwrites)


def _show_status(log_dir: Path) -> None:
    if not (runs := runs_in(log_dir)):
        raise UserError(f"{log_dir} holds no sweep.")
    found = status.standings(runs, log_dir)
    print(f"{status.table(runs, found)}\n{status.counted(runs)} in {log_dir}: {status.tally(found)}.")


def _due(runs: list[Run], found: list[status.Standing]) -> list[Run]:
    """Failed runs come last, or they could keep the others out of a full queue."""
    due = [(run, standing) for run, standing in zip(runs, found, strict=True) if standing.is_due]
    return [run for run, _ in sorted(due, key=lambda pair: pair[1].state == "failed")]


def _list(runs: list[Run], found: list[status.Standing], ranks: int) -> None:
    for run, standing in zip(runs, found, strict=True):
        print(f"{standing.state:8}  {run.folder}\n          python {shlex.join(run.command(ranks))}")
    print(f"{status.counted(runs)}: {status.tally(found)}. {len(_due(runs, found))} would be started.")


def _take_turns(due: list[Run], slots: list[local.Slot]) -> None:
    print(f"Starting {len(due)} here: runs at a time {len(slots)}, cores per run {len(slots[0].cores)}.", flush=True)
    turns = local.Turns(due, slots)
    turns.take()
    if turns.signal:
        raise Exit("Stopped. The same command goes on.", 128 + turns.signal)
    if turns.failed:
        first = turns.failed[0].output
        raise Exit(f"{status.counted(turns.failed)} did not finish. See {first}. The same command goes on.", FAILED)


def _sweep(args: argparse.Namespace, words: list[str]) -> None:
    log_dir, combinations = args.log_dir, grid.combinations(args.over)
    request = None if args.sbatch is None else Request(" ".join(args.sbatch))
    if request and not args.dry_run:
        sbatch.check_possible(log_dir)
    subject = _subject(args, words)
    runs = place(subject.tasks(combinations), log_dir)
    ranks = request.settle_ranks(runs) if request else 1
    found = status.standings(runs, log_dir)
    if not args.accept_edits:
        edits.refuse(runs, found)
    run_bytes = subject.try_out(_due(runs, found), ranks)
    if args.dry_run:
        return _list(runs, found, ranks)
    files.check_writable(log_dir)
    with contextlib.ExitStack() as cleanup:
        # Two sweeps at once would each start the same runs, so the states count only under the lock.
        lock = FolderLock(log_dir / OWN_FOLDER, "--log-dir")
        cleanup.callback(lock.release)
        found = status.standings(runs, log_dir)
        due = _due(runs, found)
        for run in runs:
            run.save()
        if args.accept_edits:
            edits.accept(runs, found)
        edits.plan(runs, subject.loaded)
        print(f"{status.counted(runs)} in {log_dir}: {status.tally(found)}.", flush=True)
        if not due:
            print("There is nothing to start.")
        elif request:
            for line in sbatch.submit(due, log_dir, request, args.at_once):
                print(line, flush=True)
            print(f"To follow them: python -m launchers.sweep --status --log-dir {shlex.quote(str(log_dir))}")
        else:
            _take_turns(due, local.slots(len(runs), args.at_once, run_bytes))


def main(world: World) -> None:
    if world.size > 1:
        raise Exit("A sweep starts its runs itself, so start it without mpirun or srun.")
    args, words = _parse(sys.argv[1:])
    with together(world):
        if args.status:
            _show_status(args.log_dir)
        else:
            _sweep(args, words)


if __name__ == "__main__":
    command.run("sweep", main)
