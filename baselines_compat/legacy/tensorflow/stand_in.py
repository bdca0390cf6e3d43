"""A stand-in for TensorFlow 1 that lets its harmless uses pass, and refuses to build a graph.

Scripts get it where the `tensorflow` extra is not installed. It never enters `sys.modules`, so libraries still find
TensorFlow absent.
"""

import importlib
import re
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.support.seeds import set_torch_seed

_HARMLESS = re.compile(
    r"(logging|get_logger|autograph|config|test|debugging|python\.util\.deprecation|contrib\._warning"
    r"|(Interactive)?Session|ConfigProto|GPUOptions|Graph|device|variable_scope|(reset|get)_default_(graph|session)"
    r"|(disable|enable)_(v2_behavior|eager_execution)|global_variables_initializer"
    r"|keras\.backend\.(set|clear)_session)($|\.)"
)
# TensorBoard has its own copies of these.
MESSAGES = ("Summary", "HistogramProto")
_NEEDS_A_GRAPH = re.compile(r".*(Session|_default_session)\.run$")


def _say(message: str, *args: object) -> None:
    print(message % args if args else message, file=sys.stderr)


def _run_app(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> NoReturn:
    from absl import flags

    sys.exit((main or sys.modules["__main__"].main)(flags.FLAGS(argv or sys.argv, known_only=True)))


class Flags:
    """absl's flags, parsed at the first read, as TensorFlow's were."""

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """Until TensorFlow 1.5, scripts read all the values here."""
        return {"__flags": self.flag_values_dict(), "__parsed": True}

    def _parse_flags(self) -> None:
        self.is_parsed()

    def __getattr__(self, name: str) -> Any:
        from absl import flags

        if not flags.FLAGS.is_parsed():
            flags.FLAGS(sys.argv, known_only=True)
        return getattr(flags.FLAGS, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.is_parsed()
        setattr(importlib.import_module("absl.flags").FLAGS, name, value)


_WORKING = {
    "__version__": "1.15.5",
    "VERSION": "1.15.5",
    "app.run": _run_app,
    "flags.FLAGS": Flags(),
    **dict.fromkeys(("set_random_seed", "random.set_random_seed", "random.set_seed"), set_torch_seed),
    **dict.fromkeys(("logging.warn", "logging.warning", "logging.error"), _say),
    **{f"logging.{name}": 10 * level for level, name in enumerate(("DEBUG", "INFO", "WARN", "ERROR", "FATAL"), 1)},
}


class StandIn:
    """Any name under `tensorflow`. Naming one is free, so `tf.nn.relu` can choose an activation."""

    def __init__(self, path: str = "") -> None:
        self._path = path
        self.__name__ = path.rpartition(".")[2] or "tensorflow"

    def __getattr__(self, name: str) -> Any:
        path = re.sub(r"^compat\.v[12]($|\.)|^app\.(?=flags)", "", f"{self._path}.{name}".lstrip("."))
        if path in _WORKING:
            return _WORKING[path]
        if name.startswith("__"):
            raise AttributeError(name)
        if path.startswith("flags."):
            return getattr(importlib.import_module("absl.flags"), name)
        if path in MESSAGES:
            return getattr(importlib.import_module("tensorboard.compat.proto.summary_pb2"), path)
        return StandIn(path)

    def __call__(self, *args: Any, **kwargs: object) -> Any:
        if not kwargs and any(type(arg).__module__ == "torch" for arg in args):
            return self._on_torch(*args)
        initialises = args and all(getattr(arg, "_path", "") == "global_variables_initializer" for arg in args)
        if not _HARMLESS.match(self._path) or (_NEEDS_A_GRAPH.match(self._path) and not initialises):
            self._refuse()
        return self

    def _on_torch(self, *args: Any) -> Any:
        """Enough to compare a script's own activation with the stock one of its name."""
        torch = sys.modules["torch"]
        if self.__name__ == "maximum":
            return torch.maximum(*map(torch.as_tensor, args))
        activations = importlib.import_module("baselines_compat.networks.layers").ACTIVATIONS
        return activations[self.__name__](*args) if self.__name__ in activations and len(args) == 1 else self._refuse()

    def _refuse(self, *args: object) -> NoReturn:
        raise NeedsGraph(f"tf.{self._path} {NEEDS_GRAPH}")

    def __mro_entries__(self, bases: object) -> Any:
        """A class may derive from one of TensorFlow's. Only making an object of it needs a graph."""
        return (type(self.__name__, (), {"__new__": lambda *args, **kwargs: self._refuse()}),)

    def __enter__(self) -> "StandIn":
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def __len__(self) -> int:
        """A list of devices is empty, and the answer to "is there a GPU?" is no."""
        return 0

    def __bool__(self) -> bool:
        return not self._path.startswith(("config", "test"))

    def __iter__(self) -> Any:
        return iter(())

    def __reduce__(self) -> Any:
        return StandIn, (self._path,)


def session(*args: object, **kwargs: object) -> StandIn:
    """What the old libraries' session helpers return."""
    return StandIn("Session")
