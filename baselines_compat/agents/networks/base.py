"""What every kind of network offers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.networks.encoder import Encoder, as_tensor
from baselines_compat.agents.networks.extractors import Custom
from baselines_compat.agents.networks.lstm import Recall
from baselines_compat.parallel.cores import whole_cores
from baselines_compat.parallel.world import World


class Network(nn.Module):
    """Made empty: call `initialize`, or load weights."""

    def __init__(self, observation_space: Any, action_space: Any, architecture: Architecture) -> None:
        super().__init__()
        self.observation_space, self.action_space, self.architecture = observation_space, action_space, architecture
        self.encoder = Encoder(observation_space, architecture)
        self.device = torch.device("cpu")

    def initialize(self, seed: int) -> Any:
        """Draw the first weights, which depend on the seed alone."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # They round differently on several.
        users = {part for custom in self.modules() if isinstance(custom, Custom) for part in custom.modules()}
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            for module in self.modules():
                if module not in users and hasattr(module, "reset_parameters"):
                    module.reset_parameters()  # type: ignore[operator]
        torch.set_num_threads(threads)
        for online, target in self.targets():
            target.load_state_dict(online.state_dict())
        return self

    def place(self, device: torch.device) -> Any:
        self.device = device
        return self.to(device)

    def threads(self, cores: float) -> int:
        """How many threads are worth using. For a small network, waking a second costs more than it saves."""
        large = self.architecture.extractor or max(part.numel() for part in self.parameters()) > 50_000
        return whole_cores(cores) if large and self.device.type == "cpu" else 1

    def follow(self, world: World) -> None:
        """Take rank 0's weights."""
        if world.size > 1:
            self.load_state_dict(world.broadcast({name: tensor.cpu() for name, tensor in self.state_dict().items()}))

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        """Each part that has a slowly following copy, and that copy."""
        return []

    def tensor(self, observations: Any) -> Tensor:
        return as_tensor(observations, self.observation_space).to(self.device)

    def blank_recall(self, envs: int) -> Recall | None:
        if not self.architecture.lstm:
            return None
        zeros = torch.zeros(envs, 2 * self.architecture.lstm, device=self.device)
        return Recall(zeros, zeros[:, 0].clone())

    def act(self, observations: Any, stream: np.random.Generator | None = None, recall: Any = None) -> np.ndarray:
        """The env's actions for a batch. With a stream they are drawn, and without they are the best."""
        raise NotImplementedError

    def floats(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.astype(np.float32, copy=False)).to(self.device)
