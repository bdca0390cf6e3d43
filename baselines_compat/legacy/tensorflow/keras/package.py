"""What a script gets for the package `keras`."""

import functools
import importlib
import pkgutil
import re
from typing import Any

from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow import keras_names as names
from baselines_compat.legacy.tensorflow.keras_patches import first_values
from baselines_compat.legacy.tensorflow.on_demand import OnDemand

# This was both a module of layers and a function.
_MERGE = "keras.layers.merge"


class Keras(OnDemand):
    """A module of `tf.keras`, with the names in `names.PLACES` laid over it."""

    SOURCE = "keras"

    def __getattr__(self, name: str) -> Any:
        path = self._path_of(name)
        if path == "keras.__version__":
            return names.VERSION
        if path == _MERGE:
            return named(path)
        if re.match(r"keras\.(layers\.[A-Z]|Input|backend\.(function|get_session))", path):
            first_values.is_wanted = True
        if path in names.PLACES:
            api.load()
            return pkgutil.resolve_name(names.PLACES[path])
        if name in names.MAKERS_OF_MODELS:
            importlib.import_module(".optimizers", __package__)  # A model's optimiser may be given by its name.
        return super().__getattr__(name)

    def _path_of(self, name: str) -> str:
        is_merge = name == "merge" and self._path.startswith(("keras.layers", "keras.engine"))
        return _MERGE if is_merge else super()._path_of(name)

    def _named(self, path: str) -> OnDemand:
        return named(path) if path.startswith("keras") else super()._named(path)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = pkgutil.resolve_name(names.PLACES[_MERGE]) if self._path == _MERGE else super().__call__
        return call(*args, **kwargs)

    def __dir__(self) -> list[str]:
        if self._path == _MERGE:
            return dir(named("keras.layers"))
        added = (path.rpartition(".") for path in names.PLACES)
        own = [name for module, _, name in added if module == self._path]
        return list({*super().__dir__(), *own, *names.STARRED.get(self._path, "").split()})

    def __reduce__(self) -> Any:
        return named, (self._path,)


@functools.cache
def named(path: str) -> Keras:
    return Keras(path)
