"""The settings that a call of `learn` has beyond those of any resume point: the model's, and its own."""

import dataclasses
import json
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.differences import Difference, Sort
from baselines_compat.experience import demonstrations
from baselines_compat.legacy.model_files.settings import encode
from baselines_compat.legacy.resume import settings
from baselines_compat.legacy.resume.call import Call
from baselines_compat.legacy.resume.session import Session
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.weights import digest_of
from baselines_compat.support import digests

_FREE = ("verbose", "n_cpu_tf_sess", "full_tensorboard_log", "render", "render_eval", "policy_kwargs")


class Start(settings.Start):
    weights: str  # A digest.
    threads: int
    expert: str | None  # A digest of GAIL's data.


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
    return {"$digest": digests.sha256(text)}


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
        **encode(arguments | model._also_saved),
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
    return Start(
        **settings.of({name: _text(value) for name, value in values.items()}, session),
        weights=digest_of(model.network),
        threads=call.threads,
        expert=_expert_digest(model),
    )


def judge(before: Start, now: Start, in_objects: list[Difference], session: Session) -> settings.Verdict:
    old, new = before["settings"]["the algorithm"], now["settings"]["the algorithm"]
    if old != new:  # It has other settings altogether.
        return settings.Verdict([f"the algorithm was {old}, and is now {new}"], [], is_edited=True)
    if before["expert"] != now["expert"]:
        in_objects = [*in_objects, Difference("expert_dataset holds other steps", Sort.CONSTANT)]
    verdict = settings.judge(before, now, in_objects, session)
    if before["weights"] != now["weights"]:
        verdict.noted.append("the script has made or loaded other weights, and the checkpoint's take their place")
    if before["threads"] != now["threads"]:
        verdict.noted.append(f"torch had {before['threads']} threads, and rounds differently on {now['threads']}")
    return verdict
