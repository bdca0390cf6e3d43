"""What `functools.lru_cache` remembers, which matters where the function draws random numbers or reads state."""

import gc
import types
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.checkpoints.objects.kinds.code import Named


class Cache(Named):
    compared = False
    written_last = True

    def read(self, obj: Any) -> Fields:
        # Only the garbage collector is shown the entries. Those with a limit come first, from the oldest.
        parts = [part for part in gc.get_referents(obj)[1:] if getattr(part, "__name__", "") != "_lru_list_elem"]
        size, is_typed = obj.cache_info().currsize, obj.cache_parameters()["typed"]
        if obj.cache_info().maxsize is None:
            entries = list(next(part for part in parts if type(part) is dict).items())
        else:
            entries = list(zip(parts[0 : 2 * size : 2], parts[1 : 2 * size : 2], strict=True))
        mark = next(part for part in reversed(parts) if type(part) is object)
        calls = tuple((*_arguments(key, mark, is_typed), result, result is None) for key, result in entries)
        return {"": obj.__wrapped__, "cache": calls}

    def write(self, obj: Any, name: str, value: Any) -> None:
        """Make each call again, while the function does nothing but give the result that it gave."""
        if name != "cache":
            return
        function = _function(obj)
        code, defaults = function.__code__, function.__kwdefaults__
        obj.cache_clear()
        function.__code__ = _answer.__code__.replace(co_freevars=code.co_freevars)
        try:
            for positional, keywords, result, was_none in value:
                if was_none or result is not None:  # A viewer is not saved, so the function must make another.
                    function.__kwdefaults__ = {"_result": result}
                    obj(*positional, **dict(keywords))
        finally:
            function.__code__, function.__kwdefaults__ = code, defaults

    @staticmethod
    def fits(obj: Any) -> bool:
        return type(_function(obj)) is types.FunctionType


def _function(cache: Any) -> Any:
    return getattr(cache.__wrapped__, "__func__", cache.__wrapped__)


def _answer(*positional: Any, _result: Any, **keywords: Any) -> Any:
    return _result


def _arguments(key: Any, mark: object, is_typed: bool) -> tuple[tuple, tuple]:
    """A key is the positional arguments, a mark before any keywords and their values, and then perhaps all types."""
    if type(key) is not tuple:
        return (key,), ()
    at = next((at for at, part in enumerate(key) if part is mark), None)
    if at is None:
        return key[: len(key) // 2] if is_typed else key, ()
    rest = key[at + 1 :]
    count = (len(rest) - at) // 3 if is_typed else len(rest) // 2
    return key[:at], tuple(zip(rest[0 : 2 * count : 2], rest[1 : 2 * count : 2], strict=True))
