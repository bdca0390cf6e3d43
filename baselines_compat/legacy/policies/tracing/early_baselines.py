"""The policy classes of ppo1, trpo_mpi and the early ppo2, a2c and acktr, which act through methods of their own."""

import inspect
from typing import Any
from unittest import mock

import numpy as np

from baselines_compat.envs.spaces import Box
from baselines_compat.legacy.policies.tracing import trace as tracing
from baselines_compat.legacy.policies.tracing.trace import Request, Tensors, Trace, names_of
from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.distributions import CategoricalProbabilityDistribution
from baselines_compat.legacy.tensorflow.sessions import get_session, initialize
from baselines_compat.support.errors import UserError


class _OneAtATime:
    """Acts by a ppo1 policy's `act`, which takes a single observation."""

    def __init__(self, pi: Any, session: Session, observations: Tensor) -> None:
        self._pi = pi
        self._session = session
        self._observations = observations
        self._actions = pi.pdtype.sample_placeholder([None])
        self._neglogp = pi.pd.neglogp(self._actions)

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        actions, values = map(np.array, zip(*(self._pi.act(not deterministic, ob) for ob in obs), strict=True))
        neglogps = self._session.run(self._neglogp, {self._observations: obs, self._actions: actions})
        return actions, values.reshape(len(obs)), None, neglogps

    def value(self, obs: Any, state: Any = None, mask: Any = None) -> np.ndarray:
        return self._session.run(self._pi.vpred, {self._observations: obs}).reshape(len(obs))


def ppo1_policy(pi: Any, request: Request) -> Trace:
    """The script's `policy_fn` has built it already."""
    if missing := [name for name in ("pd", "pdtype", "vpred", "act") if not hasattr(pi, name)]:
        raise UserError(f"policy_fn must return a policy like baselines' MlpPolicy. {pi!r} has no {missing[0]}.")
    outputs = {"policy": pi.pd.flatparam(), "value": pi.vpred}
    fed = [op.outputs[0] for op in tracing.operations_behind(outputs.values()) if op.type == "Placeholder"]
    if len(fed) != 1:
        raise UserError(f"The policy must have one input, the observations, and it has {sorted(names_of(fed))}.")
    has_statistics = hasattr(pi, "ob_rms")
    trace = tracing.actor_critic(get_session(), pi, pi.pd, {"observations": fed[0]}, outputs, normalize=has_statistics)
    if has_statistics:
        sums = [getattr(pi.ob_rms, name, None) for name in ("_sum", "_sumsq", "_count")]
        if not all(isinstance(part, tf.Variable) for part in sums):
            raise UserError("The policy's ob_rms must be a RunningMeanStd of baselines.common.mpi_running_mean_std.")
        trace.groups["statistics"] = names_of(sums)
    trace.scope = f"{getattr(pi, 'scope', 'pi')}/"
    trace.actor = _OneAtATime(pi, trace.session, fed[0])
    initialize(trace.session)
    return trace


class _ByStep:
    """Acts by an early policy's `step`, which for a2c and acktr gave no probabilities."""

    def __init__(self, policy: Any) -> None:
        self._policy = policy

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        actions, values, state, *neglogps = self._policy.step(obs, state, mask)
        return actions, np.ravel(values), state, neglogps[0] if neglogps else np.zeros(len(actions))

    def value(self, obs: Any, state: Any = None, mask: Any = None) -> np.ndarray:
        return np.ravel(self._policy.value(obs, state, mask))


def _distribution(policy: Any) -> Any:
    return policy.pd if hasattr(policy, "pd") else CategoricalProbabilityDistribution(policy.pi)


def _tensors(policy: Any) -> tuple[Tensors, Tensors]:
    inputs = {"observations": policy.X} | ({"state": policy.S, "starts": policy.M} if hasattr(policy, "S") else {})
    return inputs, {"policy": _distribution(policy).flatparam(), "value": policy.vf}


def _next_state(policy: Any, session: Session) -> Tensor:
    """Only `step` knows that tensor. With a session that returns what it is asked for, `step` returns it."""
    with mock.patch.object(session, "run", lambda fetches, *args, **kwargs: fetches):
        return policy.step(None, None, None)[2]


def early_policy(make: Any, frames: Box | None, request: Request) -> Trace:
    """In 2017 a policy took the space of single `frames`, and the numbers of envs and of stacked frames."""
    session, batch = get_session(), request.training_batch
    assert batch is not None

    def build(rows: int, steps: int, reuse: bool) -> Any:
        if "nstack" not in inspect.signature(make).parameters:
            return make(session, request.observation_space, request.action_space, rows, steps, reuse=reuse)
        space = frames or request.observation_space
        stack = request.observation_space.shape[-1] // space.shape[-1]
        return make(session, space, request.action_space, rows // steps, steps, stack, reuse=reuse)

    policy = build(request.envs, 1, reuse=False)
    inputs, outputs = _tensors(policy)
    if "state" in inputs:
        outputs["next_state"] = _next_state(policy, session)
    trace = tracing.actor_critic(session, policy, _distribution(policy), inputs, outputs)
    if batch.suits(trace):
        trace.add_training_graph(*_tensors(build(batch.rows, batch.steps, reuse=True)))
    trace.scope = "model/"
    trace.groups["parameters"] = names_of(tf.trainable_variables("model"))
    trace.actor = _ByStep(policy)
    session.run(tf.global_variables_initializer())
    return trace
