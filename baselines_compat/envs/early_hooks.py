"""The earliest envs and wrappers defined `_step` and the like, for `step` to call."""

import inspect
from typing import Any

from baselines_compat.support.user_code import is_ours

_HOOKS = ("step", "reset", "seed", "render", "close", "observation", "reward", "action", "reverse_action")
_BASE_MODULES = (f"{__package__}.core", __name__, f"{__package__}.wrapper")


def connect(cls: Any) -> None:
    for name in _HOOKS:
        if callable(hook := vars(cls).get(f"_{name}")) and _is_hook(cls, name):
            if {"super", f"_{name}"} <= _names_in(hook) and not hasattr(super(cls, cls), f"_{name}"):
                base = next(base for base in cls.__mro__ if is_ours(base.__module__))
                setattr(base, f"_{name}", _as_ours(name))
            setattr(cls, name, calling(f"_{name}"))


def _render(env: Any, *args: Any, **kwargs: Any) -> Any:
    """`render` always passed its two arguments, so `_render` needed no defaults."""
    later = list(inspect.signature(env._render).parameters)[len(args) :]
    defaults = {name: value for name, value in {"mode": "human", "close": False}.items() if name in later}
    return env._render(*args, **defaults | kwargs)


def calling(name: str) -> Any:
    if name == "_render":
        return _render
    return lambda self, *args, **kwargs: getattr(self, name)(*args, **kwargs)


def _names_in(member: Any) -> set[str]:
    return set(getattr(getattr(member, "__code__", None), "co_names", ()))


def _is_hook(cls: Any, name: str) -> bool:
    """In a subclass of a built-in env, `_step` could also be a helper, but then it or `step` would be used by name."""
    home = getattr(getattr(cls, name, None), "__module__", "")
    if home in _BASE_MODULES:
        return True
    skipped = (f"_{name}", "__init__" if "_step" in vars(cls) else "")  # Early envs reset as they were made.
    others = [member for key, member in vars(cls).items() if key not in skipped]
    is_helper = name in _names_in(vars(cls)[f"_{name}"]) or any(f"_{name}" in _names_in(other) for other in others)
    return name in ("step", "reset") and is_ours(home) and not is_ours(cls.__module__) and not is_helper


def _as_ours(name: str) -> Any:
    """What `super()._step` reaches."""

    def call(env: Any, *args: Any, **kwargs: Any) -> Any:
        base = next(base for base in type(env).__mro__ if is_ours(base.__module__))
        return getattr(base, name)(env, *args, **kwargs)

    return call
