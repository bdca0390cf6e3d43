"""Builds the old modules from the tables. Nothing is imported until it is used."""

import builtins
import contextlib
import difflib
import functools
import importlib
import operator
import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any

from baselines_compat.legacy.names import assignments
from baselines_compat.legacy.names.tables import home_of, names_in, table
from baselines_compat.legacy.names.unsupported import unsupported
from baselines_compat.parallel import failure, launch
from baselines_compat.support.errors import UserError

_ADVICE = {
    "gym": "If gymnasium has it, import it from there. Otherwise, copy it beside the script.",
    "learners": "If it came with a fork of the library, copy it beside the script and import it from there. "
    "If it is an example, python -m baselines.run or python -m launchers.run_gym trains the same algorithms.",
}


@functools.cache
def _served(module: str, name: str) -> Any:
    """A name's value before any assignment."""
    path = f"{module}.{name}"
    if name in names_in(module):
        home, attribute = home_of(module, name)
        if home.startswith("!"):
            return unsupported(path, home[1:])
        return operator.attrgetter(attribute)(importlib.import_module(home))
    if path in table(path.partition(".")[0]):
        return importlib.import_module(path)
    if name == "__version__" and "." not in module:
        return importlib.import_module(f"{__package__}.{module}").VERSION
    if successor := assignments.successor_with(module, name):
        return getattr(successor, name)
    if "__getattr__" in names_in(module) and not name.startswith("__"):
        return _served(module, "__getattr__")(name)
    raise AttributeError(f"module {module!r}, as baselines-compat serves it, has no attribute {name!r}")


def _fetch(module: types.ModuleType, name: str) -> Any:
    value = vars(module)[name] = _served(module.__name__, name)
    return value


class _OldModule(types.ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        module, path = self.__name__, f"{self.__name__}.{name}"
        is_submodule = isinstance(value, types.ModuleType) and value.__name__ == path
        if not (name.startswith("__") or is_submodule or value is getattr(self, name, self)):
            home = home_of(module, name)[0] if name in names_in(module) else None
            modules = table(module.partition(".")[0])
            is_package = any(other.startswith(f"{module}.") for other in modules)
            assignments.pass_on(module, name, value, home, is_addition=is_package and not (home or path in modules))
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        """`mock.patch` ends so, for a name that nobody had read before it."""
        with contextlib.suppress(AttributeError):
            setattr(self, name, _served(self.__name__, name))
        super().__delattr__(name)

    def __reduce__(self) -> Any:
        return importlib.import_module, (self.__name__,)


class _Loader:
    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return _OldModule(spec.name)

    def get_code(self, name: str) -> types.CodeType:
        """What `python -m` runs."""
        return compile(f"from {__name__} import run_command\nrun_command({name!r})", name, "exec")

    def exec_module(self, module: types.ModuleType) -> None:
        if launch.detect().size > 1:
            failure.end_other_ranks_on_error()
        names = list(names_in(module.__name__))
        vars(module).update(
            # The `tf_util` of 2017 had its own `sum` and `max`, which a star import must not bring.
            __all__=[name for name in names if not name.startswith("_") and not hasattr(builtins, name)],
            __getattr__=functools.partial(_fetch, module),
            __dir__=lambda: names,
            _served_by_baselines_compat=True,
        )
        parent, _, own = module.__name__.rpartition(".")
        if parent and own in names_in(parent):
            # The import is about to bind this module over the function of the same name, as with `colorize`.
            module.__class__ = _CallableModule


def run_command(name: str) -> None:
    """Bad input gets its message and no traceback. Among ranks, the uncaught error is what ends the others."""
    try:
        importlib.import_module(name).main()
    except UserError as error:
        if launch.detect().size > 1:
            raise
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)


class _CallableModule(_OldModule):
    def __call__(self, *args: object, **kwargs: object) -> Any:
        return getattr(self, self.__name__.rpartition(".")[2])(*args, **kwargs)


def spec_for(name: str) -> ModuleSpec | None:
    if name not in table(name.partition(".")[0]):
        return None
    is_command = "main" in names_in(name)
    return ModuleSpec(name, _Loader(), origin="baselines-compat", is_package=not is_command)  # type: ignore[arg-type]


def missing(name: str) -> ModuleNotFoundError:
    close = difflib.get_close_matches(name, table(name.partition(".")[0]), 1, 0.9)
    advice = f"Did you mean {close[0]}?" if close else _ADVICE["gym" if name.startswith("gym.") else "learners"]
    return ModuleNotFoundError(f"No module named {name!r}: baselines-compat does not offer it. {advice}", name=name)
