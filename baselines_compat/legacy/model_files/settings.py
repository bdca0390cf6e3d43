"""A model's settings as JSON. A file holds no code, so a schedule is kept as a table of its values."""

import contextlib
import pickle
from typing import Any

import numpy as np

from baselines_compat.experience import noise
from baselines_compat.legacy.policies.arguments import LOST
from baselines_compat.legacy.tensorflow.activations import activation_name, is_stock_activation
from baselines_compat.vec import pickling

SCHEDULED = ("learning_rate", "cliprange", "cliprange_vf")
NOISES = ("NormalActionNoise", "OrnsteinUhlenbeckActionNoise", "AdaptiveParamNoiseSpec")
_SAMPLES = 1001


class TableSchedule:
    """Values at even shares of training left, from none to all, joined by straight lines."""

    def __init__(self, values: Any) -> None:
        self.values = np.array(values, float)

    def __call__(self, left: float) -> float:
        return float(np.interp(left, np.linspace(0, 1, len(self.values)), self.values))


def _tabulate(schedule: Any) -> Any:
    if isinstance(schedule, TableSchedule):
        return {"$schedule": schedule.values}
    with contextlib.suppress(Exception):
        copy = pickle.loads(pickling.dumps(schedule))  # It may count its calls.
        shares = np.linspace(0, 1, _SAMPLES)
        values = np.array([copy(float(left)) for left in shares], float)
        straight = np.allclose(values, TableSchedule(values[[0, -1]]).values @ [1 - shares, shares], rtol=1e-9, atol=0)
        return {"$schedule": values[[0, -1]] if straight else values}
    return LOST


def encode(value: Any, name: object = None) -> Any:
    if isinstance(value, dict):
        return {str(key): encode(part, key) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [encode(part) for part in value]
    if value is None or isinstance(value, str | int | float | np.ndarray | np.generic):
        return value
    if name in ("act_fun", "activation"):
        return activation_name(value) if is_stock_activation(value) else LOST
    if name in SCHEDULED and callable(value):
        return _tabulate(value)
    if type(value).__name__ in NOISES and type(value).__module__ == noise.__name__:
        return {"$noise": type(value).__name__, "state": encode(vars(value))}
    return LOST


def decode(value: Any) -> Any:
    """The setting, or `LOST`."""
    if isinstance(value, dict) and "$schedule" in value:
        return TableSchedule(value["$schedule"])
    if isinstance(value, dict) and value.get("$noise") in NOISES:
        made = object.__new__(getattr(noise, value["$noise"]))
        vars(made).update(value["state"])
        return made
    return value
