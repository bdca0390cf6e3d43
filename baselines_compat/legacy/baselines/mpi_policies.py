"""The stock policies of ppo1 and trpo_mpi. A script's `policy_fn` makes one, which can act without ever learning."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.legacy.baselines import networks, policy_classes, variables
from baselines_compat.legacy.model_files.weight_names import Variable
from baselines_compat.legacy.policies import general, overrides
from baselines_compat.legacy.stable_baselines import first_weights
from baselines_compat.legacy.stable_baselines.ppo import PPO1
from baselines_compat.legacy.tensorflow import api, tf_util
from baselines_compat.legacy.tensorflow.baselines import policies
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.weights import digest_of
from baselines_compat.support.errors import UserError

_TENSORS = ("pd", "pdtype", "vpred", "ob_rms", "state_in", "state_out", "_act")


def _model_for(policy: type, ob_space: Space, ac_space: Space) -> PPO1:
    model = PPO1(policy, None, _init_setup_model=False)
    model.observation_space = ob_space
    model.action_space = ac_space
    model.setup_model()
    return model


def builds_graph(pi: object) -> bool:
    return not isinstance(pi, Policy) or pi._model is None


def model_of(pi: Any, ob_space: Space, ac_space: Space) -> PPO1:
    """The model that holds the network of what a `policy_fn` has made."""
    if not builds_graph(pi):
        return pi._model
    if not api.is_loaded():
        raise UserError(f"policy_fn must return a policy like baselines' MlpPolicy, not a {type(pi).__name__}.")
    return _model_for(policy_classes.ppo1(pi), ob_space, ac_space)


def _or_graph(describe: Callable[..., None]) -> Callable[..., None]:
    """The constructor, or a graph where a description cannot serve, as when a subclass has its own `_init`."""

    @functools.wraps(describe)
    def construct(self: "Policy", name: str, *args: Any, **kwargs: Any) -> None:
        self.scope = name
        self._arguments = (args, kwargs)
        if overrides.replaced(type(self), ["_init"]):
            return self._build_graph()
        try:
            describe(self, name, *args, **kwargs)
        except NeedsGraph:
            if not (api.is_installed() and hasattr(self, "_init")):
                raise
            self._build_graph()

    return construct


class Policy:
    """`name` is the scope under which `tf_util` saves and loads its weights.

    It becomes a TensorFlow graph if a script's own learner asks for one of its tensors.
    """

    _STATE_KEYS = "scope _model _first_digest"
    recurrent = False
    _model: Any = None
    _arguments: tuple[tuple, dict[str, Any]]

    def __init__(self, name: str, ob_space: Space, ac_space: Space, architecture: Architecture) -> None:
        self.scope = name
        model = self._model = _model_for(general.ready_made(architecture), ob_space, ac_space)
        first_weights.redraw(model, first_weights.normed(len(architecture.actor)))
        self._first_digest = digest_of(model.network)
        variables.declare(name, model)
        if api.is_loaded():  # Such a learner fetches this placeholder before any tensor.
            with contextlib.suppress(UserError):
                tf_util.get_placeholder("ob", api.tf.float32, [None, *ob_space.shape])

    def __getattr__(self, name: str) -> Any:
        if name not in _TENSORS or self._model is None or not (api.is_installed() and hasattr(self, "_init")):
            raise AttributeError(f"{type(self).__name__} has no {name}" + f", which {NEEDS_GRAPH}" * (name in _TENSORS))
        if digest_of(self._model.network) != self._first_digest:
            raise UserError(f"The policy has been trained or loaded, and its {name} would be that of a new one.")
        variables.forget(self._model)
        self._model = None
        self._build_graph()
        return getattr(self, name)

    def _build_graph(self) -> None:
        args, kwargs = self._arguments
        with api.tf.variable_scope(self.scope):
            self._init(*args, **kwargs)
            self.scope = api.tf.get_variable_scope().name

    def act(self, stochastic: bool, ob: ArrayLike) -> tuple[np.ndarray, np.floating]:
        """An unclipped action for one observation, and its value."""
        if self._model is None:
            actions, values = self._act(stochastic, np.asarray(ob)[None])
        else:
            actions, values, _, _ = self._model.step(ob, deterministic=not stochastic)
        return actions[0], values[0]

    def get_variables(self) -> list[Any]:
        if self._model is None:
            return api.tf.global_variables(f"{self.scope}/")
        return [Variable(f"{self.scope}/{name}", shape) for name, shape in self._model.get_parameter_list()]

    def get_trainable_variables(self) -> list[Any]:
        if self._model is None:
            return api.tf.trainable_variables(f"{self.scope}/")
        return [variable for variable in self.get_variables() if "/obs_rms/" not in variable.name]

    def get_initial_state(self) -> list:
        return []


def _refuse_box(ac_space: Space, policy: str) -> None:
    if kind_of(ac_space) == "Box":
        raise NeedsGraph(
            f"For a Box of actions, {policy} has a standard deviation that depends on the observation. That "
            f"{NEEDS_GRAPH}"
        )


class MlpPolicy(Policy):
    """The actor and the critic share nothing but the running statistics of the observations."""

    _init = policies.build_ppo1_mlp

    @_or_graph
    def __init__(
        self,
        name: str,
        ob_space: Space,
        ac_space: Space,
        hid_size: int,
        num_hid_layers: int,
        gaussian_fixed_var: bool = True,
    ) -> None:
        if not gaussian_fixed_var:
            _refuse_box(ac_space, "MlpPolicy(gaussian_fixed_var=False)")
        hidden = (hid_size,) * num_hid_layers
        super().__init__(name, ob_space, ac_space, networks.normalized(Architecture(actor=hidden, critic=hidden)))


class CnnPolicy(Policy):
    """It honours `stochastic=False`, where the original always sampled."""

    _init = policies.build_ppo1_cnn

    @_or_graph
    def __init__(self, name: str, ob_space: Space, ac_space: Space, kind: str = "large") -> None:
        shape = policies.ppo1_cnn_shape(kind)
        _refuse_box(ac_space, "CnnPolicy")
        super().__init__(name, ob_space, ac_space, networks.cnn(**shape))


class NoSharingCnnPolicy(Policy):
    """The actor and the critic each have a small CNN."""

    @_or_graph
    def __init__(self, name: str, ob_space: Space, ac_space: Space) -> None:
        _refuse_box(ac_space, "CnnPolicy")
        super().__init__(name, ob_space, ac_space, networks.actor_critic("cnn_small", value_network="copy"))
