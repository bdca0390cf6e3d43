"""What baselines' DDPG and HER share: training in epochs of cycles, and saving what `learn` returns."""

import dataclasses
from typing import Any

from baselines_compat.algorithms import ddpg
from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.replay import Replay
from baselines_compat.legacy.baselines import logger, variables
from baselines_compat.legacy.stable_baselines.base import BaseRLModel
from baselines_compat.legacy.stable_baselines.ddpg import DDPG
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.logs.logger import logkvs
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.trainer import Trainer


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class InEpochs(DDPG):
    """A cycle is a rollout of a vector env and a round of gradient steps. A step of all its envs counts as one."""

    MANY_ENVS = True

    nb_epoch_cycles: int

    @property
    def envs(self) -> Any:
        """The vector env, which these models are never without."""
        return self.env

    @property
    def trained(self) -> ddpg.DDPG:
        assert isinstance(self.learner, ddpg.DDPG)
        return self.learner

    def _trainer(self, call: LearnCall) -> Trainer:
        learner = self._configured_learner(call)
        assert isinstance(learner, ddpg.DDPG)
        learner.attach(self.envs, self._new_streams(call.world), self._replay(call))
        trainer = Trainer(learner, Collector(self.envs, call.world.rank * self.n_envs), self._progress(call))
        trainer.hooks.append(self._epochs(call, trainer))
        return trainer

    def _replay(self, call: LearnCall) -> Replay:
        raise NotImplementedError

    def _epochs(self, call: LearnCall, trainer: Trainer) -> "Epochs":
        raise NotImplementedError

    def _restart_episodes(self, trainer: Trainer) -> None:
        BaseRLModel._restart_episodes(self, trainer)

    def train(self, epochs: int) -> None:
        logger.get_dir()  # baselines logs to a folder even when none was asked for.
        self.learn(epochs * self.nb_epoch_cycles * self.nb_rollout_steps)


class Epochs(Hook):
    """Logs a row after each epoch, with the means over the ranks."""

    _STATE_KEYS = "_model _call"

    def __init__(self, model: InEpochs, call: LearnCall, trainer: Trainer) -> None:
        self._model = model
        self._call = call
        self._trainer = trainer

    def end_cycle(self, report: Report) -> None:
        raise NotImplementedError

    def end_epoch(self, epoch: int) -> None:
        """They count from 1."""
        raise NotImplementedError

    def on_iteration(self, report: Report) -> None:
        model = self._model
        model.num_timesteps = report.progress.steps
        cycles, rest = divmod(model.num_timesteps, model.nb_rollout_steps)
        if not rest:
            self.end_cycle(report)
            if cycles % model.nb_epoch_cycles == 0:
                self.end_epoch(cycles // model.nb_epoch_cycles)

    def log(self, own: Metrics) -> Metrics:
        means = self._call.world.mean(list(own.values())).tolist()
        row = dict(zip(own, means, strict=True))
        if self._call.world.rank == 0:
            logkvs(row)
            logger.get_current().dumpkvs()
        return row


class Trained:
    """The base of what `learn` returns."""

    _STATE_KEYS = "_model"
    initial_state = None

    def __init__(self, model: InEpochs) -> None:
        self._model = model
        variables.declare("ddpg", model)

    def save(self, save_path: variables.Path) -> None:
        variables.save(self._model, save_path)

    def load(self, load_path: variables.Path) -> None:
        variables.load(self._model, load_path, "ddpg")
