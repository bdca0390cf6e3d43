"""Which kinds of state an object holds: some that can be read, none, or some that is hidden."""

import functools
import io
import os
import random
import sys
import types
from typing import Any

import numpy as np

from baselines_compat.objects import classes, kinds
from baselines_compat.objects.classes import derives_from, is_ours, is_scripts, module_of, package_of
from baselines_compat.objects.kinds import Kind
from baselines_compat.parallel.world import World
from baselines_compat.vec import SubprocVecEnv
from baselines_compat.vec.proxy import EnvProxy

# None stands for state that cannot be read.
Kinds = tuple[type[Kind], ...] | None
# Nothing in these libraries' objects bears on what a script learns.
_STATELESS = ("_csv", "csv", "glfw", "logging", "mpi4py", "nanobind", "pygame", "pyglet", "re", "tqdm", "typing")
_STATELESS_CLASSES = (
    "gymnasium.envs.mujoco.mujoco_rendering:MujocoRenderer",
    "baselines_compat.legacy.tensorflow:StandIn",
    "torch:device",
    "torch:dtype",
)
_TABLES = ("pandas", "scipy", "sklearn")
_PLAIN_CLASSES = ("types:SimpleNamespace", "argparse:Namespace")
_SIMULATIONS = tuple(f"mujoco._structs:{name}" for name in ("MjData", "MjModel", "MjOption"))


class Sorter:
    """Looks inside the objects of the script, of this package, and of any package whose env it has met.

    Any other library's attributes may be handles, such as a process id, that would do harm in another process.
    """

    def __init__(self) -> None:
        self._env_packages: set[str] = set()
        self._known: dict[type, Kinds] = {}

    def kinds_of(self, obj: Any) -> Kinds:
        cls = type(obj)
        if issubclass(cls, type):
            return (kinds.Namespace,) if is_scripts(module_of(obj)) else ()
        if issubclass(cls, types.ModuleType):
            return (kinds.Namespace,) if is_scripts(obj.__name__) else ()
        if cls is types.FunctionType:
            if is_scripts(obj.__globals__.get("__name__")):
                return kinds.Globals, kinds.Closure, kinds.Attributes
            return (kinds.Closure,) if is_ours(module_of(obj)) else ()
        if issubclass(cls, io.IOBase):
            return _kinds_of_file(obj)
        if cls is dict and "__builtins__" in obj:
            return ()  # These are a module's globals.
        return self.kinds_of_instances(cls)

    def kinds_of_instances(self, cls: type) -> Kinds:
        if cls not in self._known:
            if classes.is_env(cls):
                self._env_packages |= {package_of(module_of(base)) for base in cls.__mro__ if classes.is_env(base)}
            self._known[cls] = self._sort(cls)
        return self._known[cls]

    def _sort(self, cls: type) -> Kinds:
        package = package_of(module_of(cls))
        if _is_stateless(cls) or package in _STATELESS:
            return ()
        if whole := _whole_kind(cls):
            return (whole,)
        found: list[type[Kind]] = []
        if issubclass(cls, (dict, *kinds.CONTAINERS)):
            found.append(kinds.Entries if issubclass(cls, dict) else kinds.Items)
        if self._may_look_inside(cls):
            if cls.__dictoffset__:
                found.append(kinds.PublicAttributes if issubclass(cls, SubprocVecEnv) else kinds.Attributes)
            if hasattr(cls, "__slots__"):
                found.append(kinds.Slots)
        if _offers_state(cls):
            found.append(kinds.StateDict)
        return tuple(found) or ((kinds.Table,) if package in _TABLES else None)

    def _may_look_inside(self, cls: type) -> bool:
        module = module_of(cls)
        known = is_scripts(module) or is_ours(module) or package_of(module) in self._env_packages
        return known or classes.is_callback(cls) or derives_from(cls, *_PLAIN_CLASSES)


def _is_stateless(cls: type) -> bool:
    routines = (types.BuiltinFunctionType, types.MethodDescriptorType, types.MemberDescriptorType, np.ufunc)
    is_numpys_function = package_of(module_of(cls)) == "numpy" and "Dispatcher" in cls.__name__
    is_marker = cls in (object, types.EllipsisType)
    listed = issubclass(cls, (*routines, World, EnvProxy)) or derives_from(cls, *_STATELESS_CLASSES)
    return listed or is_numpys_function or is_marker or cls.__name__ in ("_tuplegetter", "_lru_cache_wrapper")


def _whole_kind(cls: type) -> type[Kind] | None:
    """The kind that has all there is to such an object, if there is one."""
    if cls is np.ndarray:
        return kinds.Array
    if issubclass(cls, np.random.Generator | np.random.RandomState) or cls is random.Random:
        return kinds.Stream
    if cls is functools.partial:
        return kinds.Partial
    by_base = {
        ("torch._C:Generator",): kinds.Stream,
        ("torch:Tensor",): kinds.Tensor,
        ("torch.nn.modules.module:Module",): kinds.StateDict,
        _SIMULATIONS: kinds.Simulation,
    }
    return next((kind for bases, kind in by_base.items() if derives_from(cls, *bases)), None)


def _offers_state(cls: type) -> bool:
    """Most of our own `state_dict`s serve the launchers, and hold no more than the attributes do."""
    if not (hasattr(cls, "state_dict") and hasattr(cls, "load_state_dict")):
        return False
    author = next(base for base in cls.__mro__ if "state_dict" in vars(base))
    return not is_ours(module_of(author)) or "UNTRACKED" in vars(author)


def _kinds_of_file(file: Any) -> Kinds:
    if any(file is stream for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)):
        return ()
    name, mode = getattr(file, "name", None), str(getattr(file, "mode", ""))
    # Other jobs may append to the same file, and their lines must not be cut off.
    is_own = "a" not in mode and not set(mode).isdisjoint("wx+")
    if is_own and isinstance(name, str | os.PathLike) and os.path.isfile(name):
        return (kinds.Log,)
    return () if file.closed else None
