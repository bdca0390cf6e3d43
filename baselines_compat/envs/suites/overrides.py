"""What a script replaces in an old env's class, by a subclass or an assignment, and only the successor uses."""

import copyreg
import inspect
from collections.abc import Callable
from typing import Any

from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_ours

_RENAMED = {"done": "terminated"}
_USED_WHILE_MADE = ("_env_setup",)


def hand_over(env: Any, names: list[str]) -> None:
    """Make the successor use `env`'s members of these names."""
    bare, properties = env._bare, {}
    stock = next(cls for cls in type(env).__mro__ if is_ours(cls.__module__))
    for name in names:
        today = _RENAMED.get(name, name)
        if name in _USED_WHILE_MADE:
            raise UserError(f"{type(env).__name__}.{name} would never be called here. Do its work in _reset_sim.")
        original = inspect.getattr_static(type(bare), today, None)
        if isinstance(original, property):
            properties[today] = _reading(env, name)
        elif name in vars(bare) or original is not None:
            setattr(bare, name, getattr(env, name))
        if isinstance(original, property) or inspect.isfunction(original):
            _offer(stock, name, original)
    if properties:
        _give_properties(bare, properties)


def _reading(env: Any, name: str) -> property:
    return property(lambda _: getattr(env, name))


def _offer(stock: Any, name: str, original: Any) -> None:
    """`super()` looks only in classes, so the old class gets the successor's own member."""
    if not hasattr(stock, name):
        if isinstance(original, property):
            setattr(stock, name, property(lambda env: original.__get__(env._bare)))
        else:
            setattr(stock, name, lambda env, *args, **kwargs: original(env._bare, *args, **kwargs))
        stock._written[name] = vars(stock)[name]


def _give_properties(bare: Any, properties: dict[str, property]) -> None:
    """An object cannot have a property of its own, so it gets a class of its own. A pickle names the real one."""
    real = type(bare)

    def reduce(self: Any, protocol: int) -> tuple[Callable[..., Any], tuple, Any]:
        return copyreg._reconstructor, (real, object, None), self.__getstate__()  # type: ignore[attr-defined]

    bare.__class__ = type(real.__name__, (real,), {**properties, "__reduce_ex__": reduce})
