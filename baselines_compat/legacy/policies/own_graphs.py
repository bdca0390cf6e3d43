"""Where a model meets a policy that builds a TensorFlow graph. Nothing here loads TensorFlow until one does."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.policies.arguments import LOST
from baselines_compat.legacy.policies.model_methods import Model
from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.errors import NeedsGraph
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

if TYPE_CHECKING:
    from baselines_compat.legacy.policies.tracing.trace import Trace


def _variables(traced: "Trace") -> list[Any]:
    by_name = {variable.name: variable for variable in traced.session.graph.get_collection("variables")}
    return [by_name[name] for name in traced.network.blueprint.groups["parameters"]]


# What the old models had of their graphs.
ATTRIBUTES: dict[str, Callable[["Trace"], Any]] = {
    "sess": lambda traced: traced.session,
    "graph": lambda traced: traced.session.graph,
    "params": _variables,
    "policy_tf": lambda traced: traced.policy,
    "step_model": lambda traced: traced.policy,
    "train_model": lambda traced: traced.trained_policy or traced.policy,
}


def _lost(policy_kwargs: dict[str, Any] | None) -> list[str]:
    return [name for name, value in (policy_kwargs or {}).items() if isinstance(value, dict) and value == LOST]


def architecture_of(model: Model) -> Architecture | None:
    """None if only TensorFlow can build the model's policy. Without TensorFlow, that raises `NeedsGraph`."""
    policy = model.policy
    if lost := _lost(model.policy_kwargs):
        raise UserError(f"New weights need the policy's {lost[0]}, which a file cannot hold. Pass it to load().")
    try:
        if hasattr(policy, "build_graph"):
            api.load()
            return None
        architecture = model._architecture()
    except NeedsGraph:
        if not api.is_installed():
            raise
        return None
    if architecture.blueprint is not None:
        raise UserError("Only the policy's own class can draw new weights for this model. Pass it to load().")
    return None if is_traced_anyway(policy, architecture) else architecture


def is_traced_anyway(policy: type, described: Architecture) -> bool:
    needs_graph = bool(overrides.using_session(policy) or overrides.unused_of_policy(policy))
    return needs_graph and api.is_installed() and not callable(described.extractor)


def trace(algorithm: str, policy: Any, values: dict[str, Any], seed: int = 0) -> "Trace":
    """`values` are a model's attributes, or a file's settings with its spaces."""
    from baselines_compat.legacy.policies.tracing import networks
    from baselines_compat.legacy.policies.tracing.trace import Request

    spaces = (values["observation_space"], values["action_space"])
    return networks.traced(Request(algorithm, policy, values.get("policy_kwargs") or {}, *spaces, values, seed))


def trace_again(model: Model, file: ModelFile, stored: Network, given: dict[str, Any]) -> "Trace | None":
    """The script's policy in a session, with a stored network's weights, if it is wanted and is still that network."""
    policy = model.policy
    is_given = bool(given.get("policy") or given.get("policy_kwargs"))
    is_wanted = is_given or overrides.using_session(policy) or file.settings.get("policy_methods") or api.is_loaded()
    is_at_hand = policy.architecture is None and not _lost(model.policy_kwargs)
    if not (is_wanted and is_at_hand and api.is_installed()):
        return None
    from baselines_compat.legacy.policies.tracing.networks import take_weights

    # Building a policy draws its first weights from numpy's stream, which loading a model must leave alone.
    stream = np.random.get_state()
    try:
        traced = trace(model.ALGORITHM, policy, vars(model))
    finally:
        np.random.set_state(stream)
    if take_weights(traced.network, stored):
        return traced
    if is_given:
        raise UserError(f"{policy.__name__}, as load() was given it, builds another network than the file's.")
    if overrides.own_classes(policy):
        say_once(f"{policy.__name__} builds another network than the file's. load() takes the one in the file.")
    return None


def actor_of(traced: "Trace") -> Any:
    """What acts in the place of the network, if the script has replaced a method for that."""
    if traced.actor is not None or not traced.own_methods:
        return traced.actor
    return _AnyBatch(traced.policy) if traced.network.architecture.lstm else traced.policy


class _AnyBatch:
    """A recurrent policy's graph takes a row for each env. This fills up a smaller batch, and a missing state."""

    def __init__(self, policy: Any) -> None:
        self._policy = policy

    def _call(self, method: str, obs: Any, state: Any = None, mask: Any = None, **options: Any) -> Any:
        count, envs = len(obs), self._policy.n_env
        if count > envs:
            raise UserError(f"{type(self._policy).__name__} was built for {envs} envs, and cannot act in {count}.")
        state = self._policy.initial_state if state is None else state
        mask = np.broadcast_to(np.ravel(False if mask is None else mask), count)
        rows = np.arange(envs).clip(max=count - 1)
        results = getattr(self._policy, method)(*(np.asarray(part)[rows] for part in (obs, state, mask)), **options)
        return type(results)(part[:count] for part in results) if isinstance(results, list | tuple) else results[:count]

    step = functools.partialmethod(_call, "step")
    value = functools.partialmethod(_call, "value")
    proba_step = functools.partialmethod(_call, "proba_step")
