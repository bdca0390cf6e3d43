"""GAIL."""

import dataclasses
import itertools
import math
from collections import deque
from typing import Any

import numpy as np

from baselines_compat.algorithms import gail
from baselines_compat.algorithms.base import Algorithm, Metrics
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.experience.demonstrations import Batch
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Segment, Step
from baselines_compat.legacy.common.console import fmt_row
from baselines_compat.legacy.common.expert_data import ExpertDataset, require_count
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.pretraining import require_dataset
from baselines_compat.legacy.stable_baselines.rollout_hook import RolloutHook
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.legacy.stable_baselines.trpo import TRPO
from baselines_compat.logs import logger
from baselines_compat.networks.base import Network
from baselines_compat.networks.discriminator import Discriminator
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.trainer import Trainer

_LOSSES = {
    **{name: name for name in ("generator_loss", "expert_loss")},
    "entropy": "discriminator_entropy",
    **{name: name for name in ("entropy_loss", "generator_acc", "expert_acc")},
}


@dataclasses.dataclass(eq=False, repr=False, init=False)
class GAIL(TRPO):
    """Generative Adversarial Imitation Learning (Ho and Ermon, 2016).

    An iteration is `g_step` rollouts, and only the last counts towards `total_timesteps`, as it always did.

    The keywords are TRPO's. `reward_giver` is the discriminator.
    """

    ALGORITHM = "GAIL"
    _STATE_KEYS = "reward_giver expert_dataset"
    READ_AT_SETUP = (*TRPO.READ_AT_SETUP, "hidden_size_adversary")
    READ_AT_START = (*TRPO.READ_AT_START, "g_step")
    using_gail = True

    expert_dataset: ExpertDataset | None = None
    hidden_size_adversary: int = 100
    adversary_entcoeff: float = 1e-3
    g_step: int = 3
    d_step: int = 1
    d_stepsize: float = 3e-4

    def __init__(
        self,
        policy: Policy,
        env: AnyEnv | None,
        expert_dataset: ExpertDataset | None = None,
        hidden_size_adversary: int = 100,
        adversary_entcoeff: float = 1e-3,
        g_step: int = 3,
        d_step: int = 1,
        d_stepsize: float = 3e-4,
        verbose: int = 0,
        _init_setup_model: bool = True,
        **kwargs: Any,
    ) -> None:
        self.expert_dataset = expert_dataset
        self.hidden_size_adversary = hidden_size_adversary
        self.adversary_entcoeff = adversary_entcoeff
        self.g_step = g_step
        self.d_step = d_step
        self.d_stepsize = d_stepsize
        super().__init__(policy, env, verbose=verbose, _init_setup_model=_init_setup_model, **kwargs)

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        require_count(self.hidden_size_adversary, "hidden_size_adversary")
        self.reward_giver = Discriminator(self.observation_space, self.action_space, self.hidden_size_adversary)
        # A stream of its own leaves the policy's draws as they are in TRPO.
        self.reward_giver.initialize(int(self._stream.spawn(1)[0].integers(2**31)))
        self.reward_giver.take_from(spare)
        super()._adopt(network, spare)

    def _old_views(self, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return super()._old_views(weights) | self.reward_giver.old_views()

    def _as_file(self) -> ModelFile:
        file = super()._as_file()
        file.spare = file.spare | self.reward_giver.stored()
        if type(self.expert_dataset) is ExpertDataset:
            file.settings["expert_dataset"] = self.expert_dataset.stored()
        elif self.expert_dataset is not None:
            kind = type(self.expert_dataset).__name__
            say_once(f"A file holds no code, so it lacks the {kind}. Pass expert_dataset to load() to train on.")
        return file

    def _take_settings(self, stored: dict[str, Any]) -> None:
        super()._take_settings(stored)
        if stored.get("expert_dataset") is not None:
            self.expert_dataset = ExpertDataset.from_stored(stored["expert_dataset"])

    def _prepare(self, call: LearnCall) -> None:
        if self.expert_dataset is None:
            raise FailedCheck("GAIL has no expert to learn from. Pass expert_dataset to GAIL() or to GAIL.load().")
        require_count(self.g_step, "g_step")
        call.locals["g_step"] = self.g_step
        self._open_dataset()

    def _open_dataset(self) -> None:
        require_dataset(self.expert_dataset, "init_dataloader", "get_next_batch")
        assert self.expert_dataset is not None
        self.expert_dataset.init_dataloader(self._discriminator_batch())

    def _discriminator_batch(self) -> int:
        require_count(self.d_step, "d_step")
        if self.d_step > self.timesteps_per_batch:
            raise UserError(f"d_step={self.d_step} is more than timesteps_per_batch={self.timesteps_per_batch}.")
        return self.timesteps_per_batch // self.d_step

    def sample(self, stream: np.random.Generator, size: int) -> Batch:
        """The dataset's next batch. A script may have its own class for it, or replace it at any time."""
        if getattr(self.expert_dataset, "dataloader", True) is None:
            self._open_dataset()
        assert self.expert_dataset is not None
        return self.expert_dataset.get_next_batch()

    def _config(self, call: LearnCall) -> gail.GAILConfig:
        self._discriminator_batch()
        own = self._same_named("adversary_entcoeff d_step d_stepsize")
        return gail.GAILConfig(**vars(super()._config(call)), **own, g_step=call.locals["g_step"])

    def _configured_learner(self, call: LearnCall) -> Algorithm:
        self.learner = self.learner or gail.GAIL(self.network, self._config(call), call.world, self.reward_giver, self)
        return super()._configured_learner(call)

    def _progress(self, call: LearnCall) -> Progress:
        progress = super()._progress(call)
        batch = self.timesteps_per_batch * progress.stride
        return dataclasses.replace(progress, total=math.ceil(progress.total / batch) * batch * call.locals["g_step"])

    def _hook(self, call: LearnCall, trainer: Trainer) -> Hook:
        return ImitationHook(self, call, trainer)

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        if update % call.locals["g_step"] == 0:
            losses = {old: metrics[name] for old, name in _LOSSES.items()}
            call.chart(losses, "discriminator/")
            if self.verbose >= 1 and call.world.rank == 0:
                logger.log(fmt_row(13, list(losses)))
                logger.log(fmt_row(13, list(losses.values())))
            super()._report(call, update, metrics)

    def _episode_means(self, call: LearnCall) -> Metrics:
        """`EpRewMean` is in the discriminator's rewards."""
        imitated = {"EpRewMean": float(np.mean(call.locals["reward_buffer"]))} if call.locals["reward_buffer"] else {}
        return call.means("EpTrueRewMean", "EpLenMean") | imitated


class ImitationHook(RolloutHook):
    _STATE_KEYS = "_return"
    _model: GAIL

    def on_start(self) -> None:
        self._call.locals["reward_buffer"] = deque(maxlen=100)
        self._return = 0.0  # That of the episode under way, in the discriminator's rewards.
        super().on_start()

    @property
    def _counts(self) -> bool:
        """Whether this rollout is an iteration's last, whose steps and episodes alone are counted."""
        return self._update % self._call.locals["g_step"] == 0

    def on_step(self, step: Step) -> None:
        if not self._counts:
            self._model.num_timesteps -= self._progress.stride
        super().on_step(step)

    def on_segment(self, segment: Segment) -> None:
        if self._counts:
            return super().on_segment(segment)
        self._count_episodes(segment)
        self._call.end_rollout()
        self._model._follow_changes(self._call)

    def on_iteration(self, report: Report) -> None:
        learner = self._model.learner
        assert isinstance(learner, gail.GAIL)
        ends = np.flatnonzero(report.segment.dones) + 1
        returns = [float(part.sum()) for part in np.split(learner.rewards, ends)]
        returns[0] += self._return
        self._return = returns.pop()
        if self._counts:
            self._call.locals["reward_buffer"].extend(itertools.chain(*self._call.world.allgather(returns)))
        super().on_iteration(report)
