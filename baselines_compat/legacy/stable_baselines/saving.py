"""A model's parameters and its files."""

import dataclasses
import functools
import os
from collections import OrderedDict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.model_files import models, settings, training_env, weight_names
from baselines_compat.legacy.model_files.models import Source
from baselines_compat.legacy.model_files.training_env import TrainingEnv
from baselines_compat.legacy.policies import model_methods, own_graphs, registry
from baselines_compat.legacy.policies.arguments import LOST
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.training import Folder
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.discriminator import STATISTICS
from baselines_compat.networks.weights import load_weights, weights_of
from baselines_compat.support import files
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.notices import say_once

if TYPE_CHECKING:
    from typing_extensions import Self

    from baselines_compat.legacy.policies.tracing.trace import Trace

# Spaces and networks are stored apart, and these belong to one process.
_NOT_SAVED = ("policy", "env", "eval_env", "expert_dataset", "tensorboard_log", "_init_setup_model", "comm")
_ALSO_LOADED = (
    "observation_space",
    "action_space",
    "n_envs",
    "num_timesteps",
    "n_sampled_goal",
    "goal_selection_strategy",
    "using_gail",
    "policy_methods",
)
_SHAPE_DDPG = ("normalize_observations", "observation_range")
# The classes of a group have the same parameters, and so open each other's files.
_RELATED = ({"TRPO", "GAIL"}, {"PPO2", "PPO1", "A2C", "ACKTR"})


def read_for_loading(path: Source, custom_objects: dict | None, kwargs: dict[str, Any]) -> tuple[ModelFile, dict]:
    """The file, and all that takes the place of its settings."""
    custom_objects = dict(custom_objects or {})
    given = custom_objects | kwargs
    if not isinstance(given.get("policy"), functools.partial):
        return models.read(path, custom_objects, kwargs), given
    policy, keywords = registry.class_and_kwargs("", given["policy"], given.get("policy_kwargs"))
    file = models.read(path, custom_objects | {"policy_kwargs": keywords}, kwargs | {"policy": policy})
    return file, given | {"policy": policy, "policy_kwargs": (file.settings.get("policy_kwargs") or {}) | keywords}


