"""A training command from start to exit."""

import os
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from baselines_compat.parallel import failure, timeouts
from baselines_compat.parallel.exits import together
from baselines_compat.parallel.world import World
from baselines_compat.training import requeue
from baselines_compat.training.console import Console
from baselines_compat.training.signals import Signals, Stopped
from launchers.cli import command
from launchers.cli.loading import load_torch
from launchers.job import flags, settings
from launchers.presets.base import Preset


def main(preset: Preset, argv: Sequence[str] | None = None) -> None:
    _rest_idle_threads()
    signals = Signals()
    with ExitStack() as cleanup:
        command.run(preset.name, lambda world: _run(preset, argv, signals, world, cleanup))


def _rest_idle_threads() -> None:
    """torch's threads would spin for milliseconds after acting, on the cores that the envs' workers need then.

    OpenMP reads this as torch loads.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "5000")


def _run(preset: Preset, argv: Sequence[str] | None, signals: Signals, world: World, cleanup: ExitStack) -> None:
    args = flags.parse(preset, argv, world)
    requeue.apply_array_task(args)
    console = Console(speaks=world.rank == 0)
    timeouts.choose(args.env_timeout, "--env-timeout")
    try:
        with signals.hangs.watching(failure.abort):
            with together(world):
                asked = settings.from_arguments(preset, args)
                asked.config.check()
            load_torch()  # Only now, so that a mistake need not wait for it.
            from launchers.job.job import Job

            job = Job(asked, args, world, console, cleanup)
            job.train(signals)
    except Stopped as stopped:
        if stopped.cause == signal.SIGUSR1:
            if world.rank == 0:
                console.say(requeue.request("To continue, run the same command with that folder as --log-dir."))
            return
        console.say(f"To continue, run the same command with --log-dir {shlex.quote(str(job.folder.path))}")
        # The first exit ends the job, and rank 0 must speak before that.
        world.any(False)
        sys.exit(128 + stopped.cause)
    if getattr(args, "play", False) and world.rank == 0:
        from launchers.evaluate.watch import watch

        signals.release()
        watch(job.folder.path, args)
