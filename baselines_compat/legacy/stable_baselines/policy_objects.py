"""The off-policy models' `policy_tf` and `step_model`, where there is no graph. They ask the torch network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from baselines_compat.legacy.stable_baselines import inputs
from baselines_compat.legacy.stable_baselines.absent import absent_attribute


class PolicyObject:
    """Its methods take and give batches. Continuous actions run from -1 to 1."""

    _STATE_KEYS = "_model ob_space ac_space"

    def __init__(self, model: Any) -> None:
        self._model = model
        self.ob_space = model.observation_space
        self.ac_space = model.action_space

    def __getattr__(self, name: str) -> Any:
        raise absent_attribute(self, name)

    def _rows(self, obs: ArrayLike) -> np.ndarray:
        return inputs.as_rows(obs, self.ob_space)


class QPolicy(PolicyObject):
    @property
    def n_actions(self) -> int:
        return self._model.network.actions

    @property
    def dueling(self) -> bool:
        return self._model.network.architecture.dueling

    @torch.no_grad()
    def _q_values(self, obs: ArrayLike) -> torch.Tensor:
        network = self._model.network
        return network(network.tensor(self._rows(obs))).cpu()

    def step(self, obs: ArrayLike, state: object = None, mask: object = None, deterministic: bool = True) -> tuple:
        """Actions, the values of all actions, and no state. Drawn actions follow the softmax of the values."""
        q_values = self._q_values(obs).numpy()
        noise = 0 if deterministic else self._model._stream.gumbel(size=q_values.shape)
        return (q_values + noise).argmax(1), q_values, None

    def proba_step(self, obs: ArrayLike, state: object = None, mask: object = None) -> np.ndarray:
        return self._q_values(obs).softmax(1).numpy()


class GaussianPolicy(PolicyObject):
    def step(self, obs: ArrayLike, state: object = None, mask: object = None, deterministic: bool = False) -> Any:
        return self._model.network.unit_actions(self._rows(obs), None if deterministic else self._model._stream)

    @torch.no_grad()
    def proba_step(self, obs: ArrayLike, state: object = None, mask: object = None) -> list[np.ndarray]:
        """The mean and the standard deviation of the action before it is squashed."""
        network = self._model.network
        mean, log_std = network.actor.gaussian(network.encode(self._rows(obs)))
        return [mean.cpu().numpy(), log_std.exp().cpu().numpy()]


class ActorPolicy(PolicyObject):
    def step(self, obs: ArrayLike, state: object = None, mask: object = None) -> np.ndarray:
        return self._model.network.unit_actions(self._rows(obs))

    proba_step = step


class ActorAndCriticPolicy(ActorPolicy):
    @torch.no_grad()
    def value(self, obs: ArrayLike, action: ArrayLike, state: object = None, mask: object = None) -> np.ndarray:
        """The critic's output, which `normalize_returns` leaves in units of the returns' deviation."""
        network, rows = self._model.network, self._rows(obs)
        actions = network.floats(inputs.action_rows(action, len(rows), self.ac_space))
        (q,) = network.critics.forward(network.encode(rows), actions, "qf")
        return q.cpu().numpy()
