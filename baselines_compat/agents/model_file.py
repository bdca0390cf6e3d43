"""`model.zip`: a network's weights, and JSON that says how to rebuild it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from baselines_compat import archive

KIND, VERSION = "model", 1


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, weights: dict[str, np.ndarray]) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def describe_space(space: Any) -> dict[str, Any]:
    if hasattr(space, "n"):
        return {"type": "Discrete", "n": space.n}
    return {"type": "Box", "low": space.low, "high": space.high, "dtype": space.dtype.name}


@dataclass
class ModelFile:
    algorithm: str
    observation_space: Any
    action_space: Any
    network: dict[str, Any]
    weights: dict[str, np.ndarray]
    settings: dict[str, Any]

    def save(self, target: Any) -> None:
        spaces = {name: describe_space(getattr(self, name)) for name in ("observation_space", "action_space")}
        archive.write(target, KIND, VERSION, vars(self) | spaces)
