"""Which kinds of state an object holds: some that can be read, none, or some that is hidden."""

import functools
import inspect
import io
import sys
import types
from collections.abc import Callable
from typing import Any

from baselines_compat.checkpoints.objects import catalogue, classes, extensions, kinds, loaded_code, values
from baselines_compat.checkpoints.objects.classes import derives_from, module_of
from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.sources import Sources
from baselines_compat.logs.logger import Logger
from baselines_compat.support import state
from baselines_compat.support.user_code import is_from_an_index, is_ours, is_users_module, is_users_package, package_of

Kinds = tuple[type[Kind], ...]
STATELESS: Kinds = ()
HIDDEN: Kinds = (kinds.Hidden,)
_NAMED: Kinds = (kinds.Named,)
# These keep no state in their modules and classes, though they have envs or may be installed from a checkout.
_FRAMEWORKS = frozenset(
    """baselines_compat dm_control dm_env gym gymnasium gymnasium_robotics keras pettingzoo shimmy stable_baselines3
    tensordict tensorflow tf_keras tf_slim torch torchrl""".split()  # noqa: SIM905
)
# Their `state_dict` and their pickles hold no more than their attributes do, and may hold less.
_TORCH_PACKAGES = ("tensordict", "torch", "torchrl")
_MODULE = "torch.nn.modules.module:Module"
_RECORDS = ("types:SimpleNamespace", "argparse:Namespace", "csv:DictWriter", _MODULE)
_COMPILED_FUNCTIONS = ("cython_function_or_method", "fused_cython_function", "nb_func")
_UNWRITABLE = (kinds.Digest, kinds.Generator, kinds.Reduced, kinds.Referents, kinds.Suspended)
_CACHE = type(functools.cache(int))


