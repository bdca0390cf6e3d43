"""stable-baselines' policies, built with the scopes and the arguments that each algorithm gave them."""

from typing import Any

import numpy as np

from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.policies.arguments import ddpg_inputs
from baselines_compat.legacy.policies.plain_methods import is_plain
from baselines_compat.legacy.policies.tracing import trace as tracing
from baselines_compat.legacy.policies.tracing.trace import Request, Tensors, Trace, names_of, operations_behind
from baselines_compat.legacy.tensorflow.api import Session, tf
from baselines_compat.legacy.tensorflow.sessions import make_session
from baselines_compat.legacy.tensorflow.variables import outer_scope_getter
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.networks.off_policy import TARGET

_NORMAL = "RandomStandardNormal"
# The methods of a policy that each kind of algorithm called.
_CALLED = {
    "actor_critic": overrides.ACTING,
    "dqn": ("step", "proba_step"),
    "sac": ("step",),
    "td3": ("step",),
    "ddpg": (),
}


def build(request: Request) -> Trace:
    """Each model has a graph and a session of its own."""
    graph = tf.Graph()
    graph.seed = request.seed
    with graph.as_default():
        session = make_session(request.settings.get("n_cpu_tf_sess"), graph=graph)
        trace = _BUILDERS[request.policy.kind](request, session)
        _note_own_methods(trace)
        trace.groups["parameters"] = names_of(tf.trainable_variables())
        session.run(tf.global_variables_initializer())
    return trace


def _note_own_methods(trace: Trace) -> None:
    """A stock method counts as the script's own where it runs other tensors than those that are translated."""
    policy, called = trace.policy, _CALLED[trace.architecture.kind]
    if policy.kind == "sac":
        usual = {"deterministic_policy": trace.outputs["policy"], "policy": trace.outputs["sample"]}
    elif policy.kind == "td3":
        usual = {"policy": trace.outputs["policy"]}
    else:
        usual = getattr(policy, "_usual_outputs", {})
    is_usual = usual and all(getattr(policy, name) is tensor for name, tensor in usual.items())
    trace.own_methods = overrides.replaced(type(policy), called) if is_usual else list(called)
    trace.plain_methods = [name for name in trace.own_methods if is_usual and is_plain(type(policy), name)]


def _make(request: Request, session: Session, *sizes: int | None, **options: Any) -> Any:
    spaces = (request.observation_space, request.action_space)
    return request.policy(session, *spaces, *sizes, **options, **request.policy_kwargs)


def _trained_under(scope: str) -> list[str]:
    if not (names := names_of(tf.trainable_variables(scope))):
        raise UserError(f"The algorithm trains the variables under the scope {scope!r}, and the policy makes none.")
    return names


def _actor_critic_tensors(policy: Any, has_action_values: bool) -> tuple[Tensors, Tensors]:
    inputs = {"observations": policy.obs_ph}
    outputs = {
        "policy": policy.proba_distribution.flatparam(),
        "value": policy.q_value if has_action_values else policy.value_flat,
    }
    if policy.recurrent:
        inputs |= {"state": policy.states_ph, "starts": policy.dones_ph}
        outputs["next_state"] = policy.snew
    return inputs, outputs


def _actor_critic(request: Request, session: Session) -> Trace:
    is_acer, is_recurrent = request.algorithm == "ACER", request.policy.recurrent
    policy = _make(request, session, request.envs, 1, request.envs if is_recurrent else None, reuse=False)
    if is_recurrent and np.any(policy.initial_state):
        raise UserError(f"{type(policy).__name__}.initial_state is not all zeros, which is where its memory starts.")
    tensors = _actor_critic_tensors(policy, is_acer)
    trace = tracing.actor_critic(session, policy, policy.proba_distribution, *tensors, action_values=is_acer)
    batch = request.training_batch
    if batch is not None and batch.suits(trace):
        rows = batch.rows if is_recurrent or is_acer else None
        with tf.variable_scope("train_model", reuse=True, custom_getter=outer_scope_getter("train_model")):
            trained = _make(request, session, batch.envs, batch.steps, rows, reuse=True)
        trace.add_training_graph(*_actor_critic_tensors(trained, is_acer))
        trace.trained_policy = trained
    # TRPO shared the variables out by their names.
    trace.groups = {
        "not policy": names_of(tf.trainable_variables(), lambda name: "/vf" in name or "/q/" in name),
        "not value": names_of(tf.trainable_variables(), lambda name: "/pi" in name or "/logstd" in name),
    }
    return trace


def _dqn(request: Request, session: Session) -> Trace:
    with tf.variable_scope("deepq"):
        policy = _make(request, session, 1, 1, None)
        online = names_of(tf.trainable_variables())
        with tf.variable_scope("target_q_func"):
            target = _make(request, session, 1, 1, None, reuse=False)
    inputs, outputs = {"observations": policy.obs_ph}, {"q_values": policy.q_values}
    trace = Trace(Architecture(kind="dqn"), session, inputs, outputs, policy)
    trace.groups = {"online": online, "noisy": [name for name in online if "fully_connected" in name]}
    trace.add_target({"observations": target.obs_ph}, {"q_values": target.q_values})
    return trace


