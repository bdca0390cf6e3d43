"""The variables of the off-policy loops. They stand as they did at the latest step, until the next one."""

import math
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.algorithms.base import Metrics
from baselines_compat.algorithms.config import value_at
from baselines_compat.experience.segment import Info, Step
from baselines_compat.legacy.stable_baselines.callback_locals.mapping import NotNow, View, known


class Moment(NamedTuple):
    """What the old loop knew as it called back."""

    step: Step
    steps: int  # Those before this one.
    ended: int  # The episodes that have ended.
    episode_reward: float
    remembered: tuple | None  # The step before, as it went into the buffer.
    round: Any  # What is kept of the latest gradient steps.


class StepView(View):
    _STATE_KEYS = ""
    CARRIED: tuple[str, ...] = ("obs_", "new_obs_", "reward_", "maybe_ep_info")
    _moment: tuple | None = None
    _round: Any = None

    def at_step(self, step: Step) -> None:
        trainer = self._trainer
        returns, remembered = trainer.hooks[0].returns, trainer.algorithm.replay.remembered
        self._moment = (step, trainer.progress.steps, len(returns) - 1, returns[-1], remembered, self._round)

    def after_episode(self, info: Info) -> None:
        self._call.locals["maybe_is_success"] = info.get("is_success")

    def state_dict(self) -> dict[str, Any]:
        """The next step shows what has happened since the latest one."""
        shown = self._moment
        if shown is not None and not self._is_over:
            self.at_step(shown[0])
        try:
            return super().state_dict()
        finally:
            self._moment = shown

    @property
    def _now(self) -> Moment:
        return Moment(*known(self._moment))

    @property
    def _ended(self) -> int:
        """The old loops counted them after a step's callback."""
        return known(self._now.ended if self._now.steps else None)

    @property
    def num_episodes(self) -> int:
        return self._ended

    @property
    def mean_reward(self) -> float:
        returns = self._call.locals["episode_rewards"][max(self._ended - 100, 0) : self._ended]
        return round(float(np.mean(returns)), 1) if returns else -math.inf

    mean_100ep_reward = mean_reward

    @property
    def maybe_ep_info(self) -> Info | None:
        return known(self._now.remembered)[3].get("episode")

    @property
    def obs(self) -> np.ndarray:
        return known(self._trainer).collector.observations[0]

    @property
    def obs_(self) -> np.ndarray:
        """Under `VecNormalize`, the old loops had already moved it on to the next observation."""
        return known(self._now.remembered)[self._trainer.algorithm.replay._normalizer is not None]

    @property
    def new_obs_(self) -> np.ndarray:
        return known(self._now.remembered)[1]

    @property
    def reward_(self) -> float:
        return known(self._now.remembered)[2]


class DQNView(StepView):
    _STATE_KEYS = ""
    CARRIED = (*StepView.CARRIED, *"obses_t actions rewards obses_tp1 dones weights batch_idxes td_errors".split())

    def after_update(self, metrics: Metrics) -> None:
        if "td_loss" in metrics:
            learner = self._trainer.algorithm
            self._round = (learner.replay.sampled, learner.td_errors.clone())

    @property
    def num_episodes(self) -> int:
        """DQN counted the one under way too."""
        return self._ended + 1

    @property
    def reset(self) -> bool:
        return known(self._moment and False)  # The old loop cleared it before each step of the env.

    @property
    def kwargs(self) -> dict[str, Any]:
        """What the old loop passed to `act` for parameter noise."""
        threshold = self.update_param_noise_threshold
        starts = self._trainer.collector.segment.starts[0].item()
        given = {"reset": starts, "update_param_noise_threshold": threshold, "update_param_noise_scale": True}
        return given if self._model.param_noise else {}

    @property
    def env_action(self) -> int:
        return self._now.step.decision.env_actions[0]

    @property
    def can_sample(self) -> bool:
        return known(self._moment and self._model.replay_buffer).can_sample(self._model.batch_size)

    @property
    def update_eps(self) -> float:
        epsilon = self._now.step.decision.extras["epsilon"]
        return 0.0 if self._model.param_noise else epsilon

    @property
    def update_param_noise_threshold(self) -> float:
        epsilon = self._now.step.decision.extras["epsilon"]
        return -math.log(1 - epsilon + epsilon / self._model.network.actions) if self._model.param_noise else 0.0

    def _sampled(self, field: int) -> np.ndarray:
        return known(self._now.round)[0].transitions[field]

    obses_t = property(lambda self: self._sampled(0))
    actions = property(lambda self: self._sampled(1))
    rewards = property(lambda self: self._sampled(2))
    obses_tp1 = property(lambda self: self._sampled(3))
    dones = property(lambda self: self._sampled(4))

    @property
    def weights(self) -> np.ndarray:
        weights = known(self._now.round)[0].weights
        return np.ones_like(self.rewards) if weights is None else weights

    @property
    def batch_idxes(self) -> np.ndarray | None:
        return known(self._now.round)[0].slots

    @property
    def td_errors(self) -> np.ndarray:
        return known(self._now.round)[1].cpu().numpy()

    @property
    def new_priorities(self) -> np.ndarray:
        known(self._value("batch_idxes"))
        return np.abs(self._value("td_errors")) + self._model.prioritized_replay_eps


class TwinnedView(StepView):
    """SAC and TD3."""

    _STATE_KEYS = ""
    CARRIED = (*StepView.CARRIED, "mb_infos_vals", "frac")

    def after_update(self, metrics: Metrics) -> None:
        if metrics:
            self._round = (self._trainer.algorithm.latest_losses, self._trainer.progress.steps - 1)

    @property
    def n_updates(self) -> int:
        """The dict has it once there has been one."""
        return 0

    @property
    def current_lr(self) -> float:
        """Likewise."""
        return value_at(self._model.learning_rate, 1.0)

    @property
    def frac(self) -> float:
        return 1 - known(self._now.round)[1] / self._call.total

    @property
    def mb_infos_vals(self) -> list[tuple]:
        """A row for each gradient step of the latest round, in the order of the model's `infos_names`."""
        losses = known(self._now.round)[0]
        return list(zip(*map(losses.each, self._model.infos_names), strict=True))

    @property
    def grad_step(self) -> int:
        return len(self._value("mb_infos_vals")) - 1

    @property
    def infos_values(self) -> np.ndarray | list:
        try:
            return np.mean(self._value("mb_infos_vals"), axis=0)
        except NotNow:
            return []
