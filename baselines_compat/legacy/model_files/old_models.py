"""The zips and pickles that stable-baselines 2 saved, as `ModelFile`s."""

import base64
import dataclasses
import io
import json
from typing import Any

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.model_files import absent_policies, old_code, old_graphs, old_networks, old_settings
from baselines_compat.legacy.policies import general, own_graphs, registry
from baselines_compat.legacy.policies.arguments import LOST, ddpg_inputs
from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.activations import activation_name
from baselines_compat.legacy.tensorflow.errors import NeedsGraph
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support import archive, old_pickles
from baselines_compat.support.archive import DamagedFile
from baselines_compat.support.errors import UserError

_KINDS = {"DQN": "dqn", "SAC": "sac", "TD3": "td3", "DDPG": "ddpg"}
LAYERS = ("extractor", "shared", "lstm", "after_lstm", "actor", "critic", "layer_norm", "dueling", "activation")
_SPACES = ("observation_space", "action_space")
_NO_SETTINGS = (
    *_SPACES,
    "her_obs_space",
    "her_action_space",
    "policy",
    "model_class",
    "memory_policy",
    "replay_buffer",
)


def from_zip(entries: dict[str, bytes], name: object, given: dict[str, Any]) -> tuple[Any, Any]:
    """The data and the weights. A value that is `given` may be damaged."""
    data = json.loads(entries["data"])
    for key, value in data.items():
        if isinstance(value, dict) and ":serialized:" in value:
            try:
                data[key] = old_pickles.loads(base64.b64decode(value[":serialized:"]), f"{key} in {name}")
            except ValueError:
                if key not in given:
                    raise
                data[key] = None
    arrays = archive.unzip(io.BytesIO(entries["parameters"]), name)
    return data, {key: archive.array_from(arrays[f"{key}.npy"]) for key in json.loads(entries["parameter_list"])}


def _without_partial(data: dict[str, Any]) -> dict[str, Any]:
    """The keywords of a `functools.partial` as the policy join `policy_kwargs`."""
    if isinstance(data.get("policy"), type) or old_pickles.name_of(data.get("policy")) != "partial":
        return data
    policy, _, keywords, _ = data["policy"].state
    return data | {"policy": policy, "policy_kwargs": (keywords or {}) | (data.get("policy_kwargs") or {})}


def _policy_class(stored: Any, kind: str) -> Any:
    """The class that the file names, if it is ours, or if the script has defined the same."""
    if isinstance(stored, type):
        is_own = not old_code.is_from_library(stored)
        found = registry.known(kind, old_pickles.name_of(stored), prefer_own=is_own)
        return found if found and general.is_own(found) == is_own else None
    return next((cls for cls in reversed(registry.classes_of(kind)) if old_code.is_same(cls, stored)), None)


def _stated(file: ModelFile, policy: Any, stored: Any, kwargs: dict[str, Any], name: object) -> Architecture:
    """What the policy's class and arguments say of the network. Only the activation cannot be seen in the weights."""
    kind = file.architecture.kind
    words = (part for part in old_pickles.parts_of(stored) if isinstance(part, str))
    if policy is None and "act_fun" not in kwargs and "act_fun" in words:
        kwargs = kwargs | {"act_fun": old_settings.activation(stored) or LOST}
    if kwargs.get("act_fun") == LOST:
        raise UserError(
            f"{name} has its activation as code, which is never run. Pass the function or its name, as in "
            "load(path, custom_objects={'policy_kwargs': {'act_fun': 'relu'}})."
        )
    if policy is not None:
        usable = {key: value for key, value in kwargs.items() if value is not LOST}
        return general.architecture_of(policy, file.observation_space, file.action_space, usable)
    default = "tanh" if kind == "actor_critic" else "relu"
    return Architecture(kind=kind, activation=activation_name(kwargs.get("act_fun", default)))