def _inputs(request: Request, policy: Any) -> Tensors:
    """The policy's own `value` feeds its placeholder of actions, where it has one."""
    actions = policy.action_ph
    if actions is None or actions.dtype != tf.float32:
        actions = tf.placeholder(tf.float32, (None, *request.action_space.shape), "actions")
    return {"observations": policy.obs_ph, "actions": actions}


def _twins(request: Request, session: Session) -> tuple[Any, Any, Tensors]:
    """SAC's or TD3's policy, a second one that builds the target network, and the inputs of the first."""
    with tf.variable_scope("input"):
        policy, target = _make(request, session), _make(request, session)
        return policy, target, _inputs(request, policy)


def _actor_and_critics() -> dict[str, list[str]]:
    return {"actor": _trained_under("model/pi"), "critics": _trained_under("model/values_fn")}


def _sac(request: Request, session: Session) -> Trace:
    policy, target, inputs = _twins(request, session)
    with tf.variable_scope("model"):
        best, sample, log_prob = policy.make_actor(policy.processed_obs)
        qf1, qf2, vf = policy.make_critics(policy.processed_obs, inputs["actions"], create_qf=True, create_vf=True)
    outputs = {"policy": best, "sample": sample, "log_prob": log_prob, "entropy": policy.entropy}
    outputs |= {"qf1": qf1, "qf2": qf2, "vf": vf}
    # The usual one draw comes from the env's stream. Any others are left to the graph.
    draws = [op for op in operations_behind([sample]) - operations_behind([best]) if op.type == _NORMAL]
    if len(draws) == 1 and draws[0].outputs[0].shape.as_list() == inputs["actions"].shape.as_list():
        inputs["noise"] = draws[0].outputs[0]
    trace = Trace(Architecture(kind="sac"), session, inputs, outputs, policy)
    with tf.variable_scope("target"):
        _, _, target_vf = target.make_critics(target.processed_obs, create_qf=False, create_vf=True)
    trace.add_target({"observations": target.obs_ph}, {"vf": target_vf})
    trace.groups = _actor_and_critics()
    return trace


def _td3_outputs(policy: Any, inputs: Tensors) -> Tensors:
    actions = policy.make_actor(policy.processed_obs)
    qf1, qf2 = policy.make_critics(policy.processed_obs, inputs["actions"])
    return {"policy": actions, "qf1": qf1, "qf2": qf2}


def _td3(request: Request, session: Session) -> Trace:
    policy, target, inputs = _twins(request, session)
    with tf.variable_scope("model"):
        trace = Trace(Architecture(kind="td3"), session, inputs, _td3_outputs(policy, inputs), policy)
    with tf.variable_scope("target"):
        target_inputs = _inputs(request, target)
        trace.add_target(target_inputs, _td3_outputs(target, target_inputs))
    trace.groups = _actor_and_critics()
    return trace


def _ddpg_tensors(request: Request, trace: Trace, policy: Any, scope: str) -> tuple[Tensors, Tensors]:
    """Our encoder normalises and clips the observations, so the translation starts after that."""
    by_encoder = tf.py_func(lambda rows: trace.network.encode(rows).cpu().numpy(), [policy.obs_ph], tf.float32)
    encoded = tf.placeholder_with_default(by_encoder, policy.processed_obs.shape, "encoded")
    inputs = _inputs(request, policy) | {"observations": encoded}
    with tf.variable_scope(scope):
        return inputs, {"policy": policy.make_actor(encoded), "qf": policy.make_critic(encoded, inputs["actions"])}


def _ddpg(request: Request, session: Session) -> Trace:
    with tf.variable_scope("input"):
        policy, target = _make(request, session, 1, 1, None), _make(request, session, 1, 1, None)
    trace = Trace(Architecture(kind="ddpg", **ddpg_inputs(request.settings)), session, policy=policy)
    is_scaled = any(op.type in ("RealDiv", "Div") for op in operations_behind([policy.processed_obs]))
    trace.blueprint["encoding"] = "scaled" if is_scaled else "floats"
    trace.inputs, trace.outputs = _ddpg_tensors(request, trace, policy, "model")
    trace.add_target(*_ddpg_tensors(request, trace, target, "target"))
    actor, critic = _trained_under("model/pi/"), _trained_under("model/qf/")
    trace.groups = {
        "actor": actor,
        "critics": critic,
        "noisy": [name for name in actor if "LayerNorm" not in name],
        "penalized": [name for name in critic if "b" not in name and "qf_output" not in name],
        "last_layer": [name for name in critic if "output" in name],
        f"{TARGET}last_layer": names_of(tf.trainable_variables("target/qf/"), lambda name: "output" in name),
    }
    return trace


_BUILDERS = {"actor_critic": _actor_critic, "dqn": _dqn, "sac": _sac, "td3": _td3, "ddpg": _ddpg}
