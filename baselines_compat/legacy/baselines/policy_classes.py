"""The policy class for what a script passes to one of baselines' learners: a description, or else a graph to trace."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.baselines import ddpg_parts, networks
from baselines_compat.legacy.policies import general
from baselines_compat.legacy.policies.tracing import baselines, early_baselines
from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.networks.architecture import Architecture


def _traced(kind: str, build_graph: Callable[..., Any], *arguments: Any) -> type:
    members = {"build_graph": staticmethod(functools.partial(build_graph, *arguments))}
    return type("OwnNetwork", (general.BASES[kind],), members)


def _described_or_traced(
    kind: str, describe: Callable[[], Architecture], build_graph: Callable[..., Any], *arguments: Any
) -> type:
    try:
        architecture = describe()
    except NeedsGraph:
        if not api.is_installed():
            raise
        return _traced(kind, build_graph, *arguments)
    return general.ready_made(Architecture(**vars(architecture)))


def actor_critic(network: Any, kwargs: dict[str, Any]) -> type:
    describe = functools.partial(networks.actor_critic, network, **kwargs)
    return _described_or_traced("actor_critic", describe, baselines.actor_critic, network, kwargs)


def q_network(network: Any, kwargs: dict[str, Any]) -> type:
    describe = functools.partial(inspect.unwrap(networks.build_q_func), network, **kwargs)
    return _described_or_traced("dqn", describe, baselines.q_network, network, kwargs)


def ddpg(network: Any, kwargs: dict[str, Any]) -> type:
    describe = functools.partial(networks.actor_and_q_function, network, **kwargs)
    return _described_or_traced("ddpg", describe, baselines.ddpg, network, kwargs)


def early_ddpg(actor: Any, critic: Any, action_space: Space) -> type:
    describe = functools.partial(ddpg_parts.architecture_of, actor, critic, action_space)
    return _described_or_traced("ddpg", describe, baselines.actor_and_critic, actor, critic)


def early(policy: Any, frames: Space | None) -> type:
    if not api.is_installed():
        raise NeedsGraph(f"The policy {getattr(policy, 'func', policy).__name__} {NEEDS_GRAPH}")
    return _traced("actor_critic", early_baselines.early_policy, policy, frames)


def ppo1(pi: Any) -> type:
    return _traced("actor_critic", early_baselines.ppo1_policy, pi)
