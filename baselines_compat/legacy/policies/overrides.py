"""The methods that a script's own classes replace."""

from baselines_compat.legacy.policies import general
from baselines_compat.legacy.policies.code_words import words_of
from baselines_compat.support.errors import UserError

ACTING = ("step", "value", "proba_step")
# The old classes called these to build or run a TensorFlow graph. Here only a policy that has one is asked.
_OF_POLICIES = (*general.GRAPH_BUILDERS, *ACTING)


def own_classes(cls: type) -> list[type]:
    """The script's, among the class and its bases."""
    return [base for base in cls.__mro__[:-1] if general.is_own(base)]


def replaced(cls: type, names: tuple[str, ...] | list[str]) -> list[str]:
    return [name for name in names if any(name in vars(base) for base in own_classes(cls))]


def unused_of_policy(policy: type) -> list[str]:
    used = ACTING if getattr(policy, "kind", "") == "actor_critic" else ()
    return [f"{policy.__name__}.{name}" for name in replaced(policy, _OF_POLICIES) if name not in used]


def using_session(policy: type) -> list[str]:
    """The script's methods that mention `sess`, and so need a graph even if the constructor does not."""
    members = [member for cls in own_classes(policy) for member in vars(cls).items()]
    return [name for name, member in members if "sess" in words_of(getattr(member, "__code__", None))]


def refuse_replaced(obj: object, names: list[str], advice: str) -> None:
    if found := replaced(type(obj), names):
        raise UserError(f"{type(obj).__name__}.{found[0]} would never be called here. {advice}")
