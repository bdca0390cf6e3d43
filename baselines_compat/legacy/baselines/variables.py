"""baselines' `save` and `load`, which move weights in and out of models and of a script's own graph."""

import io
import os
import pickle
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.legacy.baselines import env_statistics, variable_names
from baselines_compat.legacy.model_files import models, weight_names
from baselines_compat.legacy.model_files.weight_names import Variable
from baselines_compat.legacy.stable_baselines.saving import Saved
from baselines_compat.legacy.tensorflow import api, checkpoints
from baselines_compat.legacy.tensorflow.checkpoints import Variables
from baselines_compat.support import archive, old_pickles
from baselines_compat.support.errors import UserError
from baselines_compat.support.files import output

KIND, VERSION = "variables", 1
Path = str | os.PathLike
_NUMBERS = "fiub"

# The latest model under each scope, in the place of TensorFlow's default graph.
_models: dict[str, Saved] = {}
_IN_GRAPH = ("models",)  # TensorFlow exports only the collections whose key is a string.
_in_some_graph: weakref.WeakSet[Saved] = weakref.WeakSet()


def declare(scope: str, model: Saved) -> None:
    _models.pop(scope, None)
    _models[scope] = model
    if api.is_loaded():
        api.tf.add_to_collection(_IN_GRAPH, (scope, model))
        _in_some_graph.add(model)


def _known_to(sess: object) -> dict[str, Saved]:
    """A script may keep several models of one scope apart, each in a graph of its own."""
    in_graph = dict(checkpoints.graph_of(sess).get_collection(_IN_GRAPH)) if api.is_loaded() else {}
    in_no_graph = {scope: model for scope, model in _models.items() if model not in _in_some_graph}
    return in_no_graph | in_graph if in_graph else _models


def forget(model: Saved) -> None:
    for scope in [scope for scope in _models if _models[scope] is model]:
        del _models[scope]
    declared_in_graph = api.tf.get_collection_ref(_IN_GRAPH)
    declared_in_graph[:] = [pair for pair in declared_in_graph if pair[1] is not model]


def declared(scope: str) -> Saved | None:
    return _models.get(scope)


def _make_folder_for(path: Path) -> Path:
    os.makedirs(os.path.dirname(path := os.path.expanduser(path)) or ".", exist_ok=True)
    return path


def save(model: Saved, path: Path) -> None:
    """Under exactly this name, with no ending added."""
    stored = model._as_file()
    if statistics := env_statistics.arrays():
        stored.settings["variables"] = statistics
    with output(_make_folder_for(path)) as file:
        stored.save(file)


def _listed(variables: Variables) -> Variables:
    """An empty list stands for all variables, as in baselines."""
    return variables if variables is None or isinstance(variables, Mapping) else list(variables) or None


def _names_in_models(variables: Variables) -> list[str] | None:
    return None if variables is None else [one.name for one in variables if isinstance(one, Variable)]


def _save(path: Path, variables: Variables, sess: object, with_checkpoint: bool) -> None:
    variables, known = _listed(variables), _known_to(sess)
    arrays = {f"{scope}/{name}": array for scope in known for name, array in known[scope].get_parameters().items()}
    graph = checkpoints.arrays(sess, variables)
    if not (arrays or graph):
        raise UserError("There are no variables to save. Make a policy, call learn(), or enter your session first.")
    if (listed := _names_in_models(variables)) is not None:
        arrays |= env_statistics.arrays()
        arrays = {name: arrays[name] for name in listed}
    # A script's own variable may be infinite on purpose, as a best score starts out.
    broken = [name for name in arrays if not np.isfinite(arrays[name]).all()]
    if broken := broken + [name for name in graph if graph[name].dtype.kind == "f" and np.isnan(graph[name]).any()]:
        raise UserError(f"The variables are not saved, since they are NaN or infinite, as in {broken[0]}.")
    if odd := [name for name in graph if graph[name].dtype.kind not in _NUMBERS]:
        raise UserError(f"{odd[0]} does not hold real numbers. Save it with tf.train.Saver, or list the others.")
    if listed is None:
        arrays |= env_statistics.arrays()
    with output(path := _make_folder_for(path)) as file:
        archive.write(file, KIND, VERSION, {"arrays": arrays} | ({"graph": graph} if graph else {}))
    if graph and with_checkpoint:
        checkpoints.write_checkpoint(path, sess, variables)


