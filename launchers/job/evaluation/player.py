"""`evaluate`'s player, for a network that is still learning."""

import contextlib
import functools
import math
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from baselines_compat.envs import Env
from baselines_compat.networks.base import Network
from baselines_compat.networks.kinds import build
from baselines_compat.support.seeds import set_torch_seed
from baselines_compat.training.signals import Signals
from launchers.cli.arguments import MAX_SEED
from launchers.evaluate.player import Player
from launchers.evaluate.subject import Subject
from launchers.evaluate.watched import make_watched
from launchers.job.evaluation.worker_env import WorkerEnv
from launchers.job.evaluation_flags import HORIZON
from launchers.job.settings import Settings
from launchers.presets.own_env import has_users_wrapper


class Interrupted(Exception):
    """A signal has come in the middle of an episode."""


@contextlib.contextmanager
def unnoticed(device: torch.device) -> Iterator[None]:
    """Leave the global random streams and torch's threads as the training has them."""
    python, numpy, threads = random.getstate(), np.random.get_state(legacy=False), torch.get_num_threads()
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        torch.set_num_threads(threads)


class RunsPlayer(Player):
    """It has a copy of the network, on the CPU. Only built-in envs are played in this process."""

    def __init__(self, chosen: Settings, like: Network, is_built_in: bool, timeout: float, signals: Signals) -> None:
        with unnoticed(like.device):
            network = build(like.observation_space, like.action_space, like.architecture)
        network.place(torch.device("cpu"))
        horizon = chosen.evaluation.get("eval_horizon")
        super().__init__(
            Subject(network, list(dict.fromkeys(chosen.env_ids))),
            # `evaluate` has no such seed, so it scores the best model on other episodes than those that chose it.
            seed=MAX_SEED + 1 + chosen.seed,
            horizon=horizon or HORIZON,
            frames=None if horizon else HORIZON,
            deterministic="eval_deterministic" in chosen.evaluation,
        )
        self._chosen = chosen
        self._is_built_in = is_built_in and not has_users_wrapper(chosen.options)
        self._timeout = timeout or math.inf
        self._signals = signals

    def _open(self, env_id: str, seed: int, look: Callable[[Env], None] | None) -> tuple[Any, Any]:
        set_torch_seed(seed)  # A user's extractor may draw from it.
        make = functools.partial(self._chosen.preset.make_env, env_id, self._chosen.flat(), seed)
        if self._is_built_in:
            return make_watched(make, look, self.frames)
        env = WorkerEnv(make, self.frames, self._timeout)
        return env, env

    def _before_step(self) -> None:
        if self._signals.pending or self._signals.urgent:
            raise Interrupted
