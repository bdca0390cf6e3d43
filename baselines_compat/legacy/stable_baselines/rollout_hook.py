"""The hook through which an actor-critic's `learn` calls back and logs."""

from typing import Any, Protocol

import numpy as np

from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.segment import Info, Segment, Step
from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.stopping import Stop
from baselines_compat.training.trainer import Trainer


class Model(Protocol):
    """What the hook needs of its model."""

    MANY_ENVS: bool
    env: Any
    num_timesteps: int
    _unfinished: np.ndarray

    def _follow_env(self, trainer: Trainer) -> None: ...

    def _follow_changes(self, call: LearnCall) -> None: ...

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None: ...


class RolloutHook(Hook):
    _STATE_KEYS = "_model _call _progress _updates _update"

    def __init__(self, model: Model, call: LearnCall, trainer: Trainer) -> None:
        self._model = model
        self._call = call
        self._trainer = trainer
        progress = self._progress = trainer.progress
        self._updates = -(-progress.total // (trainer.algorithm.steps_per_iteration * progress.stride))
        self._update = 0

    def on_start(self) -> None:
        self._begin_rollout()

    def _begin_rollout(self) -> None:
        if not self._progress.finished:
            self._update += 1
            self._call.locals |= {"update": self._update, "n_updates": self._updates}
            self._call.callback.on_rollout_start()
            self._model._follow_env(self._trainer)

    def on_step(self, step: Step) -> None:
        actions, env_actions, _ = step.decision
        names: dict[str, object] = {"obs": step.observations, "clipped_actions": env_actions, "infos": step.infos}
        if self._model.MANY_ENVS:
            names |= {"actions": actions, "rewards": step.rewards, "dones": step.dones}
        else:
            names |= {"action": actions, "clipped_action": env_actions}
            names |= {"reward": step.rewards[0], "done": step.dones[0], "info": step.infos[0]}
        try:
            self._call.step(step, self._progress.stride, names)
        except Stop:
            # This rollout is never counted, so a later call cannot know the returns of the episodes under way.
            self._model._unfinished[:, 0] = np.where(step.dones, 0, np.nan)
            raise

    def on_segment(self, segment: Segment) -> None:
        call, model = self._call, self._model
        ended = [episode.row for episode in segment.episodes]
        if call.writer is not None or not model.MANY_ENVS:
            counted = self._count_episodes(segment)
            # The classes for one env needed no monitor. With one, `dones` may be lost lives.
            ended = ended if ended or model.MANY_ENVS or envs.has_monitor(model.env) else counted
        call.locals["ep_infos"] = [row for rank in call.world.allgather(ended) for row in rank]
        call.recent.extend(call.locals["ep_infos"])
        if not model.MANY_ENVS:
            call.locals["episodes_so_far"] += len(call.locals["ep_infos"])
            call.locals |= {"iters_so_far": self._update - 1, "timesteps_so_far": self._progress.steps}
        call.end_rollout()
        model._follow_changes(call)

    def _count_episodes(self, segment: Segment) -> list[Info]:
        unfinished, counted = self._model._unfinished, []
        for step, dones in enumerate(segment.dones):
            unfinished[:, 0] += segment.rewards[step]
            unfinished[:, 1] += 1
            for env in dones.nonzero()[0]:
                total, length = unfinished[env].tolist()
                counted.append({"r": total, "l": length})
                when = self._model.num_timesteps - (len(segment) - step - 1) * self._progress.stride
                if not np.isnan(total):
                    self._call.chart({"episode_reward": total}, step=when)
                unfinished[env] = 0
        return counted

    def on_iteration(self, report: Report) -> None:
        self._call.view.after_update(report.metrics)
        self._model._report(self._call, self._update, report.metrics)
        self._begin_rollout()
