"""What a script made for the early `ddpg.training.train`: an actor, a critic and a memory."""

import dataclasses
import math

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.envs.spaces import Box, Space
from baselines_compat.legacy.common.buffers import ReplayBuffer, with_ring
from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError


@dataclasses.dataclass
class Actor:
    nb_actions: int
    name: str = "actor"
    layer_norm: bool = True


@dataclasses.dataclass
class Critic:
    name: str = "critic"
    layer_norm: bool = True


class Memory:
    """The last `limit` transitions. A script may fill it before training."""

    _STATE_KEYS = "limit _buffer"

    def __init__(self, limit: int, action_shape: tuple[int, ...], observation_shape: tuple[int, ...]) -> None:
        self.limit = int(limit)
        spaces = (Box(-np.inf, np.inf, shape) for shape in (observation_shape, action_shape))
        self._buffer = with_ring(ReplayBuffer(limit), *spaces)

    @property
    def nb_entries(self) -> int:
        return len(self._buffer)

    def append(
        self, obs0: ArrayLike, action: ArrayLike, reward: float, obs1: ArrayLike, terminal1: bool, training: bool = True
    ) -> None:
        if training:
            self._buffer.add(obs0, action, reward, obs1, terminal1)

    def sample(self, batch_size: int) -> dict[str, np.ndarray]:
        obs0, actions, rewards, obs1, terminals = self._buffer.sample(batch_size)
        columns = {"rewards": rewards[:, None].astype(np.float32), "terminals1": terminals[:, None]}
        return {"obs0": obs0, "obs1": obs1, "actions": actions} | columns


def _require_stock(part: object, stock: type, methods: list[str]) -> None:
    if not isinstance(part, stock):
        raise UserError(f"train() needs baselines' own {stock.__name__}, not a {type(part).__name__}.")
    overrides.refuse_replaced(part, methods, f"Use baselines' own {stock.__name__}.")


def buffer_of(memory: Memory) -> ReplayBuffer:
    _require_stock(memory, Memory, ["append", "sample"])
    return memory._buffer


def architecture_of(actor: Actor, critic: Critic, action_space: Space) -> Architecture:
    if callable(actor) and callable(critic):
        raise NeedsGraph(f"{type(actor).__name__}.__call__ {NEEDS_GRAPH}")
    _require_stock(actor, Actor, ["__call__"])
    _require_stock(critic, Critic, ["__call__"])
    if actor.layer_norm != critic.layer_norm:
        raise NotImplementedError("The Actor and the Critic cannot differ in layer_norm. Give them the same.")
    if actor.nb_actions != math.prod(action_space.shape):
        raise UserError(f"The Actor has nb_actions={actor.nb_actions}, but the env's actions are {action_space}.")
    return Architecture(kind="ddpg", actor=(64, 64), critic=(64, 64), activation="relu", layer_norm=actor.layer_norm)
