"""The variables of the loops for several envs: those of PPO2, A2C, ACKTR and ACER."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from baselines_compat.algorithms.base import Metrics
from baselines_compat.algorithms.config import value_at
from baselines_compat.algorithms.on_policy import generalized_advantages
from baselines_compat.experience.segment import Info, Segment, Step
from baselines_compat.legacy.stable_baselines.callback_locals.mapping import View, known

Rows = list[np.ndarray]


def frozen(array: Any) -> np.ndarray:
    """A copy that refuses changes, since the training would not see them."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def by_env(array: Any) -> np.ndarray:
    return frozen(np.swapaxes(array, 0, 1))


def flat(array: Any) -> np.ndarray:
    """Env by env, and then step by step."""
    return by_env(array).reshape(-1, *np.shape(array)[2:])


class RolloutView(View):
    """The rollout under way or, until the next one's first step, the one that has ended."""

    _STATE_KEYS = ""
    _latest: Segment | None = None
    _has_ended = _is_learnt = False

    def at_step(self, step: Step) -> None:
        if self._trainer.collector.segment is not self._latest:
            self._begin()

    def _begin(self) -> None:
        self._latest = self._trainer.collector.segment
        self._is_first = not self._trainer.collector.has_collected
        self._has_ended = self._is_learnt = False
        self._cache: dict[str, list] = {}

    def at_rollout_end(self) -> None:
        self._has_ended = True

    def after_update(self, metrics: Metrics) -> None:
        self._is_learnt = True

    @property
    def _segment(self) -> Segment:
        return known(self._latest)

    @property
    def _steps(self) -> int:
        return len(self._segment.extras)

    @property
    def _counted(self) -> int:
        """The old loops called back before they took note of a step's reward and info."""
        return self._steps - (not self._has_ended)

    def _rows(self, name: str, count: int, make: Callable[[int], Any]) -> Rows:
        """Each row is made once, however often a callback looks."""
        rows = self._cache.setdefault(name, [])
        rows.extend(frozen(make(index)) for index in range(len(rows), count))
        return rows[:count]

    def _starts(self, index: int) -> np.ndarray:
        """The first observation after a reset followed no `done`."""
        return self._segment.starts[index] & (index > 0 or not self._is_first)

    @torch.no_grad()
    def _value_at(self, index: int) -> np.ndarray:
        learner, segment = self._trainer.algorithm, self._segment
        if self._is_learnt:
            return learner.latest_values[index]
        if index < self._steps and "values" in segment.extras[index]:
            return segment.extras[index]["values"].cpu().numpy()
        return learner.values_of(segment.observations[index], learner.memory, segment.starts[index])

    def _values(self, count: int) -> Rows:
        return self._rows("values", count, self._value_at)

    def _actions(self) -> Rows:
        return self._rows("actions", self._steps, self._trainer.collector.actions.__getitem__)

    @property
    def states(self) -> np.ndarray | None:
        return _as_array(known(self._latest and self._trainer.algorithm).memory)


def _as_array(memory: torch.Tensor | None) -> np.ndarray | None:
    return None if memory is None else frozen(memory.cpu().numpy())


class RunnerView(RolloutView):
    """`mb_obs` and its like are lists, with an array for each step so far."""

    # Those that a step has in the dict, and that the end of a rollout has as whole batches.
    BATCHED: tuple[str, ...] = ()
    # The lists that get one more row as a rollout ends, for the state after its last step.
    ONE_LONGER: tuple[str, ...] = ()
    _STATE_KEYS = ""
    _ended: Segment | None = None  # Its observations last only until the next one begins.

    def _begin(self) -> None:
        super()._begin()
        self._call.locals.pop("ep_infos", None)

    def after_step(self, step: Step) -> None:
        """A callback may have changed the rewards in place."""
        self._segment.rewards[self._steps - 1] = step.rewards

    def at_rollout_end(self) -> None:
        super().at_rollout_end()
        self._ended, self._ended_first = self._latest, self._is_first
        for name in self.BATCHED:
            self._call.locals.pop(name, None)

    @property
    def _whole(self) -> Segment:
        return known(self._latest if self._has_ended else None)

    def _length(self, name: str) -> int:
        return self._steps + (self._has_ended and name in self.ONE_LONGER)

    def _masks(self) -> np.ndarray:
        starts = known(self._ended).starts.copy()
        starts[0] &= not self._ended_first
        return starts

    @property
    def mb_obs(self) -> Rows:
        return self._rows("obs", self._length("obs"), self._segment.observations.__getitem__)

    @property
    def mb_actions(self) -> Rows:
        return self._actions()

    @property
    def mb_rewards(self) -> Rows:
        """The training's own memory, so a callback may add to them."""
        return list(self._segment.rewards[: self._counted])

    @property
    def mb_dones(self) -> Rows:
        return self._rows("dones", self._length("dones"), self._starts)


