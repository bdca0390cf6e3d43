"""The statistics and wrappers of a model whose file lacks them, from where the zoo and the guide put them."""

import ast
import os
import types
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.common.normalize import read_saved
from baselines_compat.legacy.model_files import models
from baselines_compat.legacy.model_files.training_env import Layer, statistics_layer
from baselines_compat.support import old_pickles
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.support.running_stats import RunningMeanStd

_USUAL = ("vecnormalize.pkl", "vec_normalize.pkl", "obs_rms.pkl")
_CONFIG = "config.yml"
_WAY_OUT = "Name the statistics with --vec-normalize, or pass --without VecNormalize if it learnt without."


def _config_in(folder: Path) -> dict[str, Any]:
    """rl-baselines-zoo's settings. Their tag, which would make an OrderedDict, is not followed."""
    if not (path := folder / _CONFIG).is_file():
        return {}
    import yaml

    class Loader(yaml.SafeLoader):
        """It reads any object of Python's as the plain data that it is made from."""

    def as_data(loader: Any, tag: str, node: Any) -> Any:
        return getattr(loader, f"construct_{node.id}")(node, **({} if node.id == "scalar" else {"deep": True}))

    Loader.add_multi_constructor("tag:yaml.org,2002:python/", as_data)
    try:
        content = yaml.load(path.read_bytes(), Loader)
        config = dict(content if isinstance(content, dict) else content[0])
        if isinstance(config.get("normalize"), str):
            config["normalize"] = dict(ast.literal_eval(config["normalize"]))
        return config
    except (yaml.YAMLError, ValueError, SyntaxError, TypeError, LookupError) as error:
        raise UserError(f"{path} is damaged, or is not the zoo's ({type(error).__name__}: {error}).") from None


def _with_defaults(obs_rms: RunningMeanStd, changes: Any = None) -> list[Layer]:
    settings = {"norm_obs": True, "clip_obs": 10.0, "epsilon": 1e-8} | (changes if isinstance(changes, dict) else {})
    return statistics_layer(types.SimpleNamespace(**settings, obs_rms=obs_rms))


def _usual_in(folder: Path) -> list[Path]:
    found = [folder / name for name in _USUAL if (folder / name).is_file()]
    return found[:1] if found and found[0].name == _USUAL[0] and (folder / _CONFIG).exists() else found


def read(path: Path) -> list[Layer]:
    """From what `VecNormalize.save` wrote, from obs_rms.pkl, or from the folder that has one of these."""
    if path.is_dir():
        if len(found := _usual_in(path)) != 1:
            raise UserError(f"{path} has {len(found)} of {', '.join(_USUAL)}. Name the file with the statistics.")
        (path,) = found
    if path.name == "obs_rms.pkl":
        return _with_defaults(
            old_pickles.statistics(old_pickles.read(path), path), _config_in(path.parent).get("normalize")
        )
    return statistics_layer(types.SimpleNamespace(**read_saved(path)))


def _zoo_folder(path: Path, env_id: str) -> Path | None:
    """The zoo has a folder named for the env beside ENV.zip, best_model.zip and its checkpoints."""
    for model in (path, path.resolve()):
        for folder in (model.with_suffix(""), model.parent / env_id):
            if folder.is_dir() and (_usual_in(folder) or (folder / _CONFIG).is_file()):
                return folder
    return None


def zoo_wrappers(path: Path, env_id: str) -> tuple[list[Layer], list[Layer]]:
    """The layers inside and outside the statistics, by the zoo's settings."""
    config = _config_in(folder) if (folder := _zoo_folder(path, env_id)) else {}
    named = config.get("env_wrapper") or []
    names = [next(iter(one)) if isinstance(one, dict) else one for one in (named if type(named) is list else [named])]
    stack = [Layer("VecFrameStack", [config["frame_stack"]])] if config.get("frame_stack") else []
    return [Layer(str(name).rpartition(".")[2]) for name in names], stack


def _holds_statistics(path: Path) -> bool:
    with open(path, "rb") as file:
        return path.name in _USUAL or b"VecNormalize" in file.read(128)  # A pickle starts with its class.


def _may_fit(layers: list[Layer], model: ModelFile) -> bool:
    """Frames may have been stacked after they were normalised."""
    own = model.observation_space.shape
    for shape in (layer.arguments[0].shape for layer in layers if layer.arguments):
        if shape == own or (shape and own and shape[:-1] == own[:-1] and own[-1] % shape[-1] == 0):
            return True
    return False


def _rival(path: Path, model: ModelFile) -> Path | None:
    """Another model in the folder, which the same statistics would fit."""
    for other in sorted(path.parent.iterdir()):
        is_another = other.suffix in (".zip", ".pkl") and other.is_file() and not other.samefile(path)
        if is_another and models.observation_shape(other) == model.observation_space.shape:
            return other
    return None


def _in_own_folder(path: Path, model: ModelFile) -> Path | None:
    readable = [file for file in sorted(path.parent.glob("*.pkl")) if file.is_file() and os.access(file, os.R_OK)]
    fitting = [file for file in readable if _holds_statistics(file) and _may_fit(read(file), model)]
    if not fitting:
        return None
    if len(fitting) > 1 or fitting[0].name not in _USUAL:
        raise UserError(f"{path} may have learnt under {' or '.join(map(str, fitting))}. {_WAY_OUT}")
    if rival := _rival(path, model):
        raise UserError(f"{fitting[0]} may belong to {path.name} or to {rival.name}. {_WAY_OUT}")
    return fitting[0]


def _in_zoo_folder(path: Path, env_id: str) -> Path | None:
    if (folder := _zoo_folder(path, env_id)) is None:
        return None
    config, has_files = _config_in(folder), bool(_usual_in(folder))
    if config.get("normalize") and not has_files:
        raise UserError(f"{folder / _CONFIG} asks for statistics that are missing. {_WAY_OUT}")
    if config and not config.get("normalize") and has_files:
        if "n_timesteps" in config:  # The zoo requires this setting, and keeps some statistics of earlier models.
            return None
        raise UserError(f"{folder / _CONFIG} is not the zoo's, and does not ask for the statistics there. {_WAY_OUT}")
    return folder if has_files else None


def find(path: Path, model: ModelFile, env_id: str) -> list[Layer]:
    """The statistics of the model at `path`, if it has any."""
    if "ob_rms/mean:0" in (variables := model.settings.get("variables", {})):  # Those of VecNormalize(use_tf=True).
        obs_rms = RunningMeanStd()
        obs_rms.mean, obs_rms.var = variables["ob_rms/mean:0"], variables["ob_rms/std:0"]
        return _with_defaults(obs_rms)
    found = _in_zoo_folder(path, env_id) or _in_own_folder(path, model) or _in_own_folder(path.resolve(), model)
    if found is None:
        return []
    say_once(f"{path} is played with the statistics in {found}.")
    return read(found)
