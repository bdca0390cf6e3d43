"""Policy classes by their names."""

import functools
from collections.abc import Callable
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies.general import BASES, BasePolicy, instance_of, is_own
from baselines_compat.legacy.policies.stock import STOCK
from baselines_compat.legacy.tensorflow.errors import NeedsGraph
from baselines_compat.support.errors import UserError

_REGISTERED = {(policy.kind, policy.__name__): policy for policy in STOCK}


def register_policy(name: str, policy: type[BasePolicy]) -> None:
    if not (isinstance(policy, type) and issubclass(policy, BasePolicy) and policy.kind):
        raise UserError(f"{policy} does not derive from one of the policy classes.")
    if _REGISTERED.setdefault((policy.kind, name), policy) is not policy:
        raise UserError(f"A policy is already registered as {name}.")


def get_policy_from_name(base_policy_type: type[BasePolicy], name: str) -> type[BasePolicy]:
    if (base_policy_type.kind, name) not in _REGISTERED:
        known = ", ".join(known for kind, known in _REGISTERED if kind == base_policy_type.kind)
        raise UserError(f"There is no policy {name!r} for this algorithm. There are: {known}.")
    return _REGISTERED[base_policy_type.kind, name]


def class_and_kwargs(kind: str, policy: Any, kwargs: dict[str, Any] | None) -> tuple[Any, dict[str, Any]]:
    """A name stands for its class, and a `functools.partial` for a class with more `policy_kwargs`."""
    kwargs = dict(kwargs or {})
    if isinstance(policy, str):
        return get_policy_from_name(BASES[kind], policy), kwargs
    if not isinstance(policy, functools.partial):
        return policy, kwargs
    if policy.args:
        raise UserError("A partial policy can fix only keyword arguments, since the model passes the first ones.")
    return class_and_kwargs(kind, policy.func, policy.keywords | kwargs)


def class_for(kind: str, make: Callable, spaces: tuple[Space, Space], kwargs: dict[str, Any]) -> type[BasePolicy]:
    """A class that stands for a function which makes policies. It derives from theirs, so its own methods are seen."""

    def deriving_from(base: type) -> type[BasePolicy]:
        members = {"__new__": lambda cls, *args, **kwargs: make(*args, **kwargs), "__module__": __name__}
        return type(make.__name__, (base,), members)

    try:
        return deriving_from(type(instance_of(deriving_from(BASES[kind]), *spaces, kwargs)))
    except NeedsGraph:
        return deriving_from(BASES[kind])


def classes_of(kind: str) -> list[type[BasePolicy]]:
    """Those that the script or this package defines."""
    classes = [BASES[kind]]
    for cls in classes:
        classes += cls.__subclasses__()
    return [cls for cls in classes if cls.architecture is None and not hasattr(cls, "build_graph")]


def known(kind: str, name: object, prefer_own: bool = False) -> type[BasePolicy] | None:
    """The class of that name, if any. A script may have given a stock name to a class of its own."""
    named = [cls for cls in classes_of(kind) if cls.__name__ == name]
    own = [cls for cls in named if is_own(cls)]
    return own[-1] if prefer_own and own else next(iter(named), None)