class ValuesView(RunnerView):
    _STATE_KEYS = "_infos"
    _infos: tuple[Info | None, Info | None] = (None, None)

    def at_step(self, step: Step) -> None:
        super().at_step(step)
        self._infos = (self._infos[1], step.infos[-1])

    @property
    def mb_values(self) -> Rows:
        return self._values(self._steps)

    @property
    def values(self) -> np.ndarray:
        return self.mb_values[-1]

    @torch.no_grad()
    def _neglogp_at(self, index: int) -> np.ndarray:
        learner, extras = self._trainer.algorithm, self._segment.extras[index]
        if self._is_learnt:
            log_probs = learner.latest_log_probs.view(self._steps, -1)[index]
        elif "log_probs" in extras:
            log_probs = extras["log_probs"]
        else:
            actions = torch.tensor(self._actions()[index], device=learner.network.device)
            log_probs, _ = learner.network.distribution.log_prob_and_entropy(extras["outputs"], actions)
        return -log_probs.cpu().numpy()

    @property
    def mb_neglogpacs(self) -> Rows:
        return self._rows("neglogpacs", self._steps, self._neglogp_at)

    @property
    def neglogpacs(self) -> np.ndarray:
        return self.mb_neglogpacs[-1]

    @property
    def mb_states(self) -> np.ndarray | None:
        return _as_array(known(self._latest and self._trainer.algorithm).first_memory)

    @property
    def ep_infos(self) -> list[Info]:
        return [episode.row for episode in self._segment.episodes if episode.step < self._counted]

    @property
    def info(self) -> Info:
        """The old loop over the infos of the step before left the last one behind."""
        return known(self._infos[0])

    @property
    def maybe_ep_info(self) -> Info | None:
        return self.info.get("episode")


class PPO2View(ValuesView):
    @property
    def n_updates(self) -> int:
        return self._call.total // (self._model.n_batch * self._call.world.size)

    @property
    def cliprange_vf(self) -> Callable[[float], float]:
        model = self._model
        schedule = model.cliprange if model.cliprange_vf is None else model.cliprange_vf
        return lambda remaining: value_at(schedule, remaining)


class A2CView(ValuesView):
    """At a rollout's end there are also its flat batches, and the losses of the update before it."""

    _STATE_KEYS = "_waiting"
    CARRIED: tuple[str, ...] = ("true_reward", "masks")
    BATCHED: tuple[str, ...] = ("obs", "actions", "rewards")
    ONE_LONGER = ("dones",)
    _waiting: Metrics = {}

    def at_rollout_end(self) -> None:
        super().at_rollout_end()
        self._call.locals |= self._waiting

    def after_update(self, metrics: Metrics) -> None:
        super().after_update(metrics)
        seconds = self._call.seconds
        self._waiting = {name: metrics[name] for name in ("policy_loss", "value_loss", "policy_entropy")}
        self._waiting |= {"n_seconds": seconds, "fps": int(self._trainer.progress.steps / seconds)}

    @property
    def true_reward(self) -> np.ndarray:
        return flat(known(self._ended).rewards.astype(np.float32))

    @property
    def masks(self) -> np.ndarray:
        return flat(self._masks()[:-1])

    @property
    def obs(self) -> np.ndarray:
        return flat(self._whole.observations[:-1])

    @property
    def actions(self) -> np.ndarray:
        return flat(self._whole.actions)

    @property
    def values(self) -> np.ndarray:
        return flat(self.mb_values) if self._has_ended else super().values

    @property
    def rewards(self) -> np.ndarray:
        """A2C gave this name to the returns."""
        segment, learner = known(self._ended), self._trainer.algorithm
        is_pending = self._has_ended and not self._is_learnt
        values = np.array(self._values(self._steps + 1)) if is_pending else learner.latest_values
        config = learner.config
        cut_off = np.zeros_like(values[1:])
        return flat(generalized_advantages(segment, values, cut_off, config.gamma, config.lam) + values[:-1])

    @property
    def rollout(self) -> tuple:
        batches = (self.rewards, self.masks, self.actions, self.values)
        return self.obs, self.mb_states, *batches, self.ep_infos, self.true_reward


class ACKTRView(A2CView):
    CARRIED = (*A2CView.CARRIED, "returns")
    BATCHED = ("obs", "actions")
    returns = A2CView.rewards

    def after_update(self, metrics: Metrics) -> None:
        super().after_update(metrics)
        self._waiting["policy_loss"] -= self._model.ent_coef * metrics["policy_entropy"]


class ACERView(RunnerView):
    """At a rollout's end, the batches have a row for each env."""

    CARRIED = ("masks",)
    BATCHED = ("obs", "actions", "rewards", "dones")
    ONE_LONGER = ("obs", "dones")

    def at_rollout_end(self) -> None:
        super().at_rollout_end()
        self._call.locals["steps"] = self._trainer.progress.steps

    @property
    def mb_mus(self) -> Rows:
        extras = self._segment.extras
        return self._rows("mus", self._steps, lambda index: extras[index]["outputs"].softmax(-1).cpu().numpy())

    @property
    def mus(self) -> np.ndarray:
        return by_env(self.mb_mus) if self._has_ended else self.mb_mus[-1]

    @property
    def enc_obs(self) -> np.ndarray | Rows:
        return self.obs if self._has_ended else self.mb_obs

    @property
    def obs(self) -> np.ndarray:
        return by_env(self._whole.observations)

    @property
    def actions(self) -> np.ndarray:
        return by_env(self._whole.actions)

    @property
    def rewards(self) -> np.ndarray:
        return by_env(self._whole.rewards.astype(np.float32))

    @property
    def dones(self) -> np.ndarray:
        return by_env(self._whole.dones)

    @property
    def masks(self) -> np.ndarray:
        return by_env(self._masks())
