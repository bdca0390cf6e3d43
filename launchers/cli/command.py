"""How a command starts and fails: one clear message for the whole job, and no rank left waiting."""

import argparse
import contextlib
import io
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from baselines_compat.parallel import failure, launch
from baselines_compat.parallel import world as worlds
from baselines_compat.parallel.exits import BAD_INPUT, FAILED, Exit, explain, together
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError


def refusing(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    """Make a parser's errors end the whole job with one message."""

    def refuse(message: str) -> NoReturn:
        raise Exit(f"{message}. See --help.")

    parser.error = refuse  # type: ignore[method-assign]
    return parser


def parse(parser: argparse.ArgumentParser, argv: Sequence[str] | None, world: World) -> argparse.Namespace:
    with contextlib.redirect_stdout(sys.stdout if world.rank == 0 else io.StringIO()):
        return refusing(parser).parse_args(argv)


def on_first_rank(world: World, work: Callable[[], Any]) -> Any:
    """Rank 0 does the work, and the others wait and get None. Its refusal ends them all."""
    with together(world):
        return work() if world.rank == 0 else None


def run(name: str, main: Callable[[World], None]) -> None:
    """Call `main` on this rank, and turn its failures into the job's exit."""
    try:
        world = worlds.current()
    except UserError as error:
        if launch.rank() == 0:
            print(f"{name}: {error}", file=sys.stderr, flush=True)
        else:
            time.sleep(2)  # The first exit ends the job, and rank 0 must speak before that.
        sys.exit(BAD_INPUT)
    try:
        main(world)
    except Exit as leaving:
        if world.rank == 0:
            print(f"{name}: {leaving}", file=sys.stderr, flush=True)
        world.any(False)  # Likewise.
        sys.exit(leaving.status)
    except Exception as error:
        where = name if world.size == 1 else f"{name}, rank {world.rank}"
        cause = explain(error) or f"unexpected error.\n{traceback.format_exc()}"
        print(f"{where}: {cause}", file=sys.stderr)
        failure.abort(FAILED)
