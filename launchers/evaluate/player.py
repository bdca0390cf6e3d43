"""Whole episodes with raw rewards. Each has an env and a random stream of its own, so any rank may play it."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch

from baselines_compat.atari.env import AtariEnv
from baselines_compat.envs import Env, Wrapper
from baselines_compat.envs.core import TRUNCATED, Step
from baselines_compat.parallel.exits import together
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from launchers.evaluate.subject import Subject
from launchers.evaluate.summary import MAX_EPISODES, Episode

Task = TypeVar("Task")
_FIRST_SEED = 2**48  # Above every seed that training gives an env.


def in_rounds(
    world: World, tasks: Sequence[Task], play: Callable[[Task], Episode], per_rank: int
) -> Iterator[list[tuple[Task, Episode]]]:
    """The ranks split the tasks. After each round, rank 0 gets its episodes in order, and the others none."""
    torch.set_num_threads(1)  # So that the number of ranks does not change how the network rounds.
    size = per_rank * world.size
    for first in range(0, len(tasks), size):
        with together(world):
            own = {at: play(tasks[at]) for at in range(len(tasks))[first + world.rank : first + size : world.size]}
        played = {at: episode for rank in world.gather(own) for at, episode in rank.items()}
        yield [(tasks[at], played[at]) for at in sorted(played)]


def _require_finite(value: Any, source: str) -> None:
    array = np.asarray(value)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise UserError(f"{source} with the value {array[~np.isfinite(array)][0]}, so the model has no score.")


class _Watched(Wrapper):
    """Calls `look` at each frame of the first episode, and notes its rewards and how it ended."""

    def __init__(self, env: Env, look: Callable[[Env], None] | None, max_frames: int | None) -> None:
        super().__init__(env)
        self._game = self.unwrapped if isinstance(self.unwrapped, AtariEnv) else None
        self._max_frames = max_frames or math.inf
        self.frames: int | None = None
        self._look, self.over = look, False
        self.has_begun = False
        self.rewards: list[float] = []
        self.last_info: dict[str, Any] = {}
        self._sees_skipped_frames = hasattr(type(env), "on_frame")
        if look and self._sees_skipped_frames:
            self.env.on_frame = self._show

    def _show(self) -> None:
        if self._look and not self.over:
            self._look(self.unwrapped if self._sees_skipped_frames else self.env)

    def reset(self, **kwargs: Any) -> Any:
        self.over |= self.has_begun  # A wrapper has ended the episode. A lost life does not get this far.
        if not self.over:
            self.rewards = []
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        if not self._sees_skipped_frames:
            self._show()
        if not self.over:
            self.rewards.append(float(np.asarray(reward).item()))
            self.last_info, self.over = dict(info), bool(done)
            if self._game is not None:
                self.frames = len(self._game.played)
                if not done and self.frames >= self._max_frames:
                    self.last_info[TRUNCATED] = self.over = True
        return observation, reward, done, info


@dataclass
class Player:
    """`epsilon` is the share of random actions, and `horizon` the most steps in an episode.

    `frames` is a further time limit for Atari games.
    """

    subject: Subject
    seed: int = 0
    epsilon: float = 0.0
    horizon: int | None = None
    deterministic: bool = False
    frames: int | None = None

    def play(self, env_id: str, episode: int, look: Callable[[Env], None] | None = None) -> Episode:
        seed, made = _FIRST_SEED + self.seed * MAX_EPISODES + episode, []

        def watch(env: Env) -> _Watched:
            made.append(_Watched(env, look, self.frames))
            return made[0]

        with contextlib.closing(self.subject.make_env(env_id, seed, watch)) as env:
            (watched,) = made
            env.action_space.seed(seed)
            steps = self._run(env, watched, np.random.default_rng(seed), f"{env_id}, in episode {episode}")
        over, last = watched.over, watched.last_info if watched.over else {}
        played = {
            "env": env_id,
            "episode": episode,
            "return": float(sum(watched.rewards)),
            "steps": steps,
            "cut_by_horizon": not over,
            "cut_by_time_limit": bool(last.get(TRUNCATED)),
        }
        if watched.frames is not None:
            played["frames"] = watched.frames
        return played | ({"success": bool(last["is_success"])} if "is_success" in last else {})

    def _run(self, env: Env, watched: _Watched, stream: np.random.Generator, name: str) -> int:
        network, steps = self.subject.network, 0
        draws = network.architecture.kind == "actor_critic" and not self.deterministic
        observation, lstm_state = env.reset(), network.initial_lstm_state(1)
        watched.has_begun = True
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
