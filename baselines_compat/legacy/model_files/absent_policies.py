"""What is known of an old file's policy class that the script does not have."""

from collections.abc import Iterator
from typing import Any

from baselines_compat.legacy.model_files.old_code import globals_and_defaults, is_from_library, is_function
from baselines_compat.legacy.policies.general import BASES
from baselines_compat.legacy.policies.overrides import ACTING
from baselines_compat.networks.architecture import ACTIVATIONS, Architecture
from baselines_compat.support.old_pickles import parts_of
from baselines_compat.support.safe_pickle import Foreign, name_of

# rl-baselines-zoo's classes give their stock bases these widths, and leave the activation alone.
_ZOO = {
    "CustomDQNPolicy": ("dqn", (64,)),
    "CustomMlpPolicy": ("actor_critic", (16,)),
    "CustomSACPolicy": ("sac", (256, 256)),
}
_PASSING_ON = {"super", "__init__", "dict", "tf", "nn", *ACTIVATIONS}
_WITHOUT_LAYERS = {"BasePolicy", "RecurrentActorCriticPolicy", *(base.__name__ for base in BASES.values())}


def _lineage(stored: Any) -> Iterator[Any]:
    """A pickle holds a script's classes whole, and a module's by their paths."""
    yield stored
    if isinstance(stored, Foreign) and name_of(stored) == "_rehydrate_skeleton_class":
        for base in next(arg for arg in stored.args[0].args if isinstance(arg, tuple)):
            yield from _lineage(base)


def _members(cls: Any) -> dict[str, Any]:
    return cls.args[-1] if name_of(cls) == "_rehydrate_skeleton_class" else {}


def _only_passes_arguments(constructor: Any) -> bool:
    constants, names = [arg for arg in constructor.args[0].args[0].args if isinstance(arg, tuple)][:2]
    used, _ = globals_and_defaults(constructor)
    has_functions = any(map(is_function, parts_of(constructor.args[1:])))
    has_code = has_functions or any(isinstance(constant, Foreign) for constant in constants)
    has_modules = any(isinstance(value, type) and not is_from_library(value) for value in used.values())
    return set(names) <= _PASSING_ON | used.keys() and not has_code and not has_modules


def _is_plain(cls: Any) -> bool:
    if isinstance(cls, type):
        return is_from_library(cls) and name_of(cls) not in _WITHOUT_LAYERS
    members = _members(cls)
    code = {name for name, member in members.items() if isinstance(member, Foreign) and name[:4] != "_abc"}
    is_passing_on = "__init__" not in members or _only_passes_arguments(members["__init__"])
    return bool(members) and code <= {"__init__", *ACTING} and is_passing_on


def is_stock(stored: Any, fitted: Architecture) -> bool:
    """Whether the class does no more to the network than choose the arguments of a stock policy."""
    if isinstance(stored, type) and getattr(stored, "path", "").rpartition(".")[0] in ("utils", "utils.utils"):
        return _ZOO.get(name_of(stored)) == (fitted.kind, tuple(fitted.actor))
    return all(map(_is_plain, _lineage(stored)))


def own_methods(stored: Any) -> list[str]:
    """Those by which the class acted in its own way."""
    return [name for name in ACTING if any(name in _members(cls) for cls in _lineage(stored))]
