"""The statistics of `VecNormalize(use_tf=True)`, which baselines saves and loads along with a model's weights."""

import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from baselines_compat.legacy.common.normalize import unwrap_vec_normalize
from baselines_compat.support.errors import UserError

SCOPES = ("ob_rms", "ret_rms")
_FIELDS = {"mean": "mean", "std": "var", "count": "count"}  # What baselines stored as `std` is the variance.
_latest: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


def declare(env: Any) -> None:
    _latest["env"] = env


def _places(env: Any) -> dict[str, tuple[Any, str]]:
    """For each variable, the object and the attribute that hold it."""
    if env is None:
        return {}
    used = zip(SCOPES, (env.obs_rms if env.norm_obs else None, env.ret_rms if env.norm_reward else None), strict=True)
    kept = {scope: statistics for scope, statistics in used if statistics is not None}
    return {f"{scope}/{name}:0": (kept[scope], field) for scope in kept for name, field in _FIELDS.items()}


def arrays() -> dict[str, np.ndarray]:
    return {name: np.array(getattr(*place)) for name, place in _places(_latest.get("env")).items()}


def restore(stored: Mapping[str, np.ndarray], path: object, models_env: object) -> None:
    """Into the `VecNormalize` with `use_tf`, or else into that of the model's env."""
    places = _places(_latest.get("env"))
    if places.keys() - stored.keys():
        raise UserError(f"{path} has no statistics for VecNormalize(use_tf=True). To start new ones, leave use_tf out.")
    if not places and "ob_rms/mean:0" in stored:
        places = {name: place for name, place in _places(unwrap_vec_normalize(models_env)).items() if name in stored}
        if "ob_rms/mean:0" not in places:
            raise UserError(f"{path} needs its statistics. First wrap the env in VecNormalize(use_tf=True).")
    if misfits := [name for name, place in places.items() if np.shape(stored[name]) != np.shape(getattr(*place))]:
        raise UserError(f"{path} was saved with another env: its {misfits[0]} has another shape.")
    for name, place in places.items():
        setattr(*place, np.array(stored[name], np.float64)[()])
