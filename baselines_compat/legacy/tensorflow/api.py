"""TensorFlow 1's API, on today's TensorFlow."""

import contextlib
import functools
import importlib.util
import os
import re
import sys
import tempfile
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from baselines_compat.legacy.tensorflow import confinement, contrib, env_graphs, generation, repairs
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.legacy.tensorflow.keras_patches import arguments, attributes, first_values
from baselines_compat.support import seeds
from baselines_compat.vec import inheritance, turns

# TensorFlow may be absent, so its types have only names.
Tensor: TypeAlias = Any
Operation: TypeAlias = Any
Session: TypeAlias = Any

PACKAGES = ("tf_slim", "tf_keras", "tensorflow")
VERSION = "1.15.5"
_BANNER = re.compile(rb"I\d{4} |WARNING: All log messages before")

is_loaded_in_parent = False
on_load: list[Callable[[], None]] = []


def is_installed() -> bool:
    return all(importlib.util.find_spec(name) for name in PACKAGES)


def is_loaded() -> bool:
    return load.cache_info().currsize > 0


@functools.cache
def load() -> Any:
    """The module that `import tensorflow` gave. It is a copy, so installed libraries see none of our additions."""
    if not is_installed():
        raise NeedsGraph(f"This {NEEDS_GRAPH}")
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    with importing():
        import tensorflow.compat.v1 as v1

    repairs.silence_deprecations()
    if generation.is_2():
        confinement.confine_eager_threads(v1)
        repairs.draw_weights_from_tensorflow()
    else:
        v1.disable_v2_behavior()
    repairs.repair(v1)
    arguments.accept(v1.keras)
    attributes.add(v1)
    first_values.restore(v1)
    confinement.confine_sessions()
    confinement.refuse_gpu_layers(v1)
    turns.on_change.append(env_graphs.EnvGraphs().swap)
    seeds.graph_seed.connect(v1.set_random_seed)
    inheritance.on_start.append(_note_loaded_in_parent)
    for function in on_load:
        function()

    summary = _copy(v1.summary, "tensorflow.summary", FileWriter=repairs.file_writer(v1))
    return _copy(v1, "tensorflow", __version__=VERSION, VERSION=VERSION, contrib=contrib.build(), summary=summary)


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """What the first import of the real package needs around it, to be quiet and blind to the GPU."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    # On some CPUs this is off by default. TensorFlow then cannot pool channels first, and pools some volumes wrongly.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    with _without_banners(), _environment(confinement.CPU_ONLY):
        yield


def _note_loaded_in_parent() -> None:
    global is_loaded_in_parent
    is_loaded_in_parent = True


def _copy(source: types.ModuleType, name: str, **additions: object) -> types.ModuleType:
    module = types.ModuleType(name)
    vars(module).update({key: getattr(source, key) for key in dir(source) if not key.startswith("_")}, **additions)
    return module


@contextlib.contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Variables that must not reach the programs that the script starts."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


@contextlib.contextmanager
def _without_banners() -> Iterator[None]:
    """TensorFlow's C++ writes some lines before it reads its log level. All other lines are passed on afterwards."""
    sys.stderr.flush()
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            sys.stderr.flush()
            os.dup2(stderr.fileno(), 2)
            held.seek(0)
            stderr.writelines(line for line in held if not _BANNER.match(line))


class _Lazy:
    def __getattr__(self, name: str) -> Any:
        # Tools that look through a module's globals ask for such names, and must not load TensorFlow.
        if name.startswith("_") and name != "__version__":
            raise AttributeError(name)
        return getattr(load(), name)

    def __reduce__(self) -> str:
        return "tf"


tf: Any = _Lazy()
