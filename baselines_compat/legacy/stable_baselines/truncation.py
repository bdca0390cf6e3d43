"""`VecNormalize` over a Box of integers. The old runners cast its floats back to the space's type, and learnt so."""

from typing import Any

import numpy as np

from baselines_compat.envs import checks
from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.experience.segment import observation_dtype
from baselines_compat.legacy.common.normalize import unwrap_vec_normalize
from baselines_compat.legacy.stable_baselines.runners import Runner
from baselines_compat.support.notices import say_once


def casts(algorithm: str, space: Space) -> bool:
    is_of_integers = kind_of(space) == "Box" and observation_dtype(space).kind in "iu"
    return is_of_integers and algorithm in ("PPO2", "A2C", "ACER", "ACKTR")


def applies_to(model: Any) -> bool:
    if not casts(model.ALGORITHM, model.observation_space):
        return False
    normalizer = unwrap_vec_normalize(model.env)
    return normalizer is not None and normalizer.norm_obs


def truncated(observations: Any, dtype: np.dtype) -> np.ndarray:
    """Fractions are dropped, and what lies outside the type wraps around, so that -1.5 is the byte 255."""
    say_once(
        f"VecNormalize's observations are cast back to the space's {dtype}, as on the old stack, which loses most of "
        "their meaning. Pass norm_obs=False, or give the env a space of floats."
    )
    values = np.asarray(observations)
    checks.require_finite(values, "an observation")
    return values.astype(np.int64).astype(dtype)


class TruncatingRunner(Runner):
    def _checked(self, observations: np.ndarray) -> np.ndarray:
        return super()._checked(truncated(observations, observation_dtype(self.env.observation_space)))
