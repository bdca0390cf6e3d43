"""The methods that a policy with a graph of its own has only to run that graph. The network alone can stand in."""

import dis
from typing import Any

from baselines_compat.legacy.policies.code_words import words_of

_FEEDING = {"sess", "run", "obs_ph", "states_ph", "dones_ph", "initial_state", "snew"}
# What `step` must fetch in each kind of policy, and what else it may mention.
_STEP: dict[str, tuple[set[Any], set[Any]]] = {
    "actor_critic": ({"action", "deterministic_action"}, {"value_flat", "_value", "neglogp"}),
    "dqn": ({"q_values", "argmax"}, {"policy_proba", "np", "axis", 1}),
    "sac": ({"policy", "deterministic_policy"}, set()),
    "td3": ({"policy"}, set()),
}
_FETCHED = {"value": {"value_flat", "_value"}, "proba_step": {"policy_proba", "act_mu", "std"}}
_ARITHMETIC = ("BINARY_", "UNARY_", "INPLACE_", "STORE_SUBSCR", "STORE_ATTR")


def _words(policy: type, method: str, callers: tuple[str, ...] = ()) -> set[Any]:
    """Of a method, and of the policy's methods that it calls. Arithmetic counts as a word."""
    code = getattr(policy, method).__code__
    words = words_of(code) | {step.opname for step in dis.get_instructions(code) if step.opname.startswith(_ARITHMETIC)}
    helpers = {name for name in code.co_names if hasattr(getattr(policy, name, None), "__code__")} - {*callers, method}
    return (words - helpers).union(*(_words(policy, name, (*callers, method)) for name in helpers))


def is_plain(policy: Any, method: str) -> bool:
    if policy.kind not in _STEP or not hasattr(getattr(policy, method, None), "__code__"):
        return False
    needed, allowed = _STEP[policy.kind] if method == "step" else (set(), _FETCHED[method])
    return needed | {"sess"} <= _words(policy, method) <= needed | allowed | _FEEDING