class Saved:
    """The part of `BaseRLModel` that reads and writes weights and settings."""

    _STATE_KEYS = "_is_untrained"
    ALGORITHM = ""
    KIND = ""  # That of its policies.
    _is_untrained = False  # Whether the weights are those that `setup_model` drew.
    _traced: "Trace | None" = None  # The policy's own TensorFlow graph, if the script has built one.
    _lost: Mapping[str, Any] = {}  # The settings that were code in the model's file, and the defaults in their place.
    _is_from_file = False
    _learnt_in: TrainingEnv | None = None  # The env that the weights come from, if that is known.
    _learns_in: int | None = None  # The `id` of that env while the model has it, since its statistics move on.

    policy: Any
    env: Any
    policy_kwargs: dict[str, Any] | None
    params: Any
    # These three are None until the model has an env, and is set up.
    observation_space: Space
    action_space: Space
    network: Network
    _spare: dict[str, np.ndarray]
    _also_saved: dict[str, Any]

    def _architecture(self) -> Architecture:
        raise NotImplementedError

    def _setting_names(self) -> list[str]:
        return [field.name for field in dataclasses.fields(self)]  # type: ignore[arg-type]

    def _saved_names(self) -> list[str]:
        return [name for name in [*self._setting_names(), "n_envs"] if name not in _NOT_SAVED]

    def _take_settings(self, stored: dict[str, Any]) -> None:
        vars(self).update({name: stored[name] for name in self._saved_names() if name in stored})

    def _note_training_env(self) -> None:
        self._learnt_in, self._learns_in = training_env.describe(self.env), id(self.env)

    def _take_training_env(self, file: ModelFile) -> None:
        self._learnt_in, self._learns_in, self._is_from_file = models.training_env_of(file), None, True

    def _training_env(self) -> TrainingEnv | None:
        if self.env is None or (self._learnt_in and self._learns_in != id(self.env)):
            return self._learnt_in
        present = training_env.describe(self.env)
        # An old file does not say how it learnt, and an env without statistics may be no more than a stand-in.
        return present if self._learnt_in or not self._is_from_file or present.has_statistics else None

    def _old_views(self, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return weight_names.Namer(self.ALGORITHM, self.network.architecture, vars(self), weights, self._spare).views()

    def get_parameters(self) -> OrderedDict:
        """Copies of the weights, with TensorFlow's names and layouts."""
        return OrderedDict((name, view.copy()) for name, view in self._old_views(weights_of(self.network)).items())

    def get_parameter_list(self) -> list[Any]:
        """Each has a name and a shape. Those that a script's own graph holds are TensorFlow's variables."""
        own = {variable.name: variable for variable in self.params} if self._traced else {}
        return [
            own.get(name, weight_names.Variable(name, array.shape)) for name, array in self.get_parameters().items()
        ]

    def load_parameters(
        self, load_path_or_dict: Source | Mapping[str, np.ndarray] | list[np.ndarray], exact_match: bool = True
    ) -> None:
        """From a model file, a dict like that of `get_parameters`, or a list in its order. An error changes nothing."""
        given, weights, file = load_path_or_dict, weights_of(self.network), None
        views = self._old_views(weights)
        if isinstance(given, list):
            if len(given) > len(views):
                say_once(f"load_parameters() uses only the first {len(views)} of the {len(given)} arrays in the list.")
            given = dict(zip(views, given, strict=False))
        elif not isinstance(given, Mapping):
            file = models.read(given, quiet=True, for_old=self._policy_for_old_files())
            given = weight_names.views_of(file)
            given = {name: array for name, array in given.items() if not name.startswith(STATISTICS)}
        given = weight_names.respelt(given, views)
        if unknown := given.keys() - views.keys():
            raise KeyError(f"The model has no parameters called {', '.join(sorted(unknown))}.")
        if exact_match and (missing := views.keys() - given.keys()):
            raise RuntimeError(f"{', '.join(sorted(missing))} are missing. Pass exact_match=False to keep those.")
        if unfit := [name for name in given if np.shape(given[name]) != views[name].shape]:
            raise UserError(f"{unfit[0]} needs the shape {views[unfit[0]].shape}, not {np.shape(given[unfit[0]])}.")
        for name, array in given.items():
            views[name][...] = array
        load_weights(self.network, weights)
        if file is not None:
            self._take_training_env(file)
        self._is_untrained = False

    def _policy_for_old_files(self) -> dict[str, Any]:
        """A script's own layers are read by the policy that made them. For stock ones, any activation will do."""
        if self._traced is None or hasattr(self.policy, "build_graph"):
            return {"any_activation": True}
        return {"policy": self.policy, "policy_kwargs": self.policy_kwargs}

    def save(self, save_path: Source, cloudpickle: bool = False) -> None:
        """Write the launchers' model format. `cloudpickle` only chooses the ending for a name that has none.

        The file is written whole or not at all. It keeps its permissions, a link is followed, and a read-only file is
        refused. A schedule is saved as 1,001 values, or as two if it is a straight line.
        """
        if not isinstance(save_path, Folder):
            return self._as_file().save(save_path)
        ending = "" if os.path.splitext(save_path)[1] else ".pkl" if cloudpickle else ".zip"
        with files.output(os.fspath(save_path) + ending) as file:
            self._as_file().save(file)

    def _as_file(self) -> ModelFile:
        stored = settings.encode({name: getattr(self, name) for name in self._saved_names()})
        stored |= dict.fromkeys(self._still_lost(), LOST)
        stored |= self._also_saved | {"policy": self.policy.__name__}
        if methods := model_methods.needed_by_file(self):
            stored["policy_methods"] = methods
        described = (self.observation_space, self.action_space, self.network.architecture)
        learnt_in = vars(env) if (env := self._training_env()) else None
        return ModelFile(self.ALGORITHM, *described, weights_of(self.network), stored, self._spare, learnt_in)

    @classmethod
    def load(
        cls, load_path: Source, env: AnyEnv | None = None, custom_objects: dict | None = None, **kwargs: object
    ) -> "Self":
        """A model that any release saved. `custom_objects` and `kwargs` take the place of its settings.

        PPO2, PPO1, A2C and ACKTR open each other's files, as do TRPO and GAIL; `TRPO.load(..., using_gail=False)`
        trains on the env's rewards. The network comes from the file, and only its `act_fun` can be changed. A
        launcher's model trains on by this class's rules, so `DQN` uses Adam.
        """
        file, given = read_for_loading(load_path, custom_objects, kwargs)
        both = {cls.ALGORITHM, file.algorithm}
        if len(both) > 1 and not any(both <= group for group in _RELATED):
            raise FailedCheck(f"{load_path} holds a {file.algorithm} model. Open it with {file.algorithm}.load.")
        if len(both) > 1 and both != {"TRPO", "GAIL"}:
            say_once(
                f"{cls.ALGORITHM} takes the weights of a {file.algorithm} model, and any settings of the same name."
            )
        return cls._from_file(file, env, given)

    @classmethod
    def _from_file(cls, file: ModelFile, env: AnyEnv | None, given: dict[str, Any]) -> "Self":
        policy = given.get("policy") or models.policy_of(file)
        model: Any = cls(policy=policy, env=None, _init_setup_model=False)  # type: ignore[call-arg]
        model._take_settings(file.settings)
        model._check_given_to_load(given)
        lost = file.settings[models.LOST_NAMES]
        model._lost = {name: getattr(model, name) for name in model._saved_names() if name in lost}
        vars(model).update(observation_space=file.observation_space, action_space=file.action_space)
        vars(model).update({name: value for name, value in given.items() if name != "policy"})
        model.set_env(env)
        model._take_training_env(file)
        network = file.network()
        if file.architecture.blueprint is not None:
            model._traced = own_graphs.trace_again(model, file, network, given)
        if model._traced is None:
            model_methods.fit_to_file(model, file, given)
        model.set_random_seed(model.seed)
        model._adopt(model._traced.network if model._traced else network, file.spare)
        return model

    def _still_lost(self) -> list[str]:
        return [name for name, default in self._lost.items() if getattr(self, name) is default]

    def _require_whole_settings(self) -> None:
        for name in self._still_lost():
            raise UserError(
                f"The model's {name} was code, which a file does not hold. To train on, pass it as in "
                f"load(path, custom_objects={{'{name}': ...}})."
            )

    def _check_given_to_load(self, given: dict[str, Any]) -> None:
        known = [*self._setting_names(), *_ALSO_LOADED]
        if unknown := [name for name in given if name not in known]:
            say_once(f"{self.ALGORITHM} has no setting {' or '.join(unknown)}, so load() only makes it an attribute.")
        shaping = {name: given[name] for name in _SHAPE_DDPG if name in given and name in known}
        models.refuse_fixed_by_file(self._changed_from(shaping))

    def _changed_from(self, earlier: Mapping[str, Any]) -> list[str]:
        replaced = [name for name in earlier if getattr(self, name) is not earlier[name]]
        return [name for name in replaced if not np.array_equal(getattr(self, name), earlier[name])]
