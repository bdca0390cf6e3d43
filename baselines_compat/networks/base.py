"""What every kind of network offers."""

import contextlib
import functools
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import SMALL_LAYER, Architecture
from baselines_compat.networks.encoder import Encoder
from baselines_compat.networks.extractors import Custom
from baselines_compat.networks.layers import Initialized
from baselines_compat.networks.lstm import LstmState
from baselines_compat.networks.module import Module, Wiring
from baselines_compat.parallel.cores import thread_limit, whole_cores
from baselines_compat.parallel.world import World


class Network(Module):
    """All the weights of one model. Call `initialize`, or load weights, before using it."""

    def __init__(self, observation_space: Space, action_space: Space, architecture: Architecture) -> None:
        super().__init__()
        self.observation_space = observation_space
        self.action_space = action_space
        self.architecture = architecture
        self.encoder = Encoder(observation_space, architecture)
        self.device = torch.device("cpu")
        self._on_cpu = True
        self._switched: list[nn.Module] = []

    def initialize(self, seed: int) -> None:
        """Draw the first weights, which depend on the seed alone."""
        threads = torch.get_num_threads()
        # An orthogonal matrix is rounded differently on several threads than on one.
        torch.set_num_threads(1)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            for module in self.modules():
                if isinstance(module, Initialized):
                    module.initialize_weights()
        torch.set_num_threads(threads)
        for online, target in self.targets():
            target.load_state_dict(online.state_dict())

    def place(self, device: torch.device) -> None:
        self.device = device
        self._on_cpu = device.type == "cpu"
        self.to(device)
        self._wiring = Wiring(self)
        in_targets = {module for _, target in self.targets() for module in target.modules()}
        customs = [module for module in self.modules() if isinstance(module, Custom) and module not in in_targets]
        self._switched = [layer for custom in customs for layer in custom.switched]

    @contextlib.contextmanager
    def learning(self) -> Iterator[None]:
        """Train mode for a user's layers, except in target networks. Our own layers have no modes."""
        for layer in self._switched:
            layer.training = True
        try:
            yield
        finally:
            for layer in self._switched:
                layer.training = False

    @functools.cached_property
    def is_small(self) -> bool:
        """Whether torch's overhead outweighs the arithmetic. A network with a user's own module never counts."""
        return not self.architecture.extractor and max(part.numel() for part in self.parameters()) <= SMALL_LAYER

    def wiring(self) -> list | None:
        """What a recording of this network's operations relies on. None where none would be right, or faster."""
        # A user's module or graph may draw random numbers, or branch on its values.
        is_stock = not (self.architecture.blueprint or callable(self.architecture.extractor))
        return self._wiring.now() if is_stock and (self.is_small or not self._on_cpu) else None

    @functools.cached_property
    def _wiring(self) -> Wiring:
        return Wiring(self)

    def threads(self, cores: float) -> int:
        """How many threads are worth using. For a small network, waking a second costs more than it saves."""
        return whole_cores(min(cores, thread_limit())) if self._on_cpu and not self.is_small else 1

    def broadcast_weights(self, world: World) -> None:
        """Give every rank the weights of rank 0."""
        if world.size > 1:
            self.load_state_dict(world.broadcast({name: tensor.cpu() for name, tensor in self.state_dict().items()}))

    def labelled_parameters(self) -> Iterable[tuple[str, nn.Parameter]]:
        """Under the names that the user knows."""
        return self.named_parameters()

    def targets(self) -> list[tuple[nn.Module, nn.Module]]:
        """Each part that has a target network, and that target."""
        return []

    def tensor(self, observations: ArrayLike) -> Tensor:
        """Observations on the network's device. Images stay bytes, which quarters their memory."""
        if not self._on_cpu:
            # A GPU meets a value that it cannot make one-hot with an assertion, which names no cause.
            self.encoder.check_classes(np.asarray(observations))
        if self.observation_space.dtype == np.uint8:
            return self._placed(np.require(observations, np.uint8, ["C", "W"]))
        # MKL may round a product by the alignment of its input, which torch fixes and numpy leaves to chance.
        return self.floats(observations).clone()

    def floats(self, values: ArrayLike) -> Tensor:
        return self._placed(np.array(values, np.float32, order="C"))

    def _placed(self, array: np.ndarray) -> Tensor:
        on_host = torch.from_numpy(array)
        # CUDA takes a copy of pageable memory before it returns, so the host need not wait for the GPU.
        return on_host if self._on_cpu else on_host.to(self.device, non_blocking=True)

    def encode(self, observations: ArrayLike) -> Tensor:
        return self.encoder(self.tensor(observations))

    def initial_lstm_state(self, envs: int) -> LstmState | None:
        if not self.architecture.lstm:
            return None
        zeros = torch.zeros(envs, 2 * self.architecture.lstm, device=self.device)
        return LstmState(zeros, zeros[:, 0].clone())

    def act(
        self, observations: ArrayLike, stream: np.random.Generator | None = None, lstm_state: LstmState | None = None
    ) -> np.ndarray:
        """The env's actions for a batch. With a stream they are drawn, and without they are the best."""
        raise NotImplementedError
