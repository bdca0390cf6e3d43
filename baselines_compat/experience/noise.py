"""Exploration noise for continuous actions, and the size of noise on weights. The classes keep their old names."""

from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

OLD_DT = 1e-2  # The time step of the old libraries' Ornstein-Uhlenbeck process.


class ActionNoise:
    # A script's noise draws from numpy's global stream, as it always did. A launcher gives each env its own.
    stream: np.random.Generator | ModuleType = np.random

    def reset(self) -> None:
        """An episode starts."""

    def __call__(self) -> np.ndarray:
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass


class NormalActionNoise(ActionNoise):
    _STATE_KEYS = "_mu _sigma"

    def __init__(self, mean: np.ndarray, sigma: np.ndarray | float) -> None:
        self._mu = mean
        self._sigma = sigma

    def __call__(self) -> np.ndarray:
        return self.stream.normal(self._mu, self._sigma)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(mu={self._mu}, sigma={self._sigma})"


class OrnsteinUhlenbeckActionNoise(NormalActionNoise):
    """A random walk that is pulled back to `mean` at the rate `theta`."""

    _STATE_KEYS = "_theta _dt initial_noise noise_prev"

    def __init__(
        self,
        mean: np.ndarray,
        sigma: np.ndarray | float,
        theta: float = 0.15,
        dt: float = OLD_DT,
        initial_noise: ArrayLike | None = None,
    ) -> None:
        super().__init__(mean, sigma)
        self._theta = theta
        self._dt = dt
        self.initial_noise = initial_noise
        self.reset()

    def reset(self) -> None:
        self.noise_prev = np.zeros_like(self._mu) if self.initial_noise is None else np.asarray(self.initial_noise)

    def __call__(self) -> np.ndarray:
        drift = self._theta * (self._mu - self.noise_prev) * self._dt
        diffusion = np.asarray(self._sigma) * np.sqrt(self._dt) * self.stream.normal(size=np.shape(self._mu))
        self.noise_prev = self.noise_prev + drift + diffusion
        return self.noise_prev

    def state_dict(self) -> dict[str, Any]:
        return {"noise": self.noise_prev}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.noise_prev = state["noise"]


def launcher_noise(actions: int, std: float, is_ornstein_uhlenbeck: bool, dt: float = 1.0) -> ActionNoise:
    mean = np.zeros(actions)
    return OrnsteinUhlenbeckActionNoise(mean, std, dt=dt) if is_ornstein_uhlenbeck else NormalActionNoise(mean, std)


def check_action_noise(noise: Any, actions: int) -> None:
    """Draws nothing, since that would change a seeded run."""
    if isinstance(noise, type) or not (callable(noise) and hasattr(noise, "reset")):
        example = f"NormalActionNoise(np.zeros({actions}), 0.1)"
        raise UserError(f"action_noise must be an ActionNoise, such as {example}, not {noise!r}.")
    if type(noise) not in (NormalActionNoise, OrnsteinUhlenbeckActionNoise):
        return
    parts = {"mean": noise._mu, "sigma": noise._sigma, "initial_noise": getattr(noise, "initial_noise", None)}
    for name, part in parts.items():
        if np.size(part) != 1 and not np.size(part) == np.shape(part)[-1] == actions:
            raise UserError(f"action_noise's {name} has the shape {np.shape(part)}. The actions need {(actions,)}.")
    draws = np.broadcast(noise._mu, noise._sigma).size if type(noise) is NormalActionNoise else np.size(noise._mu)
    if draws < actions:
        say_once(f"action_noise adds one and the same draw to all {actions} actions. Pass mean=np.zeros({actions}).")


class AdaptiveParamNoiseSpec:
    """The size of noise on the weights, which is tuned until it moves actions by `desired_action_stddev`."""

    def __init__(
        self, initial_stddev: float = 0.1, desired_action_stddev: float = 0.1, adoption_coefficient: float = 1.01
    ) -> None:
        self.initial_stddev = self.current_stddev = initial_stddev
        self.desired_action_stddev = desired_action_stddev
        self.adoption_coefficient = adoption_coefficient

    def adapt(self, distance: float) -> None:
        self.current_stddev *= self.adoption_coefficient ** (-1 if distance > self.desired_action_stddev else 1)

    def get_stats(self) -> dict[str, float]:
        return {"param_noise_stddev": self.current_stddev}

    def state_dict(self) -> dict[str, Any]:
        return {"stddev": self.current_stddev}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.current_stddev = state["stddev"]
