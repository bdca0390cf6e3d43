"""One job of a run: it opens the run folder, and puts a trainer together from the settings and the flags."""

import argparse
import contextlib

import torch

from baselines_compat.algorithms.gail import GAIL
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.checkpoints.rescue import FolderWatch
from baselines_compat.checkpoints.run_folder import RunFolder
from baselines_compat.checkpoints.store import Checkpoint, Checkpoints
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.streams import Streams
from baselines_compat.networks.base import Network
from baselines_compat.networks.device import choose_device
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import load_weights
from baselines_compat.parallel.cores import whole_cores
from baselines_compat.parallel.exits import Exit, together
from baselines_compat.parallel.world import World
from baselines_compat.training.console import Console
from baselines_compat.training.episodes import RecentEpisodes
from baselines_compat.training.normalization import ScaleRewards, TrackObservations
from baselines_compat.training.progress_log import ProgressLog
from baselines_compat.training.saving import KeepModels, RunCheckpointer, StopOnNaN, Weights
from baselines_compat.training.signals import Signals, Stopped
from baselines_compat.training.sweep_status import status_hooks
from baselines_compat.training.trainer import Trainer
from baselines_compat.training.users_module import SteadyUsersModule
from baselines_compat.vec import VecEnv
from launchers.cli.command import on_first_rank
from launchers.job import limits
from launchers.job.envs import make_envs
from launchers.job.flags import REPORT_STEPS
from launchers.job.opening import Opening
from launchers.job.settings import Settings
from launchers.job.workers import usual_workers
from launchers.recipes.rewards import reward_hooks


