"""The values in an old model's data, from the inert records that `pickles` makes of them."""

from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.legacy.model_files import old_code, settings
from baselines_compat.legacy.policies.arguments import LOST
from baselines_compat.legacy.tensorflow.layers import nature_cnn
from baselines_compat.networks.architecture import ACTIVATIONS
from baselines_compat.support.old_pickles import parts_of
from baselines_compat.support.safe_pickle import Foreign, name_of

# The operations in `lambda left: x` and `lambda left: left * x`, from Python 3.5 to 3.7. They are only compared.
_LOAD_LEFT, _RETURN, _MULTIPLY = 124, 83, 20
_LOAD_NUMBER = (100, 136)  # A constant, or a variable of the enclosing function.
_SIGNS = {
    "PPO2": "cliprange",
    "PPO1": "clip_param",
    "TRPO": "max_kl",
    "ACKTR": "kfac_clip",
    "ACER": "q_coef",
    "A2C": "lr_schedule",
    "DQN": "exploration_fraction",
    "DDPG": "actor_lr",
    "TD3": "policy_delay",
    "SAC": "ent_coef",
}


def algorithm_of(data: dict[str, Any]) -> str | None:
    """Told by a setting that no algorithm before it in the table has."""
    found = next((algorithm for algorithm, sign in _SIGNS.items() if sign in data), None)
    if found is None and data.keys() >= {"tau", "learning_starts", "action_noise"}:
        return "TD3"  # Its earliest files have no policy_delay.
    return "GAIL" if found == "TRPO" and data.get("using_gail") is True else found


def space(value: Any) -> Any:
    """Told by its attributes, since a script may have derived a class of its own."""
    state = value.state
    if "low" in state:
        return spaces.Box(state["low"], state["high"], dtype=state.get("dtype") or np.float32)
    if "nvec" in state:
        return spaces.MultiDiscrete(state["nvec"])
    return (spaces.MultiBinary if state.get("shape") else spaces.Discrete)(int(state["n"]))


def activation(value: Any) -> str | None:
    """The one activation that a pickled function or class names."""
    names = {name_of(value)} if isinstance(value, type) else {part for part in parts_of(value) if isinstance(part, str)}
    found = {name.lstrip("_") for name in names} & set(ACTIVATIONS)
    return found.pop() if len(found) == 1 and "<lambda>" not in names else None


def _operations(code: bytes) -> list[int]:
    if len(code) % 2 == 0 and code[-2:] == bytes([_RETURN, 0]):
        return list(code[::2])
    operations, at = [], 0
    while at < len(code):
        operations.append(code[at])
        at += 3 if code[at] >= 90 else 1
    return operations


def _schedule(function: Any) -> Any:
    """A constant, or a table for a schedule that falls straight to zero."""
    if len(codes := old_code.code_objects(function)) != 1:
        return LOST
    code, constants, *_ = codes[0]
    parts = parts_of(function)
    closure = [part["closure_values"] for part in parts if isinstance(part, dict) and "closure_values" in part]
    held = [*constants, *((closure[0] if closure else function.args[-1]) or ())]
    operations = _operations(code)
    numbers = [number for number in held if isinstance(number, float | int | np.floating)]
    if len(numbers) == 1 and sum(operation in _LOAD_NUMBER for operation in operations) == 1:
        rest = [operation for operation in operations if operation not in _LOAD_NUMBER]
        if rest == [_RETURN]:
            return float(numbers[0])
        if rest == [_LOAD_LEFT, _MULTIPLY, _RETURN]:
            return {"$schedule": [0.0, float(numbers[0])], "guessed": True}
    return LOST


def recover(name: str, value: Any) -> Any:
    """A setting in the form that `settings.encode` gives."""
    if isinstance(value, dict):
        return {key: recover(key, part) for key, part in value.items()}
    if not name_of(value):
        return settings.encode(value)
    if name == "act_fun" and (old_code.is_from_library(value) or old_code.only_passes_on(value, activation(value))):
        return activation(value) or LOST
    if name == "cnn_extractor" and old_code.is_from_library(value) and name_of(value) == "nature_cnn":
        return nature_cnn
    if name in ("act_fun", "cnn_extractor"):
        return old_code.function_for(value) or LOST
    if name in settings.SCHEDULED and isinstance(value, Foreign):
        return _schedule(value)
    is_stock_noise = name_of(value) in settings.NOISES and value.path.startswith("stable_baselines.")
    if is_stock_noise and isinstance(value.state, dict):
        return {"$noise": name_of(value), "state": settings.encode(value.state)}
    if name_of(value) == "ExpertDataset" and isinstance(value.state, dict):
        return settings.encode(value.state)
    if name_of(value) == "GoalSelectionStrategy":
        return ("future", "final", "episode", "random")[value.args[0]]
    return LOST
