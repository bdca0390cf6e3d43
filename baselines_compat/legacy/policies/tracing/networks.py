"""From a traced graph to the network that stands for it."""

import dataclasses

import torch

from baselines_compat.legacy.policies.tracing import checks, own_distribution, stable_baselines
from baselines_compat.legacy.policies.tracing.mirror import Mirror
from baselines_compat.legacy.policies.tracing.trace import Request, Trace
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.to_torch import translation
from baselines_compat.networks.base import Network
from baselines_compat.networks.weights import load_weights, weights_of
from baselines_compat.tf_graphs.blueprint import Blueprint
from baselines_compat.tf_graphs.networks.actor_critic import TranslatedActorCritic
from baselines_compat.tf_graphs.networks.base import Translated, old_views
from baselines_compat.tf_graphs.networks.kinds import build_translated


def _blueprint(trace: Trace) -> Blueprint:
    """Variables that no output needs are kept too, since files and `get_parameters` have them."""
    graph = translation.translate(trace.inputs, trace.outputs)
    variables = {
        variable.name: graph.variables.get(variable.name) or translation.describe(variable)
        for variable in tf.global_variables()
        if variable.name in graph.variables or variable.name.startswith(trace.scope)
    }
    groups = {"parameters": list(variables)} | trace.groups
    return Blueprint(graph=dataclasses.replace(graph, variables=variables), groups=groups, **trace.blueprint)


def traced(request: Request) -> Trace:
    """The trace's network has the graph's first weights, and its session mirrors that network from then on."""
    # A policy class of baselines has its own way to build the graph.
    trace = getattr(request.policy, "build_graph", stable_baselines.build)(request)
    with trace.session.graph.as_default():
        # ACER takes the softmax of the outputs, whatever the distribution is.
        if own_distribution.is_own(trace.distribution) and not trace.architecture.action_values:
            own_distribution.add_to(trace)
        architecture = dataclasses.replace(trace.architecture, blueprint=_blueprint(trace))
        network = build_translated(request.observation_space, request.action_space, architecture)
        mirror = Mirror(trace.session, network.blueprint.graph.variables, network.variables)
        checks.check_translation(trace, network, mirror)
    if isinstance(network, TranslatedActorCritic):
        network.blueprint.trains_as_it_acts = checks.trains_as_it_acts(network)
    network.initialize(request.seed)
    trace.network = network
    return trace


@torch.no_grad()
def take_weights(network: Translated, stored: Network) -> bool:
    """Give a network the weights of a stored one. It returns whether the two are then the same."""
    assert isinstance(stored, Translated)
    weights, stored_weights = weights_of(network), weights_of(stored)
    views, stored_views = old_views(network.blueprint, weights), old_views(stored.blueprint, stored_weights)
    if {name: view.shape for name, view in views.items()} != {name: view.shape for name, view in stored_views.items()}:
        return False
    for name, view in views.items():
        view[...] = stored_views[name]
    load_weights(network, weights | {name: array for name, array in stored_weights.items() if "stored." not in name})
    return checks.behave_alike(network, stored)