class Job:
    """All ranks call every method together. Whatever can be refused is refused before a folder is made."""

    def __init__(
        self, asked: Settings, args: argparse.Namespace, world: World, console: Console, cleanup: contextlib.ExitStack
    ) -> None:
        """The run folder is locked until `cleanup` is closed."""
        self._args = args
        self._world = world
        self._console = console
        with together(world):
            self._opening = Opening(asked, args, cleanup)
            if args.device != "auto":
                choose_device(args.device, world.local_rank)
        plan = world.broadcast(on_first_rank(world, lambda: self._opening.plan(world.size)))
        self._settings = plan.settings
        self._needs = plan.needs
        count = plan.settings.num_envs // world.size
        self._envs = range(world.rank * count, (world.rank + 1) * count)
        usual = usual_workers(count, whole_cores(world.core_share), plan.needs.step_seconds)
        self._workers = min(count, usual if args.workers is None else args.workers)
        with together(world):
            limits.check_memory(plan.settings, plan.needs, self._workers, world)
        path, owner = world.broadcast(on_first_rank(world, lambda: self._opening.make_folder(plan)))
        self.folder = RunFolder(path)
        self.folder.watch = FolderWatch(path, owner, "--log-dir")
        self._checkpoints = Checkpoints(self.folder.checkpoints, self._envs, world, "--log-dir")
        console.say(*plan.notes)

    def train(self, signals: Signals) -> None:
        """Train until the run is finished. Raises `Stopped`, after saving, if a signal comes first."""
        console, path = self._console, self.folder.path
        checkpoint = self._load_checkpoint()
        with together(self._world):
            if self._world.rank == 0:
                console.say(*self.folder.restore_logs(checkpoint.logs if checkpoint else {}))
        steps = checkpoint.snapshot.steps if checkpoint else 0
        if steps >= self._settings.last_step and self._world.any(self.folder.has_all_results()):
            on_first_rank(self._world, lambda: self.folder.move_stop(self._settings.stop_at))
            limit = "--stop-at" if steps < self._settings.num_timesteps else "--num-timesteps"
            return console.say(f"The run in {path} is already finished, at {steps:,} steps. Raise {limit} to go on.")
        on_first_rank(self._world, self._describe)
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(console.end_bar)
            with together(self._world):
                makers = self._settings.env_makers(self._envs, self.folder.monitor)
                env = cleanup.enter_context(make_envs(makers, self._workers, self._args.env_timeout))
            trainer = self._make_trainer(env)
            checkpointer = self._add_hooks(trainer, signals, cleanup)
            if checkpoint:
                lost = checkpointer.resume(checkpoint)
                checkpointer.check_losses(self._args.accept_losses)
                console.say(f"Resuming from the checkpoint at {checkpoint.snapshot.steps:,} steps.")
                if lost:
                    console.say(f"Envs {lost} could not be restored exactly, and start new episodes.")
            del checkpoint
            try:
                trainer.run()
            except Stopped as stopped:
                console.say(
                    f"Stopped by {stopped.cause.name}, and saved at {trainer.progress.steps:,} steps in {path}."
                )
                raise
            console.say(f"Finished at {trainer.progress.steps:,} steps. The model is {self.folder.model}.")

    def _describe(self) -> None:
        chosen = self._settings
        self.folder.describe(chosen.flat())
        if chosen.start is not None:  # A resume then does without the user's file.
            chosen.start.save(self.folder.initial_model, chosen.algorithm.saved_as, chosen.flat())

    def _load_checkpoint(self) -> Checkpoint | None:
        checkpoint, warnings = self._checkpoints.load()
        self._console.say(*warnings)
        if checkpoint is None and self._world.any(self.folder.has_trained()):
            raise Exit(f"{self.folder.path} holds a run, but no checkpoint to continue from. Use a new --log-dir.")
        if checkpoint is None and self._opening.found_run:
            self._console.say(
                f"The run in {self.folder.path} ended before its first step, and starts from the beginning."
            )
        return checkpoint

    def _make_trainer(self, env: VecEnv) -> Trainer:
        chosen, world = self._settings, self._world
        network = self._make_network(env)
        config = chosen.config if chosen.recipe is None else chosen.recipe.scheduled(chosen.config)
        algorithm = chosen.algorithm(network, config, world)
        algorithm.attach(env, Streams(chosen.seed, self._envs))
        if chosen.start is not None and isinstance(algorithm, GAIL):
            algorithm.discriminator.take_from(dict(chosen.start.model.spare))
        threads = network.threads(world.core_share)
        torch.set_num_threads(threads)
        self._console.say(
            f"{chosen.algo} on {chosen.env}: ranks {world.size}, envs {chosen.num_envs}, "
            f"workers per rank {self._workers}, threads per rank {threads}, device {network.device.type}, "
            f"folder {self.folder.path}"
        )
        progress = Progress(chosen.num_timesteps, stride=chosen.num_envs, stop=chosen.stop_at)
        return Trainer(algorithm, Collector(env, self._envs.start), progress)

    def _make_network(self, env: VecEnv) -> Network:
        torch.manual_seed(self._settings.seed)  # A user's extractor draws its first weights as it is made.
        network = build(env.observation_space, env.action_space, self._settings.architecture(env.observation_space))
        if self._settings.start is not None:
            load_weights(network, self._settings.start.model.weights)
        elif self._world.rank == 0:
            network.initialize(self._settings.seed)
        network.place(choose_device(self._args.device, self._world.local_rank, network.is_small))
        network.broadcast_weights(self._world)
        return network

    def _add_hooks(self, trainer: Trainer, signals: Signals, cleanup: contextlib.ExitStack) -> RunCheckpointer:
        chosen, args, algorithm = self._settings, self._args, trainer.algorithm
        network = algorithm.network

        def model(weights: Weights) -> ModelFile:
            described = (network.observation_space, network.action_space, network.architecture)
            spare = algorithm.discriminator.stored() if isinstance(algorithm, GAIL) else {}
            return ModelFile(algorithm.saved_as, *described, weights, chosen.flat(), spare)

        episodes = RecentEpisodes(chosen.env_ids, chosen.preset.averaged)
        report_every = args.report_every or (1 if algorithm.long_iterations else REPORT_STEPS)
        log = ProgressLog(trainer, self.folder, episodes, self._console, report_every, args.tensorboard)
        cleanup.callback(log.close)
        intervals = (args.checkpoint_every, self._needs.steps_between_checkpoints)
        checkpointer = RunCheckpointer(trainer, self.folder, self._checkpoints, log, model, signals, *intervals)

        trainer.hooks += [StopOnNaN(), TrackObservations(network, self._world), log, *status_hooks()]
        if chosen.recipe is not None:
            trainer.hooks += reward_hooks(chosen.recipe, trainer)
        elif chosen.preset.scales_rewards(chosen.options) and not chosen.off_policy:
            trainer.hooks.append(ScaleRewards(len(self._envs), chosen.config.gamma, self._world))
        if args.save_every:
            trainer.hooks.append(KeepModels(trainer, self.folder, model, args.save_every))
        if chosen.evaluation:
            from launchers.job.evaluation.hook import Evaluate  # Other runs need not wait for these to load.
            from launchers.job.evaluation.player import RunsPlayer

            is_built_in = all(trainer.collector.env.env_method("is_independent"))
            player = RunsPlayer(chosen, network, is_built_in, args.env_timeout, signals)
            trainer.hooks.append(
                Evaluate(trainer, player, chosen.evaluation, self.folder, model, log, self._console, checkpointer)
            )
        trainer.hooks.append(checkpointer)
        if callable(network.architecture.extractor):
            trainer.hooks.append(SteadyUsersModule(trainer, chosen.seed))
        return checkpointer
