"""What a file may name. It never gets hold of anything that is unsafe to call."""

import _compat_pickle
import argparse
import codecs
import collections
import datetime
import decimal
import fractions
import importlib
import pathlib
import sys
import types
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.random import _pickle as random_pickle

from baselines_compat.checkpoints.objects import classes
from baselines_compat.envs import spaces
from baselines_compat.legacy.era.loading import own_modules
from baselines_compat.legacy.era.loading.refusal import Refused
from baselines_compat.support import moved
from baselines_compat.support.running_stats import RunningMeanStd
from baselines_compat.support.user_code import is_users_module, package_of

_PLAIN = (
    *(object, bool, int, float, complex, str, bytes, bytearray, tuple, list, dict, set, frozenset, range, slice),
    *(collections.OrderedDict, collections.defaultdict, collections.Counter, collections.deque),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone),
    *(argparse.Namespace, types.SimpleNamespace, decimal.Decimal, fractions.Fraction),
    *(pathlib.PosixPath, pathlib.PurePosixPath),
    *(np.dtype, *np.sctypeDict.values()),
    *(np.random.SeedSequence, *np.random.BitGenerator.__subclasses__()),
    *(vars(random_pickle)[f"__{kind}_ctor"] for kind in ("randomstate", "generator", "bit_generator")),
    vars(np.random.bit_generator).get("__pyx_unpickle_SeedSequence"),
)
# The classes here restore their state without running any of it.
_LIBRARIES = ("torch.nn.", "torch.optim.", "torch.distributions.", "gym.spaces", "gymnasium.spaces", spaces.__name__)
_EXTENSIBLE = ("torch.nn.modules.module:Module", "torch.optim.optimizer:Optimizer")
_TORCH_FUNCTIONS = object()  # It stands for the class that `torch.tanh` belongs to.


@dataclass(frozen=True, eq=False)
class Uncallable:
    """Stands for a class whose objects a file may make, but whose constructor it may not call."""

    cls: Any

    def __call__(self, *args: object) -> NoReturn:
        raise Refused(f"calls {title(self.cls)}")


def title(named: Any) -> str:
    owner = named if hasattr(named, "__qualname__") else type(named)
    return f"{classes.module_of(owner)}.{owner.__qualname__}"


def _empty_array(named: Uncallable, *ignored: object) -> np.ndarray:
    return np.empty(0, "b").view(named.cls)


def _torch_function(owner: object, name: str) -> Any:
    """A model may keep its activation as `torch.tanh`, which is pickled as a call of `getattr`."""
    torch = sys.modules.get("torch")
    if not (torch and owner is _TORCH_FUNCTIONS and _is_activation(vars(torch.nn.functional).get(name))):
        raise Refused(f"names the method or function {name}")
    return getattr(torch, name)


# By the module's top package, since numpy has moved its own.
_STAND_INS: dict[tuple[str, str], Any] = {
    ("_codecs", "encode"): lambda text, encoding: codecs.latin_1_encode(text)[0],
    ("builtins", "getattr"): _torch_function,
    ("numpy", "_reconstruct"): _empty_array,
    ("numpy", "_frombuffer"): np.empty(1).__reduce_ex__(5)[0],
    ("numpy", "scalar"): np.float32().__reduce__()[0],
    ("torch", "_VariableFunctionsClass"): _TORCH_FUNCTIONS,
    ("torch", "_get_thnn_function_backend"): lambda: None,  # Each module held it until torch 1.2.
}


def find(module: str, name: str) -> Any:
    """The object itself where that is harmless, and otherwise an `Uncallable`."""
    module, name = _compat_pickle.NAME_MAPPING.get((module, name), (module, name))
    module = _compat_pickle.IMPORT_MAPPING.get(module, module)
    package = package_of(module)
    if (package, name) in _STAND_INS:
        return _STAND_INS[package, name]
    if package == "torch":
        weights_only = importlib.import_module("torch._weights_only_unpickler")
        if (allowed := weights_only._get_allowed_globals().get(f"{module}.{name}")) is not None:
            return allowed
    found = _look_up(module, name)
    if any(found is harmless for harmless in (*_PLAIN, *_marked_safe())) or _is_layer(found) or _is_activation(found):
        return found
    if isinstance(found, type) and _can_be_made(found):
        return Uncallable(found)
    raise Refused(f"names {module}.{name}")


def _look_up(module: str, name: str) -> Any:
    own_modules.import_for_class(module, name.partition(".")[0])
    found: Any = sys.modules.get(next(iter(moved.successors(module)), module))
    for part in name.split("."):
        # A module's `__getattr__` may import others.
        found = getattr(found, "__dict__", {}).get(part)
    if found is None and module.startswith("gym.spaces"):
        found = vars(spaces).get(name)
    if found is None and f"{module}.{name}".endswith("baselines.common.running_mean_std.RunningMeanStd"):
        found = RunningMeanStd
    if found is None:
        raise Refused(f"names {module}.{name}, which the script has not imported or defined")
    return found


def _marked_safe() -> list[Any]:
    """What the script has given to `torch.serialization.add_safe_globals`."""
    marked = sys.modules["torch"].serialization.get_safe_globals() if "torch" in sys.modules else []
    return [entry[0] if isinstance(entry, tuple) else entry for entry in marked]


def _is_layer(found: Any) -> bool:
    return isinstance(found, type) and str(classes.module_of(found)).startswith("torch.nn.modules.")


def _is_activation(found: Any) -> bool:
    """Or any other function of `torch.nn.functional`."""
    functional = vars(sys.modules["torch.nn.functional"]) if "torch.nn.functional" in sys.modules else {}
    is_torchs = classes.module_of(found) in ("torch", "torch.nn.functional", "torch._C._nn")
    return (
        is_torchs
        and isinstance(found, types.FunctionType | types.BuiltinFunctionType)
        and any(found is member for name, member in functional.items() if not name.startswith("_"))
    )


def _can_be_made(cls: type) -> bool:
    if cls in (np.ndarray, np.matrix, np.recarray, RunningMeanStd):
        return True
    # Python would call these with whatever the file has chosen.
    for method in ("__setstate__", "__del__"):
        author = next((base for base in cls.__mro__ if method in vars(base)), None)
        if author is not None and not author.__module__.startswith(_LIBRARIES):
            raise Refused(f"names {title(cls)}, whose {method} would run")
    is_known = is_users_module(cls.__module__) or cls.__module__.startswith(_LIBRARIES)
    return is_known or classes.derives_from(cls, *_EXTENSIBLE)
