"""baselines' networks, in the script's default graph and under the scopes that each learner gave them."""

import copy
import dataclasses
import inspect
from typing import Any

from baselines_compat.legacy.policies.arguments import ddpg_inputs
from baselines_compat.legacy.policies.tracing import trace as tracing
from baselines_compat.legacy.policies.tracing.trace import Request, Tensors, Trace, names_of
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.baselines import models
from baselines_compat.legacy.tensorflow.baselines.ddpg import Model
from baselines_compat.legacy.tensorflow.baselines.policies import PolicyWithValue, build_policy
from baselines_compat.legacy.tensorflow.inputs import openai_observation_input
from baselines_compat.legacy.tensorflow.layers import near_zero_dense
from baselines_compat.legacy.tensorflow.sessions import get_session, initialize
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.q_network import count_actions
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.networks.off_policy import TARGET


def _tensors(policy: PolicyWithValue) -> tuple[Tensors, Tensors]:
    inputs = {"observations": policy.X}
    outputs = {"policy": policy.pd.flatparam(), "value": policy.vf}
    if policy.initial_state is not None:
        inputs |= {"state": vars(policy)["S"], "starts": vars(policy)["M"]}
        outputs["next_state"] = policy.state
    return inputs, outputs


def actor_critic(network: Any, kwargs: dict[str, Any], request: Request) -> Trace:
    batch, is_acer = request.training_batch, request.algorithm == "ACER"
    scope = "pi" if batch is None else f"{request.algorithm.lower()}_model"
    make_policy = build_policy(request, network, **{"estimate_q": is_acer} | kwargs)
    session = get_session()
    with tf.variable_scope(scope, reuse=tf.AUTO_REUSE):
        policy = make_policy(batch and request.envs, 1, session)
        trace = tracing.actor_critic(session, policy, policy.pd, *_tensors(policy), action_values=is_acer)
        if batch is not None and batch.suits(trace):
            trace.add_training_graph(*_tensors(make_policy(batch.rows, batch.steps, session)))
    trace.scope = f"{scope}/"
    if request.algorithm not in ("PPO2", "TRPO"):  # Those two went on from an earlier model's weights.
        session.run(tf.variables_initializer(tf.global_variables(trace.scope)))
    initialize(session)
    return trace


def _is_q_function(network: Any) -> bool:
    """A `q_func` takes the number of actions and a scope, and a network only the observations."""
    try:
        inspect.signature(network).bind("observations", "actions", scope="q_func")
    except TypeError:
        return False
    return not isinstance(network, Architecture) or network.kind == "dqn"


def q_network(network: Any, kwargs: dict[str, Any], request: Request) -> Trace:
    q_func = network if _is_q_function(network) else models.build_q_func(network, **kwargs)
    if q_func is network and kwargs:
        raise UserError(f"The q_func is already made, so it cannot take {' or '.join(kwargs)}.")

    actions = count_actions(request.action_space)

    def q_values(scope: str) -> tuple[Tensors, Tensors]:
        observations, encoded = openai_observation_input(request.observation_space, name="observation")
        return {"observations": observations}, {"q_values": q_func(encoded, actions, scope=scope)}

    with tf.variable_scope("deepq", reuse=tf.AUTO_REUSE):
        # Nothing here reads it, but a script that builds the old graph expects it in a checkpoint.
        epsilon = tf.get_variable("eps", (), initializer=tf.zeros_initializer())
        inputs, outputs = q_values("q_func")
        trace = Trace(Architecture(kind="dqn"), get_session(), inputs, outputs)
        trace.add_target(*q_values("target_q_func"))
    online = names_of(tracing.variables_behind(outputs.values()))
    trace.scope = "deepq/"
    trace.groups = {
        "parameters": names_of(tf.global_variables(trace.scope), lambda name: name != epsilon.name),
        "online": online,
        "noisy": [name for name in online if "fully_connected" in name],
    }
    initialize(trace.session)
    return trace


@dataclasses.dataclass(eq=False)
class _OnNetwork:
    """The final DDPG's actor or critic: the network, and then one small layer."""

    name: str
    network: Any
    outputs: int

    def __call__(self, observations: Tensor, actions: Tensor = None) -> Tensor:
        with tf.variable_scope(self.name, reuse=tf.AUTO_REUSE):
            if actions is None:
                return tf.tanh(near_zero_dense(self.network(observations), self.outputs))
            return near_zero_dense(self.network(tf.concat([observations, actions], -1)), self.outputs, "output")


def ddpg(network: Any, kwargs: dict[str, Any], request: Request) -> Trace:
    function = models.network_of(network, kwargs)
    actor, critic = _OnNetwork("actor", function, request.action_space.shape[-1]), _OnNetwork("critic", function, 1)
    return actor_and_critic(actor, critic, request)


def _listed(part: Any, attribute: str) -> list[str]:
    """The variables that an actor or a critic lists under the attribute, or else the usual ones."""
    if hasattr(part, attribute):
        return names_of(getattr(part, attribute))
    usual = Model(f"{part.name}/")
    if attribute == "output_vars":
        return names_of(usual.trainable_vars, lambda name: "output" in name)
    return names_of(getattr(usual, attribute))


def actor_and_critic(actor: Any, critic: Any, request: Request) -> Trace:
    """Each builds its layers under its `name` when it is called."""

    def tensors(prefix: str) -> tuple[Tensors, Tensors]:
        observations = tf.placeholder(tf.float32, (None, *request.observation_space.shape))
        actions = tf.placeholder(tf.float32, (None, *request.action_space.shape))
        parts = [copy.copy(actor), copy.copy(critic)]
        for part in parts:
            part.name = prefix + part.name
        outputs = {"policy": parts[0](observations), "qf": parts[1](observations, actions)}
        return {"observations": observations, "actions": actions}, outputs

    inputs, outputs = tensors("")
    trace = Trace(Architecture(kind="ddpg", **ddpg_inputs(request.settings)), get_session(), inputs, outputs)
    trace.add_target(*tensors(TARGET))
    trace.blueprint["encoding"] = "floats"
    trace.scope = f"{actor.name}/"
    penalized = "/w:0" if isinstance(critic, _OnNetwork) else "/kernel:0"
    critic_names, last_layer = _listed(critic, "trainable_vars"), _listed(critic, "output_vars")
    trace.groups = {
        "actor": _listed(actor, "trainable_vars"),
        "critics": critic_names,
        "noisy": _listed(actor, "perturbable_vars"),
        "penalized": [name for name in critic_names if name.endswith(penalized) and "output" not in name],
        "last_layer": last_layer,
        f"{TARGET}last_layer": [TARGET + name for name in last_layer],
    }
    initialize(trace.session)
    return trace
