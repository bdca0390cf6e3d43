"""The variables of the loop for one env, which PPO1, TRPO and GAIL shared."""

from typing import Any, NamedTuple

import numpy as np

from baselines_compat.experience.segment import Info, Step
from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.legacy.stable_baselines.callback_locals.mapping import known
from baselines_compat.legacy.stable_baselines.callback_locals.rollouts import RolloutView, frozen


class Episode(NamedTuple):
    learnt: float  # The sum of the rewards that the model learns from.
    true: float
    length: int


class SegmentView(RolloutView):
    """`observations` and its like have a row for each step of the horizon. Those still to come hold zeros."""

    _STATE_KEYS = ""

    def _begin(self) -> None:
        super()._begin()
        total, length = self._model._unfinished[0].tolist()
        self._unfinished = Episode(total, total, int(length))

    def after_step(self, step: Step) -> None:
        if step.dones[0]:
            self._call.locals["maybe_ep_info"] = step.infos[0].get("episode")

    @property
    def policy(self) -> Any:
        return self._model.policy_pi

    @property
    def env(self) -> Any:
        return self._model.env

    @property
    def horizon(self) -> int:
        return len(self._segment)

    @property
    def gail(self) -> bool:
        return self.reward_giver is not None

    @property
    def reward_giver(self) -> Any:
        return getattr(self._model, "reward_giver", None)

    @property
    def step(self) -> int:
        progress, counted = known(self._trainer).progress, self._counted
        return progress.steps // progress.stride + (0 if self._is_learnt else counted)

    @property
    def i(self) -> int:
        return self._steps - 1

    @property
    def current_it_len(self) -> int:
        return self._counted

    @property
    def observation(self) -> np.ndarray:
        """The env's answer. After an episode's end, the old loop reset a plain env only once it had called back."""
        segment = self._segment
        is_reset = self._has_ended or isinstance(self._model.env, envs.Unvec)
        latest = segment.observations[self._steps, 0]
        return frozen(latest if is_reset else segment.final_observations.get((self.i, 0), latest))

    @property
    def vpred(self) -> np.ndarray:
        return self._values(self._counted + 1)[-1]

    @property
    def true_reward(self) -> float:
        return self._segment.rewards[self.i].item()

    @property
    def episode_start(self) -> bool:
        return self._segment.starts[self._counted].item()

    def _padded(self, rows: Any, dtype: Any = None) -> np.ndarray:
        """The rows are those of a batch of one env."""
        given = np.asarray(rows, dtype)[:, 0]
        padding = np.zeros((self.horizon - len(given), *given.shape[1:]), given.dtype)
        return frozen(np.concatenate([given, padding]))

    @property
    def observations(self) -> np.ndarray:
        return self._padded(self._segment.observations[: self._steps])

    @property
    def actions(self) -> np.ndarray:
        return self._padded(known(self._latest and self._actions()))

    @property
    def vpreds(self) -> np.ndarray:
        return self._padded(self._values(self._steps))

    @property
    def episode_starts(self) -> np.ndarray:
        return self._padded(self._segment.starts[: self._steps])

    @property
    def dones(self) -> np.ndarray:
        return self._padded(self._segment.dones[: self._counted])

    @property
    def true_rewards(self) -> np.ndarray:
        return self._padded(self._segment.rewards[: self._counted], np.float32)

    def _learnt_rewards(self) -> np.ndarray:
        return self._segment.rewards[: self._steps]

    @property
    def rewards(self) -> np.ndarray:
        return self._padded(self._learnt_rewards()[: self._counted], np.float32)

    def _episodes(self) -> list[Episode]:
        """Those that have ended in this rollout, and then the one under way. A monitor's return has precedence."""
        segment, rewards = self._segment, self._learnt_rewards()
        monitored: dict[int, Info] = {episode.step: episode.row for episode in segment.episodes}
        episodes = self._cache.setdefault("episodes", [self._unfinished])
        for index in range(sum(episode.length for episode in episodes) - self._unfinished.length, self._counted):
            learnt, true, length = episodes.pop()
            learnt, true = learnt + rewards[index].item(), true + segment.rewards[index].item()
            if segment.dones[index] and index in monitored:
                true = monitored[index]["r"]
            episodes.append(Episode(learnt if self.gail else true, true, length + 1))
            if segment.dones[index]:
                episodes.append(Episode(0, 0, 0))
        return episodes

    @property
    def cur_ep_ret(self) -> float:
        return self._episodes()[-1].learnt

    @property
    def cur_ep_true_ret(self) -> float:
        return self._episodes()[-1].true

    @property
    def current_ep_len(self) -> int:
        return self._episodes()[-1].length

    @property
    def ep_rets(self) -> list[float]:
        return [episode.learnt for episode in self._episodes()[:-1]]

    @property
    def ep_true_rets(self) -> list[float]:
        return [episode.true for episode in self._episodes()[:-1]]

    @property
    def ep_lens(self) -> list[int]:
        return [episode.length for episode in self._episodes()[:-1]]


class GAILView(SegmentView):
    """`reward` and `rewards` are the discriminator's."""

    _STATE_KEYS = ""

    def _begin(self) -> None:
        super()._begin()
        self._unfinished = self._unfinished._replace(learnt=self._trainer.hooks[0]._return)

    def at_step(self, step: Step) -> None:
        super().at_step(step)
        self._call.locals.pop("reward", None)

    def _reward_at(self, index: int) -> np.ndarray:
        if self._is_learnt:
            return self._trainer.algorithm.rewards[index]
        action = self._model.network.distribution.for_env(self._actions()[index])
        return self.reward_giver.get_reward(self._segment.observations[index], action).ravel()

    def _learnt_rewards(self) -> np.ndarray:
        return np.array(self._rows("rewards", self._steps, self._reward_at))

    @property
    def reward(self) -> np.ndarray:
        return self._learnt_rewards()[-1:]
