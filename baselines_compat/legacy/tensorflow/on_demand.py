"""What a script gets for `tensorflow` with the extra: names that load TensorFlow only once it is needed."""

import contextlib
import functools
import importlib
import logging
import re
import sys
import types
from collections.abc import Callable
from typing import Any

from baselines_compat.legacy.tensorflow import api, early_names, keras_names
from baselines_compat.legacy.tensorflow.stand_in import MESSAGES, StandIn
from baselines_compat.support import seeds

# Other paths to the same thing.
_ALIASES = {
    r"^compat\.v1($|\.)": "",
    r"^(app|python\.platform)\.(?=flags)": "",
    r"^(python\.keras|contrib\.keras(\.api\.keras|\.python\.keras)?|keras\.(api|python)\.keras)\b": "keras",
    r"^estimator(?=\.(SessionRun\w+|\w+Hook)$)": "train",
    **keras_names.ALIASES,
    r"^contrib\.(layers|slim)\.python\.\1$": r"contrib.\1",
    r"^contrib\.(rnn|framework|distributions|training)\.python\.(ops|framework|training)\.[a-z_]+$": r"contrib.\1",
    r"^contrib\.eager\.python\.tfe$": "contrib.eager",
}
# Naming one of these modules or activations loads nothing.
_MODULES = re.compile(
    r"|app|autograph|compat|estimator|flags|layers|logging|math|nn|random|summary|train"
    r"|contrib(\.(distributions|framework|layers|rnn|slim))?|keras(\.(activations|backend|layers|models))?"
    r"|python(\.util(\.(deprecation|module_wrapper))?)?|" + keras_names.GONE
)
_ACTIVATIONS = re.compile(
    r"(nn\.|math\.|keras\.(activations|backend)\.)?"
    r"(relu6?|leaky_relu|elu|selu|tanh|sigmoid|softplus|softsign|swish|identity|linear)"
)
# The stand-in's versions of these do all that TensorFlow's did.
_AS_WITHOUT = re.compile(r"__version__|VERSION|app\.run|flags\.\w+|logging\.(DEBUG|INFO|WARN|ERROR|FATAL)")
_SEEDERS = ("set_random_seed", "random.set_random_seed", "random.set_seed")
_LOGGER = logging.getLogger("tensorflow")


def _set_random_seed(seed: int | None) -> None:
    seeds.graph_seed.set(seed)
    seeds.set_torch_seed(seed)


def _log(level: int, message: object, *args: object) -> None:
    if _LOGGER.isEnabledFor(level):
        print(f"{logging.getLevelName(level)}:tensorflow:{str(message) % args if args else message}", file=sys.stderr)


@functools.cache
def _let_scripts_redefine_flags() -> None:
    """TensorFlow's import defines `log_dir` and others, and fails if the script has done so first."""
    from absl import app, flags  # noqa: F401

    for module in ("absl.app", "absl.logging"):
        for flag in flags.FLAGS.get_flags_for_module(module):
            flag.allow_override = True


def _nothing(*args: object, **kwargs: object) -> None:
    pass


# What a call of each of these amounts to while TensorFlow is not loaded.
_UNTIL_LOADED: dict[str, Callable[..., Any]] = {
    "get_logger": lambda: _LOGGER,
    "logging.set_verbosity": lambda v: _LOGGER.setLevel(v),
    **{
        f"logging.{name}": functools.partial(_log, getattr(logging, name.upper()))
        for name in ("debug", "info", "warn", "warning", "error")
    },
    **dict.fromkeys(("reset_default_graph", "keras.backend.clear_session"), lambda: seeds.graph_seed.set(None)),
    **dict.fromkeys(("disable_v2_behavior", "disable_eager_execution", "autograph.set_verbosity"), _nothing),
}


def _is_free_function(path: str) -> bool:
    return path in _UNTIL_LOADED or bool(_ACTIVATIONS.fullmatch(path))


def _find(path: str) -> Any:
    """The real thing at a path under `tensorflow`."""
    if not path:
        return api.load()
    parent, _, name = path.rpartition(".")
    owner = _find(parent)
    if (early := early_names.find(path)) is not None:
        return early
    try:
        return getattr(owner, name)
    except AttributeError:
        # It may be a module that nothing has imported yet, or one of Keras's own, which its public package hides.
        module = path.replace("keras", "tf_keras.src", 1) if path.startswith("keras.") else f"{owner.__name__}.{name}"
        with contextlib.suppress(ModuleNotFoundError):
            return importlib.import_module(module)
        raise


class OnDemand(StandIn):
    """A module or function of TensorFlow 1, by its path. Whatever else a module holds is handed out as it is."""

    SOURCE = "tf.keras"

    def __getattr__(self, name: str) -> Any:
        path = self._path_of(name)
        if path in _SEEDERS:
            return _set_random_seed
        if path.startswith("flags."):
            _let_scripts_redefine_flags()
        if _AS_WITHOUT.fullmatch(path) or (path in MESSAGES and not api.is_loaded()):
            return functools.reduce(getattr, path.split("."), StandIn())
        if name == "__all__":
            return [name for name in dir(self) if not name.startswith("_")]
        # Asking whether an activation is a `partial`, say, must not load TensorFlow.
        if (name.startswith("__") and name != "__version__") or _is_free_function(self._path):
            raise AttributeError(name)
        if _MODULES.fullmatch(path) or (_is_free_function(path) and not api.is_loaded()):
            return self._named(path)
        if name in keras_names.MAKERS_OF_MODELS and path.startswith("keras."):
            keras_names.model_sources.add(self.SOURCE)
        found = _find(path)
        return self._named(path) if isinstance(found, types.ModuleType) else found

    def _path_of(self, name: str) -> str:
        path = f"{self._path}.{name}".lstrip(".")
        for alias, meaning in _ALIASES.items():
            path = re.sub(alias, meaning, path)
        return path

    def _named(self, path: str) -> "OnDemand":
        return named(path)

    def submodule(self, name: str) -> "OnDemand":
        """A name that an import statement gives as a module. Whether it exists shows when it is used."""
        return vars(self).setdefault(name, self._named(self._path_of(name)))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._path in _UNTIL_LOADED and not api.is_loaded():
            return _UNTIL_LOADED[self._path](*args, **kwargs)
        return _find(self._path)(*args, **kwargs)

    def __mro_entries__(self, bases: object) -> Any:
        return (_find(self._path),)

    def __dir__(self) -> list[str]:
        return dir(_find(self._path))

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        """An activation that was named before the load equals the same one named after it."""
        return self is other or (api.is_loaded() and _is_free_function(self._path) and other is _find(self._path))

    __hash__ = StandIn.__hash__

    def __repr__(self) -> str:
        return f"<tf.{self._path}>" if self._path else "<tf>"

    def __reduce__(self) -> Any:
        return named, (self._path,)


@functools.cache
def named(path: str) -> OnDemand:
    return OnDemand(path)
