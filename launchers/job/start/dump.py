"""The model in a file that OpenAI baselines saved, which holds nothing but its variables."""

import itertools
import pickle
from pathlib import Path

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.baselines import env_statistics, networks, variable_names
from baselines_compat.legacy.model_files import weight_names
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import weights_of
from baselines_compat.support import old_pickles
from baselines_compat.support.errors import UserError

Arrays = dict[str, np.ndarray]
_SCOPES = {"ppo2_model": "PPO2", "a2c_model": "A2C", "acktr_model": "ACKTR", "pi": "PPO1"}
_WAY_OUT = "Open it with load_path= in its own script, save that model, and load the new file."


def variables_in(path: Path) -> Arrays | None:
    """None for a file of another kind."""
    data = old_pickles.contents(path)
    content = old_pickles.loads(data, path) if data.startswith(pickle.PROTO) else None
    if isinstance(content, list):
        raise UserError(f"It has only a list of arrays, which does not show its network. {_WAY_OUT}")
    return {str(name): np.asarray(value) for name, value in content.items()} if isinstance(content, dict) else None


def _widths(named: Arrays, stem: str) -> tuple[int, ...]:
    biases = (f"model/{stem}_fc{index}/b:0" for index in itertools.count())
    return tuple(named[name].size for name in itertools.takewhile(named.__contains__, biases))


def _architecture(named: Arrays, activation: str) -> Architecture:
    """`named` has the variables under stable-baselines' names, with the policy's layers taken as shared."""
    policy, value = _widths(named, "shared"), _widths(named, "vf")
    found = Architecture(
        extractor="cnn" if "model/c1/w:0" in named else None,
        critic_extractor="model/vf/c1/w:0" in named,
        divisor=255 if "model/c1/w:0" in named else None,
        lstm=np.size(named.get("model/lstm1/b:0", ())) // 4,
        lstm_layer_norm="model/lstm1/gx:0" in named,
        shared=() if value else policy,
        actor=policy if value else (),
        critic=value,
        activation=activation,
    )
    return networks.normalized(found) if "input/obs_rms/count:0" in named else found


def as_model(variables: Arrays, observation_space: Space, action_space: Space, activation: str) -> ModelFile:
    scope = next((scope for scope in _SCOPES if any(name.startswith(f"{scope}/") for name in variables)), None)
    if scope is None:
        raise UserError(f"It has no variables of baselines' ppo1, ppo2, a2c, acktr or trpo. {_WAY_OUT}")
    dumped = {name: array for name, array in variables.items() if name.startswith(f"{scope}/")}
    architecture = _architecture(variable_names.from_dump(dumped, scope, {}), activation)
    weights = weights_of(build(observation_space, action_space, architecture))
    statistics = {name: array for name, array in variables.items() if name.startswith(env_statistics.SCOPES)}
    model = ModelFile(_SCOPES[scope], observation_space, action_space, architecture, weights, {"variables": statistics})
    views = weight_names.views_of(model)
    named = variable_names.from_dump(dumped, scope, views)
    for name in sorted((views.keys() | named.keys()) - model.spare.keys()):
        if name not in views or name not in named:
            raise UserError(f"Its network is not a stock one, as {name} shows. {_WAY_OUT}")
        if named[name].shape != views[name].shape:
            raise UserError(f"Its {name} has the shape {named[name].shape}, and this env needs {views[name].shape}.")
        views[name][...] = named[name]
    return model
