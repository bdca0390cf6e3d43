"""Exploration noise for continuous actions. Importing it does not load torch."""

from typing import Any

import numpy as np


class ActionNoise:
    def reset(self) -> None:
        """An episode has ended."""

    def __call__(self) -> np.ndarray:
        raise NotImplementedError


class NormalActionNoise(ActionNoise):
    def __init__(self, mean: Any, sigma: Any) -> None:
        self._mu, self._sigma = mean, sigma

    def __call__(self) -> np.ndarray:
        return np.random.normal(self._mu, self._sigma)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(mu={self._mu}, sigma={self._sigma})"


class OrnsteinUhlenbeckActionNoise(NormalActionNoise):
    """A random walk that is pulled back to `mean` at the rate `theta`."""

    def __init__(self, mean: Any, sigma: Any, theta: float = 0.15, dt: float = 1e-2, initial_noise: Any = None) -> None:
        super().__init__(mean, sigma)
        self._theta, self._dt, self.initial_noise = theta, dt, initial_noise
        self.reset()

    def reset(self) -> None:
        self.noise_prev = np.zeros_like(self._mu) if self.initial_noise is None else self.initial_noise

    def __call__(self) -> np.ndarray:
        pull = self._theta * (self._mu - self.noise_prev) * self._dt
        kick = self._sigma * np.sqrt(self._dt) * np.random.normal(size=np.shape(self._mu))
        self.noise_prev = self.noise_prev + pull + kick
        return self.noise_prev


class AdaptiveParamNoiseSpec:
    """Noise on the weights, whose size is tuned until it moves actions by `desired_action_stddev`."""

    def __init__(
        self, initial_stddev: float = 0.1, desired_action_stddev: float = 0.1, adoption_coefficient: float = 1.01
    ) -> None:
        self.initial_stddev = self.current_stddev = initial_stddev
        self.desired_action_stddev, self.adoption_coefficient = desired_action_stddev, adoption_coefficient

    def adapt(self, distance: float) -> None:
        self.current_stddev *= self.adoption_coefficient ** (-1 if distance > self.desired_action_stddev else 1)

    def get_stats(self) -> dict[str, float]:
        return {"param_noise_stddev": self.current_stddev}