class Classifier:
    """Looks inside every object that is written in Python, and inside the user's modules, classes and functions."""

    def __init__(self) -> None:
        self._env_packages: set[str] = set()
        self._known: dict[type, Kinds] = {}
        self._askers: dict[type, Callable[[Any], Kinds] | None] = {}
        self._sources = Sources()

    def is_users(self, module: str | None) -> bool:
        """Whether a module's classes and functions may hold state: the user's own, or an installed env's."""
        package = package_of(module)
        is_installed = package not in _FRAMEWORKS and (package in self._env_packages or is_users_package(package))
        return is_installed or (is_users_module(module) and not is_from_an_index(package))

    def kinds_of(self, obj: Any) -> Kinds:
        cls = type(obj)
        if cls not in self._askers:
            self._askers[cls] = self._asker_for(cls)
        ask = self._askers[cls]
        found = ask(obj) if ask else self.kinds_of_instances(cls)
        if ask and found and found[0] in _UNWRITABLE:
            self._sources.note(obj, found[0])
        return found

    def is_remade(self, obj: Any) -> bool:
        """Whether an object of the first walk has changed in a way that cannot be written into it."""
        self._sources.is_complete = True  # Only a later walk asks.
        return self._sources.have_changed(obj)

    def kinds_of_instances(self, cls: type) -> Kinds:
        if cls not in self._known:
            if classes.is_env(cls):
                self._env_packages |= {package_of(module_of(base)) for base in cls.__mro__ if classes.is_env(base)}
            self._known[cls] = self._classify(cls)
        return self._known[cls]

    def _asker_for(self, cls: type) -> Callable[[Any], Kinds] | None:
        """What finds the kinds of an instance, where its class does not settle them."""
        if cls is dict:  # A module's globals are reached through its functions.
            return lambda obj: STATELESS if "__builtins__" in obj else (kinds.Entries,)
        if issubclass(cls, type | types.ModuleType):
            return self._kinds_of_namespace
        if cls in (types.FunctionType, _CACHE):
            return self._kinds_of_function
        if cls is types.GeneratorType:
            return self._kinds_of_generator
        if issubclass(cls, types.BuiltinMethodType | types.MethodWrapperType):
            return _kinds_of_builtin
        if extensions.kinds_of(cls) is not None:
            return None
        if issubclass(cls, io.IOBase):
            return self._kinds_of_file
        found = self.kinds_of_instances(cls)
        if found[:1] in ((kinds.Reduced,), (kinds.Table,), (kinds.Buffer,), HIDDEN):
            return functools.partial(_if_it_fits, found)
        if found[:1] == (kinds.Referents,):
            return lambda obj: found
        if not _is_layer(cls) and (kinds.StateDict in found or _offers_pickled_state(cls)):
            return functools.partial(self._with_own_protocol, found)
        return None

    def _kinds_of_namespace(self, obj: Any) -> Kinds:
        module = module_of(obj) if isinstance(obj, type) else object.__getattribute__(obj, "__dict__").get("__name__")
        return (kinds.Namespace,) if obj is Logger or self.is_users(module) else _NAMED

    def _kinds_of_function(self, obj: Any) -> Kinds:
        is_plain = type(obj) is types.FunctionType
        if is_plain and self.is_users(obj.__globals__.get("__name__")):
            return kinds.Function, kinds.Globals, kinds.Closure, kinds.Attributes, kinds.Code
        # A decorator's result names the module of the function within it.
        if not self.is_users(module_of(obj)) and loaded_code.address_of(obj):
            return _NAMED
        if is_plain:
            return kinds.Function, kinds.Closure, kinds.LibraryAttributes
        return (kinds.Cache,) if kinds.Cache.fits(obj) else _NAMED

    def _kinds_of_generator(self, obj: Any) -> Kinds:
        if not kinds.Suspended.fits(obj):
            return (kinds.Generator,)
        is_users = obj.gi_frame and self.is_users(obj.gi_frame.f_globals["__name__"])
        return (kinds.Suspended, kinds.Globals) if is_users else (kinds.Suspended,)

    def _kinds_of_file(self, file: Any) -> Kinds:
        if isinstance(file, io.StringIO | io.BytesIO):
            return STATELESS if file.closed else (kinds.MemoryFile,)
        if self.is_users(module_of(type(file))) and not hasattr(file, "raw") and not hasattr(file, "buffer"):
            return (kinds.Attributes,)
        if any(file is standard for standard in (sys.__stdin__, sys.__stdout__, sys.__stderr__)):
            return (kinds.Tool,)
        if kinds.Log.fits(file):
            return (kinds.Log,)
        return STATELESS if file.closed else (kinds.Reader,) if kinds.Reader.fits(file) else HIDDEN

    def _with_own_protocol(self, found: Kinds, obj: Any) -> Kinds:
        """An object's own word counts for what cannot be read in it."""
        cls, held = type(obj), list(getattr(obj, "__dict__", {}).values())
        if any(map(self._is_opaque, held)):
            plain = tuple(kinds.Attributes if kind is kinds.LibraryAttributes else kind for kind in found)
            return plain if kinds.StateDict in found else (*plain, kinds.PickledState)
        # An agent's `state_dict` is for model files, and loading one may also overwrite its target network.
        if any(derives_from(type(one), _MODULE) for one in (obj, *held)) and not _is_ours(cls):
            return tuple(kind for kind in found if kind is not kinds.StateDict)
        return found

    def _is_opaque(self, value: Any) -> bool:
        if type(value) in (*values.PRIMITIVES, tuple) or classes.is_plain(type(value)) or values.take_apart(value):
            return hasattr(type(value), "thisown")
        return self.kinds_of(value) in (HIDDEN, (kinds.Generator,))

    def _classify(self, cls: type) -> Kinds:
        if (known := extensions.kinds_of(cls)) is not None:
            return known
        if derives_from(cls, "baselines_compat.networks.base:Network"):
            return (kinds.StateDict,)
        if issubclass(cls, io.IOBase):
            return (kinds.Log,)
        if cls.__name__ in _COMPILED_FUNCTIONS:
            return _NAMED
        if cls is object:
            return STATELESS
        is_users = self.is_users(module_of(cls))
        base, kind = catalogue.entry_for(cls) or (None, None)
        if kind in (kinds.Array, kinds.Tensor, kinds.Hidden):
            return (kind,)
        if kind is kinds.Tool and derives_from(cls, _MODULE):  # What `torch.compile` makes of a module.
            return (kinds.LibraryAttributes,)
        if base and (kind or not derives_from(cls, _MODULE)):
            added = [kinds.SubclassAttributes] if is_users and cls.__dictoffset__ else []
            slots = [kinds.Slots] if classes.slots_of(cls) and (is_users or kind is kinds.Referents) else []
            return (*([kind] if kind else []), *added, *slots)
        found = self._generic_kinds(cls, is_users)
        return (*(kind for kind in found if kind is not kinds.Hidden), kinds.StateDict) if _offers_state(cls) else found

    @staticmethod
    def _generic_kinds(cls: type, is_users: bool) -> Kinds:
        found: list[type[Kind]] = []
        if hasattr(cls, "thisown"):  # SWIG's mark on a proxy, as for a Box2D world.
            return HIDDEN
        if issubclass(cls, (dict, *kinds.CONTAINERS)):
            found.append(kinds.Entries if issubclass(cls, dict) else kinds.Items)
            found += [kinds.SetOrder] if issubclass(cls, set) else []
        elif not (classes.is_plain(cls) or is_ours(module_of(cls))):
            if hasattr(cls, "hexdigest"):
                return (kinds.Digest,)
            if not classes.has_pickle_protocol(cls):
                return HIDDEN
            found.append(kinds.Reduced)
        if cls.__dictoffset__ or derives_from(cls, "_thread:_local"):
            is_known = is_users or _is_layer(cls) or _is_ours(cls) or derives_from(cls, *_RECORDS)
            found.append(kinds.Attributes if is_known or _offers_state(cls) else kinds.LibraryAttributes)
        if hasattr(cls, "__slots__"):
            found.append(kinds.Slots)
        return tuple(found)


