"""What a script for TensorFlow 2.0 to 2.7 gets for `tensorflow`: today's, with Keras 2 and the optimisers of then."""

import functools
import importlib
import re
import types
from typing import Any

from baselines_compat.legacy.tensorflow import api, on_demand

_VERSIONS = {"__version__": "2.4.1", "version.VERSION": "2.4.1", "keras.__version__": "2.4.0"}
_ALIASES = {
    r"^compat\.v2($|\.)": "",
    r"^python\.keras\b": "keras",
    r"^(?=(optimizers|losses|metrics|initializers)$)": "keras.",
    # Today's optimisers take `lr` and `decay` for unknown arguments.
    r"^keras\.optimizers\.(?=[A-Z])": "keras.optimizers.legacy.",
}
_ONLY_IN_1 = re.compile(r"estimator|compat\.v1")


def _find(path: str) -> Any:
    """As under TensorFlow 1, where TensorFlow 2 has no such name: that knows the old places of Keras's parts."""
    api.load()
    try:
        return functools.reduce(getattr, filter(None, path.split(".")), importlib.import_module("tensorflow"))
    except AttributeError:
        if not path.startswith(("keras.", "python.", "core.")):
            raise
        return functools.reduce(getattr, path.split("."), on_demand.named(""))


class Module:
    """A module of TensorFlow 2, by its path."""

    def __init__(self, path: str) -> None:
        self._path, self.__name__ = path, f"tensorflow.{path}".rstrip(".")

    def __getattr__(self, name: str) -> Any:
        path = self._path_of(name)
        if path in _VERSIONS:
            return _VERSIONS[path]
        if name == "__all__":
            return [name for name in dir(self) if not name.startswith("_")]
        if name.startswith("__"):
            raise AttributeError(name)
        found = self.submodule(name) if _ONLY_IN_1.fullmatch(path) else _find(path)
        vars(self)[name] = named(path) if isinstance(found, types.ModuleType) else found
        return vars(self)[name]

    def _path_of(self, name: str) -> str:
        path = f"{self._path}.{name}".lstrip(".")
        for alias, meaning in _ALIASES.items():
            path = re.sub(alias, meaning, path)
        return path

    def submodule(self, name: str) -> Any:
        if _ONLY_IN_1.fullmatch(path := self._path_of(name)):
            api.load()  # Until then, a call that turns eager execution off would be taken as done.
            return on_demand.named(path.removeprefix("compat.v1"))
        return vars(self).setdefault(name, named(path))

    def __dir__(self) -> list[str]:
        return dir(_find(self._path))

    def __reduce__(self) -> Any:
        return named, (self._path,)


@functools.cache
def named(path: str) -> Module:
    return Module(path)
