"""What must be the same when a call of `learn` goes on."""

import dataclasses
import json
import shlex
from typing import Any

from baselines_compat.legacy.files import settings
from baselines_compat.legacy.models.training import LearnCall

_FREE = ("verbose", "n_cpu_tf_sess", "full_tensorboard_log", "render", "render_eval", "policy_kwargs")
_LONGEST_SHOWN = 120
Settings = dict[str, str]


def _text(value: Any) -> str:
    return json.dumps(value, default=lambda part: part.tolist() if hasattr(part, "tolist") else type(part).__name__)


def _callback_names(callback: Any) -> list[str]:
    """The classes and functions that the script passed, without the list and the adapter that we put around them."""
    if type(callback).__name__ == "CallbackList":
        return [name for member in callback.callbacks for name in _callback_names(member)]
    if type(callback).__name__ == "ConvertCallback":
        return [] if callback.callback is None else [getattr(callback.callback, "__name__", "a function")]
    return [type(callback).__name__]


def of(call: LearnCall, command: list[str]) -> Settings:
    """Each setting as text, under the name that the script knows. A schedule is a table of its values."""
    model: Any = call.model
    arguments = {name: getattr(model, name) for name in model._saved_names() if name not in _FREE}
    architecture = model.network.architecture
    values = {
        "the algorithm": model.ALGORITHM,
        "total_timesteps": call.total,
        **settings.encode(arguments | model._also_saved),
        **{
            f"the policy's {field.name}": getattr(architecture, field.name)
            for field in dataclasses.fields(architecture)
        },
        "the observation space": str(model.observation_space),
        "the action space": str(model.action_space),
        "the list of callbacks": _callback_names(call.callback),
    }
    return {name: _text(value) for name, value in values.items()} | {"the command": shlex.join(command)}


def differences(before: Settings, now: Settings) -> list[str]:
    # Another algorithm has other settings altogether.
    names = ["the algorithm"] if before["the algorithm"] != now["the algorithm"] else list(now)
    changed = {name: (before[name], now[name]) for name in names if before.get(name, now[name]) != now[name]}
    return [
        f"{name} differs"
        if len(old + new) > 2 * _LONGEST_SHOWN or "$" in old + new
        else f"{name} was {old}, and is now {new}"
        for name, (old, new) in changed.items()
    ]
