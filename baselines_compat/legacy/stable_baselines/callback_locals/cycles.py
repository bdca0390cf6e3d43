"""The variables of DDPG's loop."""

from collections import deque
from typing import Any

import numpy as np

from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.segment import Info, Step
from baselines_compat.legacy.stable_baselines.callback_locals.mapping import NotNow, known
from baselines_compat.legacy.stable_baselines.callback_locals.steps import StepView


class DDPGView(StepView):
    """The old lists whose names start with `epoch_` were never emptied, so they span the call of `learn`."""

    _STATE_KEYS = "_episode_ends _kept"
    CARRIED = (*StepView.CARRIED, "actor_loss", "critic_loss")
    _q_value: np.ndarray | None = None

    def __init__(self, call: Any, arguments: dict[str, Any]) -> None:
        super().__init__(call, arguments | {"rank": call.world.rank, "epoch": 0})
        self._episode_ends = [0]  # In steps.
        self._kept: dict[str, list] = {}

    def at_step(self, step: Step) -> None:
        super().at_step(step)
        self._q_value = None

    def at_rollout_end(self) -> None:
        self._q_value = self.q_value  # The critic is about to change.

    def before_update(self) -> None:
        if "epoch_actions" in self._kept:
            self._kept["epoch_actions"].append(self._now.step.decision.actions[0])
        if "epoch_qs" in self._kept:
            self._kept["epoch_qs"].append(self.q_value)

    def after_update(self, metrics: Metrics) -> None:
        if metrics:
            self._round = self._trainer.algorithm.latest_losses
            self._kept.get("epoch_actor_losses", []).extend(self._round.each("policy_loss"))
            self._kept.get("epoch_critic_losses", []).extend(self._round.each("qf_loss"))

    def after_episode(self, info: Info) -> None:
        super().after_episode(info)
        self._episode_ends.append(self._trainer.progress.steps)

    def _history(self, name: str) -> list:
        """These grow with every step, so they are kept only for a callback that has asked from the start."""
        if name not in self._kept and self._trainer is not None and self._trainer.progress.steps:
            raise NotNow("It is kept only on demand, so read it once in _on_training_start.")
        return self._kept.setdefault(name, [])

    epoch_actions = property(lambda self: self._history("epoch_actions"))
    epoch_qs = property(lambda self: self._history("epoch_qs"))
    epoch_actor_losses = property(lambda self: self._history("epoch_actor_losses"))
    epoch_critic_losses = property(lambda self: self._history("epoch_critic_losses"))

    def _count(self, name: str) -> Any:
        """They start from 0. A restored call has no latest step either, but has saved them."""
        if self._moment is None and self._trainer is not None and self._trainer.progress.steps:
            raise NotNow
        return 0 if self._moment is None else getattr(self._now, name)

    total_steps = step = property(lambda self: self._count("steps"))
    episodes = epoch_episodes = property(lambda self: self._count("ended"))
    episode_reward = property(lambda self: self._count("episode_reward"))

    @property
    def episode_step(self) -> int:
        return self.total_steps - self._episode_ends[self.episodes]

    @property
    def epoch_episode_rewards(self) -> list[float]:
        return self._call.locals["episode_rewards"][:-1]

    @property
    def epoch_episode_steps(self) -> list[int]:
        return np.diff(self._episode_ends).tolist()

    @property
    def episode_rewards_history(self) -> deque[float]:
        return deque(self.epoch_episode_rewards, maxlen=100)

    @property
    def q_value(self) -> np.ndarray:
        """The critic's value of the actor's action, before any noise."""
        if self._q_value is None:
            learner = known(self._moment and self._trainer.algorithm)
            observations = np.asarray(self._call.locals["obs"])[None]
            self._q_value = learner.values_of(learner.network.actor, observations)[None]
        return self._q_value

    @property
    def actor_loss(self) -> float:
        return known(self._now.round).each("policy_loss")[-1]

    @property
    def critic_loss(self) -> float:
        return known(self._now.round).each("qf_loss")[-1]

    @property
    def t_train(self) -> int:
        self._value("actor_loss")  # There is none before the first gradient step.
        return self._model.nb_train_steps - 1

    def _of_hook(self, name: str, before_start: Any) -> Any:
        return before_start if self._trainer is None else getattr(self._trainer.hooks[0], name)

    @property
    def eval_obs(self) -> np.ndarray | None:
        observations = self._of_hook("_eval_observations", None)
        return None if observations is None else observations[0]

    @property
    def eval_episode_rewards(self) -> list[float]:
        return self._of_hook("_eval_returns", [])[self._of_hook("_earlier_evals", 0) : -1]

    @property
    def eval_episode_rewards_history(self) -> deque[float]:
        return deque(self._of_hook("_eval_returns", [])[:-1], maxlen=100)
