"""A training command from start to exit. Bad input is refused before torch is loaded."""

import shlex
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from baselines_compat.parallel.world import World
from launchers import command
from launchers.job import requeue, settings
from launchers.job.console import Console
from launchers.job.opening import open_run
from launchers.job.preset import Preset
from launchers.job.signals import Signals, Stopped


def main(preset: Preset, argv: Sequence[str] | None = None) -> None:
    signals = Signals()
    command.run(preset.name, lambda world: _run(preset, argv, signals, world))


def _run(preset: Preset, argv: Sequence[str] | None, signals: Signals, world: World) -> None:
    args = command.parse(settings.build_parser(preset), argv, world)
    requeue.apply_array_task(args)
    console = Console(speaks=world.rank == 0)
    with command.together(world):
        asked = settings.from_arguments(preset, args)

    from baselines_compat.agents.device import choose_device
    from launchers.job.train import train

    with command.together(world):
        device = choose_device(args.device, world.local_rank)
    opened = None
    with command.together(world):
        if world.rank == 0:
            _claim, opened = open_run(asked, args, world.size)
    opening = world.broadcast(opened)
    assert opening is not None
    console.say(*opening.notes)
    if opening.checkpoint and opening.checkpoint["timesteps"] >= asked.num_timesteps:
        steps = opening.checkpoint["timesteps"]
        console.say(
            f"The run in {opening.path} is already finished, at {steps:,} steps. Raise --num-timesteps to go on."
        )
    else:
        try:
            train(preset, opening, args, device, world, signals, console)
        except Stopped as stopped:
            return _leave(stopped, opening.path, world, console)
    if getattr(args, "play", False) and world.rank == 0:
        from launchers.evaluation.watch import watch

        signals.release()
        watch(opening.path)


def _leave(stopped: Stopped, path: Path, world: World, console: Console) -> None:
    if stopped.cause != signal.SIGUSR1:
        console.say(f"To continue, run the same command with --log-dir {shlex.quote(str(path))}")
        world.any(False)  # The first exit ends the job, and rank 0 must speak before that.
        sys.exit(128 + stopped.cause)
    if world.rank == 0:
        console.say(requeue.request())
