"""Which kinds of state an object holds: some that can be read, none, or some that is hidden."""

import functools
import io
import random
import sys
import types
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects import classes, extensions, kinds
from baselines_compat.checkpoints.objects.classes import derives_from, module_of
from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.parallel.world import World
from baselines_compat.support import state
from baselines_compat.support.user_code import is_ours, is_users_module, package_of
from baselines_compat.vec.proxy import EnvProxy

Kinds = tuple[type[Kind], ...]
STATELESS: Kinds = ()
HIDDEN: Kinds = (kinds.Hidden,)
# Nothing in these libraries' objects bears on what a script learns.
_STATELESS_PACKAGES = ("glfw", "logging", "mpi4py", "nanobind", "pygame", "pyglet", "re", "tqdm", "typing")
_STATELESS_CLASSES = (
    "gymnasium.envs.mujoco.mujoco_rendering:MujocoRenderer",
    "baselines_compat.legacy.tensorflow.stand_in:StandIn",
    "functools:cached_property",
    "torch:device",
    "torch:dtype",
)
# These have envs, but keep no state in their modules and classes.
_FRAMEWORKS = ("baselines_compat", "dm_control", "dm_env", "gym", "gymnasium", "gymnasium_robotics", "shimmy")
_DATA_PACKAGES = ("pandas", "scipy", "sklearn")
_MODULE = "torch.nn.modules.module:Module"
_PLAIN_CLASSES = ("types:SimpleNamespace", "argparse:Namespace", "csv:DictWriter", _MODULE)
_SIMULATIONS = tuple(f"mujoco._structs:{name}" for name in ("MjData", "MjModel", "MjOption"))


class Classifier:
    """Looks inside the objects of the script, of this package, and of any package whose env it has met.

    Any other library's attributes may be handles, such as a process id, that would do harm in another process.
    """

    def __init__(self) -> None:
        self._env_packages: set[str] = set()
        self._known: dict[type, Kinds] = {}

    def is_users(self, module: str | None) -> bool:
        """Whether a module's classes and functions may hold state: the script's, or an installed env's."""
        package = package_of(module)
        return is_users_module(module) or (package in self._env_packages and package not in _FRAMEWORKS)

    def kinds_of(self, obj: Any) -> Kinds:
        cls = type(obj)
        if issubclass(cls, type):
            return (kinds.Namespace,) if self.is_users(module_of(obj)) else STATELESS
        if issubclass(cls, types.ModuleType):
            return (kinds.Namespace,) if self.is_users(obj.__name__) else STATELESS
        if cls is types.FunctionType and self.is_users(obj.__globals__.get("__name__")):
            return kinds.Globals, kinds.Closure, kinds.Attributes, kinds.Code
        if cls is types.FunctionType or cls.__name__ == "_lru_cache_wrapper":
            if hasattr(obj, "__wrapped__"):
                return (kinds.Referents,)
            return (kinds.Closure,) if is_ours(module_of(obj)) else STATELESS
        if issubclass(cls, types.BuiltinMethodType | types.MethodWrapperType):
            return STATELESS if isinstance(obj.__self__, types.ModuleType | None) else (kinds.Referents,)
        if issubclass(cls, io.IOBase):
            return _kinds_of_file(obj)
        if cls is dict and "__builtins__" in obj:
            return STATELESS  # These are a module's globals.
        return self.kinds_of_instances(cls)

    def kinds_of_instances(self, cls: type) -> Kinds:
        if cls not in self._known:
            if classes.is_env(cls):
                self._env_packages |= {package_of(module_of(base)) for base in cls.__mro__ if classes.is_env(base)}
            self._known[cls] = self._classify(cls)
        return self._known[cls]

    def _classify(self, cls: type) -> Kinds:
        if (known := extensions.kinds_of(cls)) is not None:
            return known
        if cls is kinds.LateStreams:
            return (cls,)
        package = package_of(module_of(cls))
        if _is_stateless(cls) or package in _STATELESS_PACKAGES:
            return STATELESS
        if whole := _whole_kind(cls):
            return (whole,)
        found: list[type[Kind]] = []
        if issubclass(cls, (dict, *kinds.CONTAINERS)):
            found.append(kinds.Entries if issubclass(cls, dict) else kinds.Items)
        if self._may_look_inside(cls):
            if cls.__dictoffset__:
                found.append(kinds.Attributes)
            if hasattr(cls, "__slots__"):
                found.append(kinds.Slots)
        if _offers_state(cls):
            found.append(kinds.StateDict)
        return tuple(found) or ((kinds.Digest,) if package in _DATA_PACKAGES else HIDDEN)

    def _may_look_inside(self, cls: type) -> bool:
        module = module_of(cls)
        known = is_users_module(module) or is_ours(module) or package_of(module) in self._env_packages
        return known or classes.is_callback(cls) or derives_from(cls, *_PLAIN_CLASSES)


def _is_stateless(cls: type) -> bool:
    descriptors = (types.MethodDescriptorType, types.MemberDescriptorType, types.GetSetDescriptorType)
    is_listed = issubclass(cls, (*descriptors, np.ufunc, World, EnvProxy)) or derives_from(cls, *_STATELESS_CLASSES)
    # These kinds of function have no public class.
    is_compiled = cls.__name__ in ("_ArrayFunctionDispatcher", "_tuplegetter", "cython_function_or_method")
    return is_listed or is_compiled or cls in (object, types.EllipsisType)


def _whole_kind(cls: type) -> type[Kind] | None:
    """The kind that has all there is to such an object, if there is one."""
    package = package_of(module_of(cls))
    if cls is np.ndarray:
        return kinds.Array
    if issubclass(cls, np.random.Generator | np.random.RandomState) or cls is random.Random:
        return kinds.Stream
    if cls is functools.partial or package == "_csv":
        return kinds.Referents if cls.__name__ != "reader" else None
    if issubclass(cls, io.IOBase):
        return kinds.Log
    if package == "pandas" and cls.__name__ in ("Series", "DataFrame"):
        return kinds.Table
    by_base = {
        ("torch._C:Generator",): kinds.Stream,
        ("torch:Tensor",): kinds.Tensor,
        ("baselines_compat.networks.base:Network",): kinds.StateDict,
        _SIMULATIONS: kinds.Simulation,
    }
    return next((kind for bases, kind in by_base.items() if derives_from(cls, *bases)), None)


def _offers_state(cls: type) -> bool:
    if not (hasattr(cls, "state_dict") and hasattr(cls, "load_state_dict")):
        return False
    author = next(base for base in cls.__mro__ if "state_dict" in vars(base))
    # torch's holds no more than the attributes do. Nor do ours, unless the class lists it among its keys.
    if is_ours(module_of(author)):
        return state.layout(cls).author is not None
    return classes.name_of(author) != _MODULE


def _kinds_of_file(file: Any) -> Kinds:
    if file is sys.__stdout__ or file is sys.__stderr__:
        return STATELESS
    if kinds.Log.fits(file):
        return (kinds.Log,)
    return STATELESS if file.closed else HIDDEN