def _kinds_of_builtin(function: Any) -> Kinds:
    owner = function.__self__
    is_method = not isinstance(owner, types.ModuleType | None) and hasattr(type(owner), function.__name__)
    return (kinds.Referents,) if is_method or isinstance(owner, type) else _NAMED


def _if_it_fits(found: Kinds, obj: Any) -> Kinds:
    """Some classes have instances that their kind cannot take. Those can still be seen not to have changed."""
    if found == HIDDEN:
        return STATELESS if _is_closed(obj) else (kinds.PipeEnd,) if kinds.PipeEnd.fits(obj) else HIDDEN
    kind: Any = found[0]
    try:
        return found if kind.fits(obj) else HIDDEN if kind is kinds.Buffer else (kinds.Digest,)
    except Exception:  # It refuses to be pickled.
        return STATELESS if derives_from(type(obj), "logging:Logger") else HIDDEN


def _is_closed(obj: Any) -> bool:
    if derives_from(type(obj), "_socket:socket"):
        return obj.fileno() < 0
    return derives_from(type(obj), "multiprocessing.connection:Connection") and obj.closed


def _is_layer(cls: type) -> bool:
    return classes.is_env(cls) or classes.is_callback(cls)


def _is_ours(cls: type) -> bool:
    return any(is_ours(module_of(base)) for base in cls.__mro__)


def _author(cls: type, method: str) -> type:
    return next((base for base in cls.__mro__ if method in vars(base)), object)


def _offers_state(cls: type) -> bool:
    if not (_takes(cls, "state_dict", 0) and _takes(cls, "load_state_dict", 1)):
        return False
    author = module_of(_author(cls, "state_dict"))
    # Ours holds no more than the attributes do, unless the class lists it among its keys.
    return state.layout(cls).author is not None if is_ours(author) else package_of(author) not in _TORCH_PACKAGES


def _offers_pickled_state(cls: type) -> bool:
    """An env's pickle is often no more than its constructor's arguments."""
    authors = [package_of(module_of(_author(cls, name))) for name in ("__getstate__", "__setstate__")]
    is_listed = catalogue.entry_for(cls) is not None or not classes.is_plain(cls)
    return not (is_listed or _is_ours(cls)) and {"builtins", *_FRAMEWORKS}.isdisjoint(authors)


def _takes(cls: type, name: str, count: int) -> bool:
    """Whether a class has such a method, which can be called with that many arguments."""
    try:
        inspect.signature(getattr(cls, name)).bind(cls, *range(count))
    except (AttributeError, TypeError):
        return False
    except ValueError:  # It is compiled, and has no signature.
        pass
    return True