def save_variables(save_path: Path, variables: Variables = None, sess: object = None) -> None:
    """The weights of all the script's models and of its own graph, or only those listed."""
    _save(save_path, variables, sess, with_checkpoint=False)


def _session_and_list(sess: object, var_list: Variables) -> tuple[object, Variables]:
    """In one release of baselines, the list came second."""
    return (None, sess) if isinstance(sess, list | tuple | dict) else (sess, var_list)


def save_state(fname: Path, sess: object = None, var_list: Variables = None) -> None:
    """The script's own variables also go into a TensorFlow checkpoint of that name."""
    sess, var_list = _session_and_list(sess, var_list)
    _save(fname, var_list, sess, with_checkpoint=True)


class _Contents(NamedTuple):
    kind: str  # "model", "dump" or KIND.
    arrays: Any  # For models. Of a model file, these are only the env's statistics.
    graph: Any  # For a script's own variables, by their names or in their order.

    @property
    def named(self) -> dict[str, np.ndarray]:
        """The arrays for models, unless they are a list without names."""
        return self.arrays if isinstance(self.arrays, dict) else {}


def _read(path: Path) -> _Contents:
    if not os.path.isfile(path) and checkpoints.is_checkpoint(path):
        arrays = checkpoints.read_checkpoint(path)
        return _Contents("dump", arrays, arrays)
    data = old_pickles.contents(path)
    if data.startswith(pickle.PROTO):
        arrays = _checked(old_pickles.loads(data, path), path, may_be_list=True)
        return _Contents("dump", arrays, arrays)
    if data.startswith(b"PK") and f"{KIND}.json" in (entries := archive.unzip(io.BytesIO(data), path)):
        content = archive.decode(entries, path, KIND, VERSION)
        arrays, graph = _checked(content.get("arrays"), path), _checked(content.get("graph", {}), path)
        # A graph's variables have the old names, so a stock model can take them as it takes a dump.
        is_graph_only = graph and all(name.startswith(env_statistics.SCOPES) for name in arrays)
        return _Contents("dump", arrays | graph, graph) if is_graph_only else _Contents(KIND, arrays, graph)
    file = models.read(path, quiet=True, for_old={"any_activation": True})
    graph = {} if file.architecture.blueprint is None else weight_names.views_of(file)
    return _Contents("model", file.settings.get("variables", {}), graph)


def _checked(arrays: Any, path: Path, may_be_list: bool = False) -> Any:
    is_named = isinstance(arrays, dict) and all(isinstance(name, str) for name in arrays)
    parts = arrays.values() if is_named else arrays if isinstance(arrays, list) and may_be_list else [None]
    if not all(isinstance(part, np.ndarray | np.generic) and part.dtype.kind in _NUMBERS for part in parts):
        raise UserError(f"{path} does not hold baselines' variables.")
    return arrays


def _under(scope: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: array for name, array in arrays.items() if name.startswith(f"{scope}/")}


def _parameters(model: Saved, scope: str, kind: str, arrays: Any, path: Path) -> dict[str, np.ndarray]:
    """The file's arrays for this model, under the names of its `get_parameters`."""
    own = model.get_parameters()
    if model.network.architecture.blueprint is not None and kind == "dump":
        return variable_names.for_own_graph(arrays, own, path)
    if isinstance(arrays, list):
        return variable_names.from_list(arrays, own, path)
    arrays = {name: array for name, array in arrays.items() if not name.startswith(env_statistics.SCOPES)}
    if kind == "dump":
        return variable_names.from_dump(_under(scope, arrays) or arrays, scope, own)
    scopes = {name.partition("/")[0] for name in arrays}
    if not _under(scope, arrays) and len(scopes) == 1:
        (scope,) = scopes
    return {name.removeprefix(f"{scope}/"): array for name, array in _under(scope, arrays).items()}


