"""Answers a script's own imports of `tensorflow`. Installed libraries find whatever is really there."""

import contextlib
import functools
import importlib.util
import sys
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.legacy.tensorflow import api, generation, on_demand, second
from baselines_compat.legacy.tensorflow.keras import package as keras
from baselines_compat.legacy.tensorflow.stand_in import StandIn

# Today's Keras cannot build TensorFlow 1's graphs.
_WITH_EXTRA = {"tensorflow": on_demand.named(""), "keras": keras.named("keras")}


def _stand_in(name: str, members: Sequence[str] = ()) -> Any:
    return functools.reduce(getattr, name.split(".")[1:], StandIn())


def _on_demand(name: str, members: Sequence[str] = ()) -> Any:
    root, *parts = name.split(".")
    top = second.named(_WITH_EXTRA[root]._path) if generation.is_2() else _WITH_EXTRA[root]
    module = functools.reduce(lambda owner, part: owner.submodule(part), parts, top)
    for member in members:
        # Scripts import much that they never use, so a name that is gone fails only when it is used.
        if member != "*" and not hasattr(module, member):
            module.submodule(member)
    return module


def __getattr__(name: str) -> Any:
    """`tf` is what a star import of the old policies brought along."""
    if name != "tf":
        raise AttributeError(name)
    if api.is_installed():
        return _on_demand("tensorflow")
    return sys.modules.get("tensorflow") or StandIn()


@functools.cache
def _servers() -> dict[str, Callable[..., Any]]:
    if api.is_installed():
        return dict.fromkeys(_WITH_EXTRA, _on_demand)
    is_absent = "tensorflow" not in sys.modules and importlib.util.find_spec("tensorflow") is None
    return {"tensorflow": _stand_in} if is_absent else {}


def for_script(name: str, members: Sequence[str] = ()) -> Any:
    """The module that the script's own code gets, or None if it is to get the real one."""
    serve = _servers().get(name.partition(".")[0])
    return serve(name, members) if serve else None


def really(name: str, members: Sequence[str] | None) -> contextlib.AbstractContextManager[None]:
    """What an import of the real package needs around it."""
    root = name.partition(".")[0]
    # An empty list marks an import by C code, such as pickle's.
    if members == [] and root in api.PACKAGES and api.is_loaded_in_parent and "tensorflow" not in sys.modules:
        api.load()  # A worker is unpickling one of the script's layers, which must not run eagerly.
    is_first = root == "tensorflow" and root not in sys.modules and api.is_installed()
    return api.importing() if is_first else contextlib.nullcontext()
