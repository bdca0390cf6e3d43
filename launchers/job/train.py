"""From an opened run to its end."""

import argparse
import contextlib
import functools

import torch

from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.parallel.cores import whole_cores
from baselines_compat.parallel.world import World
from launchers.command import together
from launchers.job import limits
from launchers.job.console import Console
from launchers.job.envs import make_envs
from launchers.job.folder import RunFolder
from launchers.job.job import Job
from launchers.job.learner import Learner
from launchers.job.opening import Opening
from launchers.job.preset import Preset
from launchers.job.signals import Signals, Stopped


def learn(job: Job, learner: Learner, signals: Signals, world: World) -> None:
    in_rollout = functools.partial(signals.leave_if_urgent, world)
    in_update = functools.partial(signals.vote_if_urgent, world)
    while not job.finished:
        rollout = learner.collect(in_rollout)
        in_update()
        losses = learner.update(rollout, job.progress, in_update)
        job.record(rollout, losses)
        if not job.finished:
            signals.vote(world)
        if job.checkpoint_due():
            job.save()


def train(
    preset: Preset,
    opening: Opening,
    args: argparse.Namespace,
    device: torch.device,
    world: World,
    signals: Signals,
    console: Console,
) -> None:
    """Train until the run is finished. Raises `Stopped`, after saving, if a signal comes first."""
    settings, folder, checkpoint = opening.settings, RunFolder(opening.path), opening.checkpoint
    count = settings.num_envs // world.size
    share = range(world.rank * count, (world.rank + 1) * count)
    workers = min(count, whole_cores(world.core_share) if args.workers is None else args.workers)
    with together(world):
        limits.check_memory(preset, settings, count * world.local_size, workers * world.local_size)
    with together(world):
        if world.rank == 0:
            folder.describe(settings.flat())
            console.say(*folder.cut_logs(checkpoint["logs"] if checkpoint else {}))
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(console.end_bar)
        with together(world):
            env = cleanup.enter_context(make_envs(preset, settings, folder, share, workers, args.env_timeout))
            architecture = preset.architecture(settings.options, env.observation_space)
            policy = ActorCritic(env.observation_space, env.action_space, architecture).initialize(settings.seed)
        learner = Learner(preset, settings, env, share, world, policy.place(device))
        console.say(
            f"{settings.env}: ranks {world.size}, envs {settings.num_envs}, workers per rank {workers}, "
            f"threads per rank {learner.threads}, device {device.type}, folder {folder.path}"
        )
        if checkpoint:
            console.say(f"Resuming from the checkpoint at {checkpoint['timesteps']:,} steps.")
        if lost := [index for part in world.gather(learner.begin(checkpoint)) for index in part]:
            console.say(f"Envs {lost} could not be restored exactly, and start new episodes.")
        job = Job(learner, folder, checkpoint, args, world, console)
        cleanup.callback(job.close)
        opening.checkpoint = None  # Frees it.
        if checkpoint is None:
            job.save()
        del checkpoint
        try:
            learn(job, learner, signals, world)
        except Stopped as stopped:
            job.save()
            console.say(f"Stopped by {stopped.cause.name}, and saved at {job.timesteps:,} steps in {folder.path}.")
            raise
        console.say(f"Finished at {job.timesteps:,} steps. The model is {folder.model}.")