def _load_model(saved: _Contents, model: Saved, scope: str, listed: list[str] | None, path: Path) -> None:
    if saved.kind == "model":
        return model.load_parameters(path)
    own, found = model.get_parameters(), _parameters(model, scope, saved.kind, saved.arrays, path)
    wanted = [name for name in own if listed is None or f"{scope}/{name}" in listed]
    odd = (found.keys() - own.keys()) | (set(wanted) - found.keys())
    if odd := odd - model._spare.keys():
        raise UserError(f"{path} was not saved from this network: only one of the two has {min(odd)}.")
    model.load_parameters({name: found[name] for name in wanted if name in found}, exact_match=False)


def load(model: Saved, path: Path, scope: str = "model") -> None:
    """From what `save` or `save_variables` wrote, or from baselines' own dump of its variables."""
    saved = _read(path := os.path.expanduser(path))
    _load_model(saved, model, scope, None, path)
    env_statistics.restore(saved.named, path, model.env)


def _load_models(saved: _Contents, listed: list[str] | None, known: dict[str, Saved], path: Path) -> None:
    """Into each model whose scope the file has. A file without scopes goes into the latest model."""
    candidates = [scope for scope in known if listed is None or any(name.startswith(f"{scope}/") for name in listed)]
    scopes = [scope for scope in candidates if _under(scope, saved.named)]
    if not scopes and (saved.arrays or saved.kind == "model"):
        scopes = candidates[-1:]
    if left := [scope for scope in candidates if scope not in scopes]:
        raise UserError(f"{path} has nothing for {' or '.join(left)}. To load only some variables, list them.")
    for scope in scopes:
        _load_model(saved, known[scope], scope, listed, path)


def _load_graph(saved: _Contents, variables: Variables, sess: object, path: Path) -> _Contents:
    """Returns what is left for the models."""
    own, graph, known = checkpoints.by_name(sess, variables), saved.graph, _known_to(sess)
    if isinstance(graph, list):
        graph = dict(zip(own, graph, strict=True)) if len(graph) == len(own) else {}
    checkpoints.assign(graph, sess, variables)
    if saved.kind != "dump":
        return saved
    left = saved.named
    in_models = tuple(f"{scope}/" for scope in known)
    return saved._replace(arrays={name: left[name] for name in left if name not in own or name.startswith(in_models)})


def _load(saved: _Contents, variables: Variables, sess: object, path: Path) -> None:
    variables, known = _listed(variables), _known_to(sess)
    if checkpoints.by_name(sess, variables):
        saved = _load_graph(saved, variables, sess, path)
    elif not known:
        raise UserError("There are no variables to load into. Make a policy, or call learn(), first.")
    _load_models(saved, _names_in_models(variables), known, path)
    if variables is None:
        latest_env = [*known.values()][-1].env if known else None
        env_statistics.restore(saved.named, path, latest_env)


def load_variables(load_path: Path, variables: Variables = None, sess: object = None) -> None:
    """Into the script's models and its own graph, or only into the variables listed."""
    path = os.path.expanduser(load_path)
    _load(_read(path), variables, sess, path)


def load_state(fname: Path, sess: object = None, var_list: Variables = None) -> None:
    sess, var_list = _session_and_list(sess, var_list)
    saved = _read(path := os.path.expanduser(fname))
    if saved.graph and os.path.isfile(path) and checkpoints.is_checkpoint(path) and checkpoints.by_name(sess):
        # The script's own Saver may have written to this name since `save_state` did.
        saved = saved._replace(graph=checkpoints.read_checkpoint(path))
    _load(saved, var_list, sess, path)
