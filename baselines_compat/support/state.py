"""What a checkpoint holds of one of our own objects.

A class lists the keys of its state in `_STATE_KEYS`. Checkpoints store them, so a key never changes: where an attribute
is renamed, its key lives on as a property. Whatever else the class assigns is private to it, and no checkpoint sees it.
A class needs no list if all its attributes are public. What a user's subclass or script has added is always state.

The key `state_dict()` stands for the class's methods of that name, which are for state that must be worked out, such
as an emulator's. Not every class has those, since a wrapper's would hide the ones of the user's env inside it.
"""

import dis
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from baselines_compat.support.user_code import is_ours

_METHODS = "state_dict()"


class Layout(NamedTuple):
    private: frozenset[str]
    properties: tuple[str, ...]
    author: Any  # The class of ours whose `state_dict` is part of the state, or None.


def _layout(cls: type) -> Layout:
    bases = [base for base in cls.__mro__ if "_STATE_KEYS" in vars(base) and is_ours(base.__module__)]
    declared = {base: vars(base)["_STATE_KEYS"].split() for base in bases}
    keys = set(itertools.chain(*declared.values()))
    properties = [key for base in bases for key in declared[base] if isinstance(vars(base).get(key), property)]
    authors = (base for base in cls.__mro__ if "state_dict" in vars(base) and is_ours(base.__module__))
    return Layout(
        private=frozenset(name for base in bases for name in assigned_by(base)) - keys,
        properties=tuple(properties),
        author=next(authors) if _METHODS in keys else None,
    )


layout: Callable[[type], Layout] = functools.cache(_layout)


def assigned_by(cls: type) -> Iterator[str]:
    """The attributes that a class's own methods assign to `self`, as `__static_attributes__` has from Python 3.13."""
    # A dataclass's fields are state without being listed.
    skipped = ("__init__",) if "__dataclass_fields__" in vars(cls) else ()
    members = [getattr(member, "fset", member) for name, member in vars(cls).items() if name not in skipped]
    for method in filter(inspect.isfunction, members):
        steps = (step for step in dis.get_instructions(inspect.unwrap(method)) if step.opname != "EXTENDED_ARG")
        for load, store in itertools.pairwise(steps):
            # One instruction may load two variables.
            owner = load.argval[-1] if isinstance(load.argval, tuple) and load.argval else load.argval
            if store.opname == "STORE_ATTR" and owner == "self":
                yield store.argval


def state_dict(obj: Any) -> dict[str, Any]:
    """The values themselves and no copies, by their keys. Of an object that is not ours, all its attributes."""
    private, properties, _ = layout(type(obj))
    computed = {key: getattr(obj, key) for key in properties}
    return {name: value for name, value in vars(obj).items() if name not in private} | computed


def load_state_dict(obj: Any, state: dict[str, Any]) -> None:
    """Set these keys, and leave the others."""
    for key, value in state.items():
        if key in layout(type(obj)).properties:
            setattr(obj, key, value)
        else:
            vars(obj)[key] = value


def can_be_remade(obj: Any) -> bool:
    """Whether a blank object works once it has this one's state. It does if the class has a default for all else."""
    return all(hasattr(type(obj), name) or name not in vars(obj) for name in layout(type(obj)).private)
