"""Behaviour cloning (Pomerleau, 1991): supervised learning of an expert's actions. It needs no env, nor the trainer."""

import contextlib
import copy
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from baselines_compat.envs.spaces import kind_of
from baselines_compat.experience.demonstrations import Batch, fitted
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.base import Network
from baselines_compat.networks.continuous import ContinuousNetwork
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.optimization.tape import Results, Tape
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError


class Cloning:
    """Fits a network's policy to batches of steps. With a `stream`, a Gaussian policy's draws are fitted."""

    def __init__(
        self, network: Network, world: World, epsilon: float, stream: np.random.Generator | None = None
    ) -> None:
        space = network.action_space
        self._is_discrete = kind_of(space) == "Discrete"
        if kind_of(space) not in ("Discrete", "Box"):
            raise UserError(f"Behaviour cloning needs a Discrete or Box action space, not {space}.")
        if network.architecture.lstm:
            raise UserError("Behaviour cloning shuffles single steps, and so cannot train an LSTM. Use another policy.")
        self.network = network
        self.optimizer = Adam(network.parameters(), world, epsilon)
        self._stream = stream
        self._tapes: dict[int, Tape] = defaultdict(Tape)  # An epoch's last batch has a size of its own.
        if isinstance(network, ContinuousNetwork):
            self._middle = network.floats(network.to_env(np.zeros(network.actions))).ravel()
            self._reach = network.floats(network.to_env(np.ones(network.actions))).ravel() - self._middle

    def loss(self, observations: Tensor, actions: Tensor, noise: Tensor | None) -> Tensor:
        outputs = self._outputs(observations, noise)
        return cross_entropy(outputs, actions.long()) if self._is_discrete else mse_loss(outputs, actions.flatten(1))

    def _outputs(self, observations: Tensor, noise: Tensor | None) -> Tensor:
        """Actions in the env's units, or else logits. DQN's values count as logits."""
        network = self.network
        if isinstance(network, ActorCritic):
            outputs = network.outputs(observations)
            return outputs if noise is None else network.distribution.sample(outputs, noise)
        if isinstance(network, ContinuousNetwork):
            return self._middle + self._reach * network.actor(network.encoder(observations))
        return network(observations)

    def _tensors(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor | None]:
        network = self.network
        observations, actions = fitted(batch, network.observation_space, network.action_space)
        noise = None
        if self._stream is not None and not self._is_discrete:
            noise = network.floats(self._stream.standard_normal(actions.shape)).flatten(1)
        return network.tensor(observations), network.floats(actions), noise

    def _backward(self, observations: Tensor, actions: Tensor, noise: Tensor | None) -> Results:
        loss = self.loss(observations, actions, noise)
        self.optimizer.backward(loss)
        return {"loss": loss.detach()}

    def step(self, batch: Batch, learning_rate: float) -> float:
        """Take a gradient step, and return the loss before it."""
        tensors = self._tensors(batch)
        with self.network.learning():
            if (wiring := self.network.wiring()) is None:
                results = self._backward(*tensors)
            else:
                results = self._tapes[len(tensors[0])].play(self._backward, tensors, wiring)
        self.optimizer.step(learning_rate)
        return results["loss"].item()

    @torch.no_grad()
    def validate(self, batch: Batch) -> float:
        return self.loss(*self._tensors(batch)).item()


@contextlib.contextmanager
def stand_in(network: Network) -> Iterator[Network]:
    """A copy, whose weights the network then takes. A new optimiser would cut the network off from its own."""
    copied = copy.deepcopy(network)
    try:
        yield copied
    finally:
        network.load_state_dict(copied.state_dict())