def _describe(architecture: Architecture) -> str:
    plain = dataclasses.asdict(Architecture(kind=architecture.kind, activation=""))
    return ", ".join(f"{key} {value}" for key in LAYERS if (value := getattr(architecture, key)) != plain[key])


def _require_stock(stored: Any, kwargs: dict[str, Any], fitted: Architecture, name: object) -> None:
    """Weights show the sizes of the layers, but not what lies between them."""
    lost = [key for key, value in kwargs.items() if value is LOST]
    if lost or not absent_policies.is_stock(stored, fitted):
        missing = lost[0] if lost else f"class {vars(stored)['path']}" if isinstance(stored, type) else "class"
        raise UserError(
            f"{name} needs its policy's {missing}, as it was in training, since weights do not show the activation. "
            "Define or import it before load(), or give evaluate --import MODULE. If the layers were the stock ones, "
            "you can name the activation instead, as in load(path, custom_objects={'policy_kwargs': "
            "{'act_fun': 'tanh'}}), and save that model for evaluate."
        )


def convert(data: Any, arrays: Any, name: object, given: dict[str, Any]) -> ModelFile:
    algorithm = old_settings.algorithm_of(data)
    data = _without_partial(data)
    every = old_networks.in_order(arrays)
    if algorithm is None or not all(np.asarray(array).dtype.kind == "f" for array in every):
        raise DamagedFile(f"{name} does not hold a stable-baselines model.")
    arrays = (
        list(map(np.asarray, arrays)) if isinstance(arrays, list) else {k: np.asarray(v) for k, v in arrays.items()}
    )
    kind = _KINDS.get(algorithm, "actor_critic")
    stored = {key: old_settings.recover(key, value) for key, value in data.items() if key not in _NO_SETTINGS}
    spaces = [given.get(key) or old_settings.space(data[key]) for key in _SPACES]
    file = ModelFile(algorithm, spaces[0], spaces[1], Architecture(kind=kind), {}, stored)

    policy = given.get("policy") or _policy_class(data["policy"], kind)
    if isinstance(policy, str):
        policy = registry.get_policy_from_name(general.BASES[kind], policy)
    kwargs = (stored.get("policy_kwargs") or {}) | (given.get("policy_kwargs") or {})
    if given.get("any_activation") and ("act_fun" in kwargs or policy is None):
        kwargs["act_fun"] = "tanh"
    try:
        stated = _stated(file, policy, data["policy"], kwargs, name)
    except NeedsGraph:
        if policy is not None and api.is_installed():
            return old_graphs.convert(file, policy, kwargs, arrays, name)
        if given.get("policy") or isinstance(data["policy"], type):
            raise
        policy = None  # The weights may yet fit a stock network.
        stated = _stated(file, policy, data["policy"], kwargs, name)
    if policy is not None and own_graphs.is_traced_anyway(policy, stated):
        return old_graphs.convert(file, policy, kwargs, arrays, name)
    file.architecture = dataclasses.replace(stated, **ddpg_inputs(stored) if kind == "ddpg" else {})
    fitted = old_networks.fit(file, arrays)
    if fitted is None:
        raise DamagedFile(
            f"The weights in {name} fit no network that the standard policies build for its spaces. "
            "It is damaged, or its policy built TensorFlow layers of its own. For those, define or import the "
            "policy's class before load(), or pass it as policy=, with any cnn_extractor in policy_kwargs."
        )
    if policy is not None and given.get("policy_kwargs") and fitted.architecture != file.architecture:
        raise UserError(f"policy_kwargs do not fit the weights in {name}, which have {_describe(fitted.architecture)}.")
    certain = policy is not None and fitted.architecture == file.architecture and LOST not in kwargs.values()
    if not (certain or given.get("any_activation") or "act_fun" in (given.get("policy_kwargs") or {})):
        _require_stock(data["policy"], kwargs, fitted.architecture, name)
    if policy is None and (methods := absent_policies.own_methods(data["policy"])):
        fitted.settings["policy_methods"] = methods
    fitted.settings["policy"] = policy.__name__ if certain else None
    return fitted
