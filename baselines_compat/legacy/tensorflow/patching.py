"""Our own steps around TensorFlow's functions."""

import functools
from collections.abc import Callable
from typing import Any


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """A decorator whose function takes the place of `owner.name`, and gets the original before its arguments."""

    def replace(step: Callable[..., Any]) -> None:
        found = getattr(owner, name)
        original: Any = found.fget if isinstance(found, property) else found

        @functools.wraps(original)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return step(original, *args, **kwargs)

        setattr(owner, name, found.getter(replacement) if isinstance(found, property) else replacement)

    return replace
