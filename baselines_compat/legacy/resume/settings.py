"""What must be the same when a call of `learn` goes on.

Refused are other arguments of the script, the model or `learn`; other envs, wrappers or callbacks; another constant
argument that one of those keeps under its own name; another number in its code; and, if the script was edited, any
other constant that it uses. Only reported are other edits of that code, other first weights or threads, and a constant
that differs in an unedited script. Clock readings and paths may differ.
"""

import dataclasses
import hashlib
import json
import shlex
from typing import Any, NamedTuple, TypedDict

import numpy as np

from baselines_compat.checkpoints.objects.restarts import Difference, Severity
from baselines_compat.experience import demonstrations
from baselines_compat.legacy.model_files import settings
from baselines_compat.legacy.resume.call import Call
from baselines_compat.legacy.resume.session import Session
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.weights import digest_of

_FREE = ("verbose", "n_cpu_tf_sess", "full_tensorboard_log", "render", "render_eval", "policy_kwargs")
_LONGEST_SHOWN = 120
Settings = dict[str, str]


class Start(TypedDict):
    """How a call of `learn` began."""

    settings: Settings
    source: str  # A digest of the script's text.
    weights: str  # A digest too.
    threads: int
    expert: str | None  # A digest of GAIL's data.


class Verdict(NamedTuple):
    refused: list[str]
    noted: list[str]
    is_edited: bool


def _text(value: Any) -> str:
    return json.dumps(value, default=lambda part: part.tolist() if hasattr(part, "tolist") else type(part).__name__)


def _callback_names(callback: Any) -> list[str]:
    """The classes and functions that the script passed, without the list and the adapter that we put around them."""
    if type(callback).__name__ == "CallbackList":
        return [name for member in callback.callbacks for name in _callback_names(member)]
    if type(callback).__name__ == "ConvertCallback":
        return [] if callback.callback is None else [getattr(callback.callback, "__name__", "a function")]
    return [type(callback).__name__]


def _graph_digest(architecture: Architecture) -> dict[str, str] | None:
    """Large constants count only by their shapes, since a script without a seed may draw them anew."""
    if architecture.blueprint is None:
        return None
    text = json.dumps(architecture.blueprint.to_json(), default=lambda array: array.shape)
    return {"$digest": hashlib.sha256(text.encode()).hexdigest()}


def _expert_digest(model: Any) -> str | None:
    dataset = getattr(model, "expert_dataset", None)
    arrays = [getattr(dataset, name, None) for name in ("observations", "actions")]
    is_plain = all(isinstance(array, np.ndarray) and not array.dtype.hasobject for array in arrays)
    return demonstrations.digest(*arrays) if is_plain else None  # type: ignore[arg-type]


def of(call: Call, session: Session) -> Start:
    """Each setting is text, under the name that the script knows. A schedule is a table of its values."""
    model = call.model
    arguments = {name: getattr(model, name) for name in model._saved_names() if name not in _FREE}
    architecture = model.network.architecture
    values = {
        "the algorithm": model.ALGORITHM,
        "total_timesteps": call.total,
        **settings.encode(arguments | model._also_saved),
        **{
            f"the policy's {field.name}": getattr(architecture, field.name)
            for field in dataclasses.fields(architecture)
            if field.name != "blueprint"
        },
        "the policy's graph": _graph_digest(architecture),
        "the observation space": str(model.observation_space),
        "the action space": str(model.action_space),
        "the list of callbacks": _callback_names(call.callback),
    }
    texts = {name: _text(value) for name, value in values.items()} | {"the command": shlex.join(session.command)}
    return Start(
        settings=texts,
        source=session.source_digest,
        weights=digest_of(model.network),
        threads=call.threads,
        expert=_expert_digest(model),
    )


def judge(before: Start, now: Start, in_objects: list[Difference]) -> Verdict:
    verdict = Verdict(_differences(before["settings"], now["settings"]), [], before["source"] != now["source"])
    # Where the script and its command are as they were, a difference may come from outside, as a process id does.
    is_deliberate = verdict.is_edited or before["settings"]["the command"] != now["settings"]["the command"]
    refused = (Severity.SETTING, Severity.CONSTANT) if is_deliberate else (Severity.SETTING,)
    for difference in in_objects:
        (verdict.refused if difference.severity in refused else verdict.noted).append(difference.description)
    if before["expert"] != now["expert"]:
        # An unedited script may have recorded its expert anew, in an env without a seed.
        (verdict.refused if is_deliberate else verdict.noted).append("expert_dataset holds other steps")
    if before["weights"] != now["weights"]:
        verdict.noted.append("the script has made or loaded other weights, and the checkpoint's take their place")
    if before["threads"] != now["threads"]:
        verdict.noted.append(f"torch had {before['threads']} threads, and rounds differently on {now['threads']}")
    return verdict


def _differences(before: Settings, now: Settings) -> list[str]:
    # Another algorithm has other settings altogether.
    names = ["the algorithm"] if before["the algorithm"] != now["the algorithm"] else list(now)
    return [_change(name, before[name], now[name]) for name in names if before.get(name, now[name]) != now[name]]


def _change(name: str, old: str, new: str) -> str:
    is_table = '{"$' in old + new or max(len(old), len(new)) > _LONGEST_SHOWN
    return f"{name} differs" if is_table else f"{name} was {old}, and is now {new}"
