"""Whole episodes with raw rewards. Each has an env and a random stream of its own, so any rank may play it."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from baselines_compat.envs import Env, Wrapper
from baselines_compat.envs.core import TRUNCATED, Step
from baselines_compat.errors import UserError
from baselines_compat.logs.monitor import Monitor
from launchers.evaluation.subject import Subject
from launchers.evaluation.summary import MAX_EPISODES

_FIRST_SEED = 2**48  # Above every seed that training gives an env.


def _require_finite(value: Any, source: str) -> None:
    array = np.asarray(value)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise UserError(f"{source} with the value {array[~np.isfinite(array)][0]}, so the model has no score.")


class _Watched(Wrapper):
    """Calls `look` at each frame of the first episode, and notes how that episode ended."""

    def __init__(self, env: Env, look: Callable[[Env], None] | None) -> None:
        super().__init__(env)
        self._look, self.over = look, False
        self.last_info: dict[str, Any] = {}
        self._sees_skipped_frames = hasattr(type(env), "on_frame")
        if look and self._sees_skipped_frames:
            self.env.on_frame = self._show

    def _show(self) -> None:
        if self._look and not self.over:
            self._look(self.unwrapped if self._sees_skipped_frames else self.env)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        if not self._sees_skipped_frames:
            self._show()
        if done and not self.over:
            self.last_info, self.over = info, True
        return observation, reward, done, info


@dataclass
class Player:
    """`epsilon` is the share of random actions, and `horizon` the most steps in an episode."""

    subject: Subject
    seed: int = 0
    epsilon: float = 0.0
    horizon: int | None = None
    deterministic: bool = False

    def play(self, env_id: str, episode: int, look: Callable[[Env], None] | None = None) -> dict[str, Any]:
        subject, seed, monitors = self.subject, _FIRST_SEED + self.seed * MAX_EPISODES + episode, []

        def monitored(env: Env) -> Monitor:
            monitors.append(Monitor(_Watched(env, look), None))
            return monitors[0]

        with contextlib.closing(subject.make_env(env_id, seed, monitored)) as env:
            (monitor,) = monitors
            env.action_space.seed(seed)
            steps = self._run(env, monitor.env, np.random.default_rng(seed), f"{env_id}, in episode {episode}")
        over, last = monitor.env.over, monitor.env.last_info
        return {
            "env": env_id,
            "episode": episode,
            "return": float(monitor.episode_rewards[0] if over else sum(monitor.rewards)),
            "steps": steps,
            "cut_by_horizon": not over,
            "cut_by_time_limit": bool(last.get(TRUNCATED)),
        } | ({"success": bool(last["is_success"])} if "is_success" in last else {})

    def _run(self, env: Env, watched: _Watched, stream: np.random.Generator, name: str) -> int:
        network, steps = self.subject.network, 0
        draws = network.architecture.kind == "actor_critic" and not self.deterministic
        observation, lstm_state = env.reset(), network.initial_lstm_state(1)
        while not watched.over and steps != self.horizon:
            _require_finite(observation, f"{name} after {steps:,} steps, gave an observation")
            action = network.act(self.subject.prepare(observation)[None], stream if draws else None, lstm_state)[0]
            is_random = stream.random() < self.epsilon
            observation, reward, done, _ = env.step(env.action_space.sample() if is_random else action)
            steps += 1
            _require_finite(reward, f"{name} after {steps:,} steps, gave a reward")
            if done and not watched.over:  # A lost life: the game goes on as it did in training.
                observation, lstm_state = env.reset(), network.initial_lstm_state(1)
        return steps
