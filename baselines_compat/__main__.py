"""Run an old script, with more put back than plain `python` gets.

The old names win over an installed gym, numpy has its removed aliases, and harmless uses of TensorFlow pass.
With the tensorflow extra, the script gets all of TensorFlow 1.
"""

import argparse
import contextlib
import importlib.util
import math
import os
import runpy
import sys
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from baselines_compat.legacy.notebooks import running as notebooks
from baselines_compat.legacy.notebooks.reading import code_cells
from baselines_compat.legacy.resume.folder import CHECKPOINT_SECONDS
from baselines_compat.legacy.runner import activate
from baselines_compat.parallel import failure, launch
from baselines_compat.parallel.exits import BAD_INPUT, FAILED, INTERRUPTED, STOPPED, Exit, limit_parting
from baselines_compat.support.errors import UserError
from baselines_compat.training.signals import Signals
from baselines_compat.vec import inheritance, spread

if TYPE_CHECKING:
    from baselines_compat.legacy.resume.session import Session


def _seconds(text: str) -> float:
    if not 0 <= (seconds := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number of seconds from 0 up")
    return seconds


def make_parser() -> argparse.ArgumentParser:
    usage = "%(prog)s [OPTIONS] (SCRIPT.py | NOTEBOOK.ipynb | -m PACKAGE.MODULE) [ARGS]"
    parser = argparse.ArgumentParser("python -m baselines_compat", usage, __doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--checkpoint-dir", type=Path, metavar="FOLDER", help="checkpoint the training there, and go on from there")
    add(
        "--checkpoint-every",
        type=_seconds,
        metavar="SECONDS",
        help=f"seconds between checkpoints (default: {CHECKPOINT_SECONDS})",
    )
    add("--accept-losses", action="store_true", help="resume even without state that could not be saved")
    add("--spread", action="store_true", help="run the script on rank 0 only, and its envs' workers on all ranks")
    add("-m", dest="is_module", action="store_true", help="run a module, as python -m does")
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    """Our options end at the script's name. All that follows it is the script's, whatever it looks like."""
    parser = make_parser()
    takes_value = ("--checkpoint-dir", "--checkpoint-every")
    names = (at for at, word in enumerate(arguments) if not word.startswith("-"))
    first = next((at for at in names if at == 0 or arguments[at - 1] not in takes_value), len(arguments))
    args = parser.parse_args(arguments[:first])
    args.command = arguments[first:]
    if not args.command:
        parser.error("name the script to run")
    if args.checkpoint_every is not None and args.checkpoint_dir is None:
        parser.error("--checkpoint-every needs --checkpoint-dir")
    if args.accept_losses and args.checkpoint_dir is None:
        parser.error("--accept-losses needs --checkpoint-dir")
    if not (args.is_module or os.path.exists(args.command[0])):
        sys.exit(f"baselines_compat: there is no script {args.command[0]!r}.")
    try:
        args.cells = None if args.is_module else code_cells(Path(args.command[0]))
    except (UserError, OSError) as error:
        sys.exit(f"baselines_compat: {error}")
    return args


def _source(name: str, is_module: bool) -> bytes:
    """The script's text, where it is one file."""
    spec = importlib.util.find_spec(name) if is_module else None
    path = Path((spec and spec.origin) or name)
    return path.read_bytes() if path.is_file() else b""


def _run_script(args: argparse.Namespace, notebook: notebooks.Notebook | None) -> None:
    if args.is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
        if notebook:
            notebook.run()
        else:
            runpy.run_path(sys.argv[0], run_name="__main__")


def _open_session(args: argparse.Namespace, notebook: notebooks.Notebook | None, signals: Signals) -> "Session":
    from baselines_compat.legacy.resume.loops import rewriting
    from baselines_compat.legacy.resume.loops.watch import Watch
    from baselines_compat.legacy.resume.session import Options, Session

    rewriting.install()
    name, *arguments = args.command
    # The script may move to another folder.
    command = [os.path.basename(name), *arguments]
    options = Options(args.checkpoint_dir, args.checkpoint_every, args.accept_losses)
    options.code = "" if args.is_module else os.path.dirname(os.path.realpath(name))
    source = notebook.text.encode() if notebook else _source(name, args.is_module)
    session = Session(options, command, source, signals)
    Watch(session)
    return session


def main(arguments: list[str]) -> None:
    args = _parse(arguments)
    if args.cells:
        sys.excepthook = notebooks.print_error
    activate()
    inheritance.on_start.append(activate)
    # USR1 may come while the ranks are still starting.
    signals = None if args.checkpoint_dir is None else Signals(urgent=False)
    try:
        if args.spread:
            spread.begin()
        sys.argv = list(args.command)
        notebook = notebooks.Notebook(args.command[0], args.cells) if args.cells else None
        session = None if signals is None else _open_session(args, notebook, signals)
    except (UserError, Exit) as error:
        if launch.rank() == 0:
            print(f"baselines_compat: {error}", file=sys.stderr, flush=True)
        else:
            time.sleep(2)  # The first exit ends the job, and rank 0 must speak before that.
        sys.exit(BAD_INPUT)
    try:
        with session.running() if session else contextlib.nullcontext():
            _run_script(args, notebook)
    except KeyboardInterrupt:
        if not launch.has_peers():
            raise
        # As an uncaught error, it would end the other ranks while they save.
        traceback.print_exc()
        limit_parting()
        sys.exit(INTERRUPTED)
    except SystemExit as leaving:
        if leaving.code in STOPPED and launch.has_peers():
            limit_parting()
        elif code := leaving.code:
            failure.end_other_ranks(f"exited with {code!r}", code if isinstance(code, int) else FAILED)
        raise
    finally:
        spread.note_learning()


if __name__ == "__main__":
    if _parse(sys.argv[1:]).checkpoint_dir:
        from baselines_compat.legacy.resume.readings import hashes

        hashes.fix()
    main(sys.argv[1:])
