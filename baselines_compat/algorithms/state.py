"""How algorithms and hooks name what a checkpoint must hold, and how those parts become plain data."""

from typing import Any, Protocol

import numpy as np
import torch
from torch import nn

from baselines_compat.envs.state import restore_stream, stream_state
from baselines_compat.networks.weights import load_weights, weights_of


class HasStateDict(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


# An array or a tensor is restored in place, so one env's part may be a view of a larger one.
Part = nn.Module | np.random.Generator | np.ndarray | torch.Tensor | HasStateDict
StateByName = dict[str, Part]


class Stateful:
    """Each part of the state is shared by all ranks, or belongs to one env. So any number of ranks can resume."""

    def shared_state(self) -> StateByName:
        return {}

    def env_state(self, env: int) -> StateByName:
        """`env` counts this rank's envs from 0."""
        return {}


def capture(part: Part) -> Any:
    """A copy, made of JSON values and arrays."""
    if isinstance(part, nn.Module):
        return weights_of(part)
    if isinstance(part, np.random.Generator):
        return stream_state(part)
    if isinstance(part, np.ndarray):
        return part.copy()
    if isinstance(part, torch.Tensor):
        return part.cpu().numpy().copy()
    return part.state_dict()


def restore(part: Part, saved: Any) -> None:
    if isinstance(part, nn.Module):
        load_weights(part, saved)
    elif isinstance(part, np.random.Generator):
        restore_stream(part, saved)
    elif isinstance(part, np.ndarray):
        part[...] = saved
    elif isinstance(part, torch.Tensor):
        part.copy_(torch.as_tensor(saved))
    else:
        part.load_state_dict(saved)
