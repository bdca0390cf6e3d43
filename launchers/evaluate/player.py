"""Whole episodes with raw rewards. Each has an env and a random stream of its own, so any rank may play it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch

from baselines_compat.envs import Env
from baselines_compat.envs.core import TRUNCATED
from baselines_compat.parallel.exits import together
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from launchers.evaluate.subject import Subject
from launchers.evaluate.summary import MAX_EPISODES, Episode
from launchers.evaluate.watched import Watched, make_watched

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
        seed = _FIRST_SEED + self.seed * MAX_EPISODES + episode
        env, watched = self._open(env_id, seed, look)
        with contextlib.closing(env):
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

    def _open(self, env_id: str, seed: int, look: Callable[[Env], None] | None) -> tuple[Env, Watched]:
        return make_watched(lambda watch: self.subject.make_env(env_id, seed, watch), look, self.frames)

    def _before_step(self) -> None:
        """A subclass may end the episode here, by raising."""

    def _run(self, env: Env, watched: Watched, stream: np.random.Generator, name: str) -> int:
        network, steps = self.subject.network, 0
        draws = network.architecture.kind == "actor_critic" and not self.deterministic
        observation, lstm_state = env.reset(), network.initial_lstm_state(1)
        watched.has_begun = True
        while not watched.over and steps != self.horizon:
            self._before_step()
            _require_finite(observation, f"{name} after {steps:,} steps, gave an observation")
            action = network.act(self.subject.prepare(observation)[None], stream if draws else None, lstm_state)[0]
            is_random = stream.random() < self.epsilon
            observation, reward, done, _ = env.step(env.action_space.sample() if is_random else action)
            steps += 1
            _require_finite(reward, f"{name} after {steps:,} steps, gave a reward")
            if done and not watched.over:  # A lost life: the game goes on as it did in training.
                observation, lstm_state = env.reset(), network.initial_lstm_state(1)
        return steps
